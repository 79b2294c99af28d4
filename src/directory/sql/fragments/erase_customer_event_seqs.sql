-- The ignored events of the account's customers, which never came to be the account's.
SELECT seq FROM events WHERE status = 'ignored' AND account_id IS NULL AND customer IN ({{erase_customer_ids}})
UNION ALL
SELECT seq FROM events WHERE +status = 'ignored' AND +account_id IS NULL AND object IN ({{erase_customer_ids}})

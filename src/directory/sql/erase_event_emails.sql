-- Erases the addresses of the events that are about to be erased with the account.
DELETE FROM event_emails
WHERE seq IN ({{erase_customer_event_seqs}} UNION ALL SELECT seq FROM events WHERE {{erase_is_finished}})

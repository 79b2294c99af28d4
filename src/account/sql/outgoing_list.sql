-- The rows that have left the account under an intent, in their order.
SELECT json_object('parcel', intent, 'kind', kind, 'key', key, 'record', record) AS row FROM outgoing
WHERE account_id = :account AND intent = :intent ORDER BY position

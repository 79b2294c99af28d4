-- The account may have been deleted between the commit in its shard and the end of the event.
UPDATE events SET payload = NULL, customer = NULL
WHERE seq = :seq AND EXISTS (SELECT 1 FROM account_routes WHERE id = :account AND deleted_at IS NOT NULL)

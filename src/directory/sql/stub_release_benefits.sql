-- The shard has never stored them, and no longer can.
DELETE FROM benefits WHERE key IN (SELECT value FROM json_each(:keys)) AND +account_id = :account

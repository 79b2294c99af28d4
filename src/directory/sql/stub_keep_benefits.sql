-- Drops the account's benefits that its shard does not have, and under an intent no longer can store.
DELETE FROM benefits WHERE account_id = :account AND key NOT IN (SELECT value FROM json_each(:kept))

-- The directory has followed the shard.
DELETE FROM intents WHERE account_id = :account AND id = :id

-- A Worker without shards would take the stubs of moved accounts for the accounts, so this rolls its batch back.
UPDATE layout SET shard_count = -1 WHERE id = 1 AND moving_through > ''

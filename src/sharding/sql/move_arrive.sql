-- From now on the shard answers for its accounts up to `:through`.
UPDATE shard_state SET arrived_through = :through WHERE id = 1

-- Rolls the batch back if `:account`, the first by id of those that it expects here, has begun to move to its shard.
UPDATE layout SET id = 0 WHERE id = 1 AND moving_through >= :account

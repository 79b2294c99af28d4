-- Ends a pause, unless it is somebody else's.
UPDATE shard_state SET paused_until = 0, paused_by = '' WHERE id = 1 AND paused_by = :by

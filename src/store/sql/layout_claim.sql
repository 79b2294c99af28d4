-- Records the number of shards. It breaks one_layout if another number is on record.
-- A directory that has no accounts yet has nothing to move, so every account starts in its shard.
INSERT INTO layout (id, shard_count, moved_through, moving_through, cleared_through)
SELECT 1, :count, start, start, start FROM (SELECT iif(has_accounts, '', :last_id) AS start FROM occupancy) WHERE true
ON CONFLICT DO UPDATE SET shard_count = -1 WHERE shard_count <> :count

-- The shard is as it was at its export.
INSERT OR REPLACE INTO shard_handovers (shard, count) VALUES (:shard, :count)

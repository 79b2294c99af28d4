-- Counts a parcel that has left or reached a shard.
INSERT INTO shard_handovers (shard, count) VALUES (:shard, 1) ON CONFLICT DO UPDATE SET count = count + 1

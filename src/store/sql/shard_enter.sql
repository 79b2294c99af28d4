-- Tells a shard what the directory has said. It rolls the batch back if the shard is of another layout or mode, or is
-- paused at `:now`. An export or a restore passes no time.
INSERT INTO shard_state (id, shard_count, mode, arrived_through) VALUES (1, :count, :mode, :moved_through)
ON CONFLICT DO UPDATE SET
  shard_count = iif(shard_count = :count, shard_count, -1),
  mode = iif(mode <> :mode, 'mixed', coalesce(mode, :mode)),
  arrived_through = max(arrived_through, :moved_through),
  paused_until = iif(paused_until > :now, -1, paused_until)
WHERE shard_count <> :count OR mode IS NOT coalesce(:mode, mode) OR arrived_through < :moved_through OR paused_until > :now

-- Rolls the batch back unless the shard knows by itself that it has `:account`, the last by id of those that are named.
INSERT INTO shard_state (id, shard_count, arrived_through) SELECT 0, :count, ''
WHERE NOT EXISTS (
  SELECT 1 FROM shard_state
  WHERE id = 1 AND shard_count = :count AND mode IS coalesce(:mode, mode) AND arrived_through >= :account
    AND paused_until <= :now)

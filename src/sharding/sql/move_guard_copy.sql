-- Rolls the batch back if the shard has the accounts up to `:through` already. The last copy seals them, which an early
-- one that is slow must not undo.
UPDATE shard_state SET sealed_through = CASE
  WHEN arrived_through >= :through THEN NULL
  WHEN :is_early THEN iif(sealed_through >= :through, NULL, sealed_through)
  ELSE max(sealed_through, :through) END
WHERE id = 1

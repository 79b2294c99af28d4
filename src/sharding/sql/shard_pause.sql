-- Has the shard refuse its accounts until `:until`. It breaks guard_export if it was to be paused already and is not,
-- or if an export meets a restore that is not finished.
UPDATE shard_state SET paused_until = :until, paused_by = CASE
  WHEN :is_renewal THEN iif(paused_by = :by AND paused_until > :now, :by, NULL)
  ELSE iif(paused_by = 'restore' AND :by <> 'restore', NULL, :by) END
WHERE id = 1

-- A hold of 0 has no entry to go with, so it goes when it would have expired before `:before`.
DELETE FROM holds WHERE account_id = :account AND seq IS NULL AND status <> 'open' AND expires_at < :before
  AND (captured_at IS NULL OR in_totals = 1)

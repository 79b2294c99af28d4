-- Erases a dead event if its account has been deleted. Nobody will replay it, and its payload is personal.
UPDATE events
SET status = 'ignored', ignored_reason = 'account_deleted', last_error = NULL, payload = NULL, customer = NULL
WHERE seq = :seq AND status = 'dead'
  AND EXISTS (SELECT 1 FROM account_routes WHERE id = events.account_id AND deleted_at IS NOT NULL)

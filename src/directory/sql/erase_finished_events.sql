-- Erases the account's events that will not be tried again.
UPDATE events SET
  payload = NULL, customer = NULL, retry_at = NULL,
  ignored_reason = iif(status IN ('done', 'ignored'), ignored_reason, 'account_deleted'),
  status = iif(status = 'done', status, 'ignored')
WHERE {{erase_is_finished}}

-- Deletes the daily allowances to which nothing can return. One is drawn on only during its day, so all the spends
-- and holds that did have been archived if an entry from two days later has.
DELETE FROM grants
WHERE account_id = :account AND subscription = 'daily' AND +live = 0
  AND starts_at < (SELECT newest_at FROM archive_progress WHERE account_id = :account) - 2 * 86400

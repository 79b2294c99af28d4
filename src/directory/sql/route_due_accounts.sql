-- The accounts that must be settled: those with a handover or an intent to finish, and then those that have been due longest.
SELECT json_quote(account_id) AS row FROM (
  SELECT DISTINCT account_id FROM handovers
  WHERE coalesce((SELECT skip_until FROM account_routes WHERE id = handovers.account_id), 0) <= :now
  UNION ALL
  SELECT account_id FROM intents WHERE account_id > ''
  UNION ALL
  SELECT id FROM (SELECT id FROM account_routes WHERE due_at <= :now AND skip_until <= :now ORDER BY due_at LIMIT :limit))
LIMIT :limit

-- How many accounts have a notification that keeps being refused.
-- For a plain UNION, D1 would walk every account in the order of its id.
(SELECT count(DISTINCT id) FROM (
  SELECT id FROM account_routes WHERE notify_at >= 0 AND notify_tries > 5
  UNION ALL SELECT account_id FROM notice_routes WHERE due_at >= 0 AND tries > 5))

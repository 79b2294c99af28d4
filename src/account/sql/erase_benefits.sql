-- A benefit of one of the account's subscriptions stays, as that subscription does. Without it, an old list of the
-- customer's benefits that came late would give it to the account that the list names.
DELETE FROM benefits WHERE account_id = :account AND NOT EXISTS (
  SELECT 1 FROM subscriptions WHERE key = benefits.fact ->> 'subscription' AND +subscriptions.account_id = :account)

-- A year's recurring revenue of each plan in each currency. What an account had added before it was moved to a shard
-- stays in the directory, so a shard's own figures can be below 0.
SELECT json_object('plan', plan, 'currency', currency, 'subscriptions', revenue_totals.subscriptions, 'yearly', yearly) AS row
FROM revenue_totals WHERE plan >= ''

-- For each balance, the credits that all accounts had when `:month` began, and that month's changes by category.
-- What was uncovered never was credits.
SELECT json_object(
  'balance', balance,
  'opening', sum(iif(month < :month AND category <> 'uncovered', amount, 0)),
  'closing', sum(iif(category <> 'uncovered', amount, 0)),
  'changes', json_group_object(category, amount) FILTER (WHERE month = :month)) AS row
FROM credit_totals WHERE month <= :month GROUP BY balance

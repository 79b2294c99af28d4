-- Adds up the credits of each balance in three ways, which must agree.
-- Unless `:every_entry` is asked for, the entries that the totals have are taken from the sums that were kept then.
-- Those in the archive always are.
WITH kept AS MATERIALIZED (
  SELECT seq, sums FROM totals_progress WHERE account_id = :account AND NOT :every_entry
  UNION ALL
  SELECT seq, sums FROM archive_progress WHERE :every_entry AND account_id = :account)
SELECT json_object('name', balance, 'entries', sum(entries), 'last_balance', sum(last_balance), 'balance', sum(grants)) AS row
FROM (
  SELECT balance, sum(change) AS entries, 0 AS last_balance, 0 AS grants FROM ledger
  WHERE account_id = :account AND seq > coalesce((SELECT seq FROM kept), 0) GROUP BY balance
  UNION ALL
  SELECT key, value, 0, 0 FROM json_each((SELECT sums FROM kept))
  UNION ALL
  SELECT key, 0, value, 0 FROM json_each({{entry_totals}})
  UNION ALL
  SELECT balance, 0, 0, sum(remaining) FROM grants WHERE account_id = :account AND live = 1 GROUP BY balance)
GROUP BY balance

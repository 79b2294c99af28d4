-- Notes that the files have the entries up to `:through`, unless another job has moved on from `:after` meanwhile.
-- The totals must have every entry first, because a refund or a capture is added up under the reason of an older one.
WITH page AS MATERIALIZED (
  SELECT balance, change, created_at FROM ledger WHERE account_id = :account AND seq > :after AND seq <= :through),
sums AS (
  SELECT balance, sum(change) AS total FROM (
    SELECT balance, change FROM page
    UNION ALL
    SELECT key, value FROM json_each((SELECT sums FROM archive_progress WHERE account_id = :account)))
  GROUP BY balance)
INSERT INTO archive_progress (account_id, seq, sums, newest_at, caught_up_at)
SELECT :account, :through, (SELECT json_group_object(balance, total) FROM sums), (SELECT max(created_at) FROM page), :caught_up_at
WHERE {{archive_last_seq}} = :after AND NOT {{totals_are_behind}}
ON CONFLICT DO UPDATE SET
  seq = excluded.seq, sums = excluded.sums, newest_at = max(newest_at, excluded.newest_at), caught_up_at = excluded.caught_up_at

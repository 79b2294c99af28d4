-- Counts the events of each UTC day by status: the totals, and the few events that they do not have.
-- After an upgrade the job is a whole history behind. An index then says how much of that is too old to read.
WITH unread(after) AS MATERIALIZED (
  SELECT CASE WHEN {{event_totals_backlog}} < 10000 THEN {{event_totals_reach}} ELSE max({{event_totals_reach}}, (
    SELECT min(+seq) - 1 FROM events INDEXED BY events_by_time WHERE {{event_of_any_provider}} AND occurred_at >= :since
  )) END
),
uncounted AS (
  SELECT occurred_at, status FROM events WHERE seq > (SELECT after FROM unread) AND +occurred_at >= :since
  UNION ALL
  SELECT events.occurred_at, status FROM uncounted_events CROSS JOIN events USING (seq)
  WHERE uncounted_events.occurred_at >= :since
),
counts(day, status, count) AS (
  SELECT day, status, count FROM event_totals WHERE day >= :since
  UNION ALL
  SELECT occurred_at / 86400 * 86400, status, 1 FROM uncounted
)
SELECT json_object('day', day, 'status', status, 'count', sum(count)) AS row FROM counts GROUP BY day, status

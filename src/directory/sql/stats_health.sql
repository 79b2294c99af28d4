-- Counts what the alerts about the whole installation depend on. The last day's events are counted only if some of
-- them were not applied, so a healthy check reads next to nothing.
WITH stuck AS MATERIALIZED (
  SELECT occurred_at FROM events INDEXED BY events_to_retry WHERE {{event_is_stuck}}
),
dead AS MATERIALIZED (SELECT seq, object FROM {{events_set_aside}} AND status = 'dead'),
unmatched_payments AS MATERIALIZED (
  SELECT seq, customer FROM {{events_set_aside}} AND {{event_is_unmatched_payment}}
),
unapplied AS MATERIALIZED (
  SELECT (SELECT count(*) FROM stuck WHERE occurred_at >= :now - 86400)
    + (SELECT count(*) FROM {{events_set_aside}} AND status = 'dead' AND occurred_at >= :now - 86400) AS events
)
SELECT json_object(
  'stuck', (SELECT count(*) FROM stuck),
  'dead', (SELECT count(*) FROM dead),
  -- One more event about the same object or buyer, such as catching up makes for Polar, is no new cause for an alert.
  'newest_dead', (SELECT max(first) FROM (SELECT min(seq) AS first FROM dead GROUP BY coalesce(object, seq))),
  'unmatched_payments', (SELECT count(*) FROM unmatched_payments),
  'newest_unmatched_payment', (
    SELECT max(first) FROM (SELECT min(seq) AS first FROM unmatched_payments GROUP BY coalesce(customer, seq))
  ),
  'unapplied', events,
  'received', CASE WHEN events = 0 THEN 0 ELSE (
    SELECT count(*) FROM events WHERE {{event_of_any_provider}} AND occurred_at >= :now - 86400
  ) END,
  'failing_notifications', {{failing_notifications}},
  'first_ran_at', (SELECT first_ran_at FROM installation WHERE id = 1),
  'heartbeats', json((SELECT json_group_object(name, ran_at) FROM jobs WHERE ran_at IS NOT NULL))
) AS row
FROM unapplied

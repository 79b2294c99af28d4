-- Takes the listed events out of the totals.
INSERT INTO event_totals (day, status, count)
SELECT occurred_at / 86400 * 86400, status, -count(*) FROM {{events_counted_among}} GROUP BY 1, 2
ON CONFLICT DO UPDATE SET count = count + excluded.count

-- Adds the final events of a page to the totals, and the uncounted events that have become final.
WITH final AS MATERIALIZED (
  SELECT occurred_at, status FROM {{event_total_page}} AND {{event_is_final}}
  UNION ALL
  SELECT occurred_at, status FROM events WHERE seq IN ({{events_to_look_at_again}}) AND {{event_is_final}}
)
INSERT INTO event_totals (day, status, count)
SELECT occurred_at / 86400 * 86400, status, count(*) FROM final WHERE true GROUP BY 1, 2
ON CONFLICT DO UPDATE SET count = count + excluded.count

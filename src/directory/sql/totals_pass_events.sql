-- Moves the job past that page. It writes nothing if the page was empty.
INSERT INTO event_totals_progress (id, seq) SELECT 1, {{event_totals_next_reach}} WHERE {{event_totals_backlog}} > 0
ON CONFLICT DO UPDATE SET seq = excluded.seq

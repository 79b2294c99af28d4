-- The events that the job has passed without counting. It looks at them with its last page only, because reading them
-- for each page of a long history would be quadratic.
SELECT seq FROM uncounted_events WHERE seq > (SELECT iif({{event_totals_next_reach}} = max(seq), 0, NULL) FROM events)

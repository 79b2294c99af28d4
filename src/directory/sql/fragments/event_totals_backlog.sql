-- How far the totals' job is behind the newest event.
(coalesce((SELECT max(seq) FROM events), 0) - {{event_totals_reach}})

-- The last event that the totals' job has passed.
coalesce((SELECT seq FROM event_totals_progress WHERE id = 1), 0)

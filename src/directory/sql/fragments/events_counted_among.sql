-- Follows `FROM`, and finds those of the listed events that the totals hold.
events WHERE seq IN (SELECT value FROM json_each(:seqs))
  AND +seq <= {{event_totals_reach}} AND seq NOT IN (SELECT seq FROM uncounted_events)

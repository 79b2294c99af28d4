-- Follows `FROM`, and finds the next events for the totals.
events WHERE seq > {{event_totals_reach}} AND seq <= {{event_totals_next_reach}}

-- Where the job's next page of events ends.
({{event_totals_reach}} + min({{event_totals_backlog}}, 500))

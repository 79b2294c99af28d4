-- Whether the job has more events to pass.
SELECT iif({{event_totals_backlog}} > 0, 'true', 'false') AS row

-- The other events of the page stay uncounted.
INSERT INTO uncounted_events (seq, occurred_at) SELECT seq, occurred_at FROM {{event_total_page}} AND NOT {{event_is_final}}

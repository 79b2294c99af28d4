-- Those events are uncounted again.
INSERT INTO uncounted_events (seq, occurred_at) SELECT seq, occurred_at FROM {{events_counted_among}}

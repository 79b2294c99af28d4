-- The finished events of each UTC day, by status.
CREATE TABLE event_totals (
  day INTEGER NOT NULL,
  status TEXT NOT NULL,
  count INTEGER NOT NULL,
  PRIMARY KEY (day, status)
) STRICT, WITHOUT ROWID;

-- The totals hold every event up to `seq`, apart from those in `uncounted_events`.
CREATE TABLE event_totals_progress (id INTEGER PRIMARY KEY CHECK (id = 1), seq INTEGER NOT NULL) STRICT;

-- The events that were unfinished when the job passed them, or that have been replayed since.
CREATE TABLE uncounted_events (seq INTEGER PRIMARY KEY, occurred_at INTEGER NOT NULL) STRICT;
CREATE INDEX uncounted_by_time ON uncounted_events (occurred_at);

-- How much of each account's ledger is in the archive. An account that has nothing there needs no row.
CREATE TABLE archive_progress (
  account_id TEXT PRIMARY KEY,
  seq INTEGER NOT NULL DEFAULT 0,          -- the files have every entry up to this one
  sums TEXT NOT NULL DEFAULT '{}',         -- JSON: what those entries add up to, in each balance
  newest_at INTEGER NOT NULL DEFAULT 0,    -- when the newest of them was written
  caught_up_at INTEGER NOT NULL DEFAULT 0, -- when the job last left no entry that was old enough
  files_erased INTEGER NOT NULL DEFAULT 0, -- of a deleted account, how many files have lost their texts
  is_erased INTEGER NOT NULL DEFAULT 0     -- all of them have
) STRICT, WITHOUT ROWID;

-- What shards need. With one database these tables stay empty. Every shard has this whole schema too.

-- In the directory: how many shards there are, and how far the accounts have been moved to them, in the order of their ids.
CREATE TABLE layout (
  id INTEGER PRIMARY KEY CONSTRAINT guard_placement CHECK (id = 1),
  shard_count INTEGER NOT NULL CONSTRAINT one_layout CHECK (shard_count > 0),
  moved_through TEXT NOT NULL,   -- the accounts up to this id live in shards
  moving_through TEXT NOT NULL,  -- those after them and up to this id are being copied, and may not be used
  cleared_through TEXT NOT NULL, -- up to this id, only stubs are left in the directory
  round INTEGER NOT NULL DEFAULT 0 CONSTRAINT guard_move CHECK (round >= 0), -- how many pages of each table are copied
  compared TEXT,                 -- JSON: the account and the page up to which long ledgers have been compared
  accounts_moved INTEGER NOT NULL DEFAULT 0,
  export TEXT,                   -- the id of the latest export
  exporting_until INTEGER NOT NULL DEFAULT 0 CONSTRAINT guard_export CHECK (exporting_until >= 0)
) STRICT;

-- In the directory: how many handovers have left or reached each shard. An export from before one of them cannot be
-- restored into that shard alone.
CREATE TABLE shard_handovers (shard INTEGER PRIMARY KEY, count INTEGER NOT NULL) STRICT;

-- In a shard: what it has learnt from the directory, so that it can answer without it.
CREATE TABLE shard_state (
  id INTEGER PRIMARY KEY CONSTRAINT guard_placement CHECK (id = 1),
  shard_count INTEGER NOT NULL CONSTRAINT one_layout CHECK (shard_count > 0),
  mode TEXT CONSTRAINT one_mode CHECK (mode IN ('test', 'live')),
  arrived_through TEXT NOT NULL, -- its accounts up to this id live here
  sealed_through TEXT DEFAULT '' CONSTRAINT guard_move CHECK (sealed_through IS NOT NULL), -- no early copy may change these
  paused_by TEXT DEFAULT '' CONSTRAINT guard_export CHECK (paused_by IS NOT NULL), -- the id of an export, or 'restore'
  paused_until INTEGER NOT NULL DEFAULT 0 CONSTRAINT not_paused CHECK (paused_until >= 0)
) STRICT;

-- In the directory: a change that has been announced for an account's shard, and that the directory must follow.
CREATE TABLE intents (
  account_id TEXT PRIMARY KEY,
  id TEXT NOT NULL,
  kind TEXT NOT NULL CONSTRAINT guard_intent CHECK (kind <> 'refused') CONSTRAINT no_export_running CHECK (kind <> 'waiting'),
  to_account TEXT, -- this and `subject` are those of a handover
  subject TEXT
) STRICT, WITHOUT ROWID;
CREATE INDEX intents_by_receiver ON intents (to_account);

-- In a shard: each intent that has been carried out or aborted, and each parcel that has been received.
CREATE TABLE decisions (
  account_id TEXT NOT NULL,
  id TEXT NOT NULL,
  is_done INTEGER NOT NULL,
  PRIMARY KEY (account_id, id)
) STRICT, WITHOUT ROWID;

-- In a shard: the rows of a handover that have left an account, until the directory has them.
CREATE TABLE outgoing (
  account_id TEXT NOT NULL,
  position INTEGER NOT NULL,
  intent TEXT NOT NULL,
  kind TEXT NOT NULL,
  key TEXT,
  record TEXT NOT NULL,
  PRIMARY KEY (account_id, position)
) STRICT, WITHOUT ROWID;

-- The rows that are delivered to a shard together. The shard takes each parcel once.
ALTER TABLE handovers ADD COLUMN parcel TEXT;

-- The stub of a subscription has no revision while it is only claimed.
DROP VIEW subscription_routes;
CREATE VIEW subscription_routes AS
  SELECT key, account_id, live, horizon, fact ->> '$.stamp[0]' AS changed_at, revision > 0 AS is_stored FROM subscriptions;

-- A database that has nothing of any account needs no move.
CREATE VIEW occupancy AS
  SELECT EXISTS (SELECT 1 FROM accounts WHERE id > '')
    OR EXISTS (SELECT 1 FROM checkouts WHERE account_id > '')
    OR EXISTS (SELECT 1 FROM customer_requests WHERE account_id > '')
    OR EXISTS (SELECT 1 FROM caps WHERE account_id > '')
    OR EXISTS (SELECT 1 FROM recharges WHERE account_id > '')
    OR EXISTS (SELECT 1 FROM charges WHERE account_id > '')
    OR EXISTS (SELECT 1 FROM holds WHERE account_id > '')
    AS has_accounts;

CREATE VIEW owned_reversals AS
  SELECT reversals.key, payment, reversals.fact, account_id FROM payments CROSS JOIN reversals ON payment = payments.key;

-- Every new column may be null, so the Worker of schema 1 runs on this schema while a deploy is under way.

-- The buyer's address in lower case, so that a search finds a buyer who has no customer. It is erased with the payload.
CREATE TABLE event_emails (seq INTEGER PRIMARY KEY, email TEXT NOT NULL) STRICT;
CREATE INDEX events_by_email ON event_emails (email);

-- A number that grows with each new cause. A dismissed alert comes back when it does.
ALTER TABLE alerts ADD COLUMN cause INTEGER;
CREATE INDEX alerts_dismissed ON alerts (id) WHERE closed_at IS NULL AND dismissed = 1;

-- JSON: the expected and the actual amount, and their currency.
ALTER TABLE findings ADD COLUMN money TEXT;

-- The right to do something at a provider that two requests must not both do. It expires, because its holder may die.
CREATE TABLE leases (
  name TEXT PRIMARY KEY,
  holder TEXT NOT NULL,
  expires_at INTEGER NOT NULL
) STRICT, WITHOUT ROWID;

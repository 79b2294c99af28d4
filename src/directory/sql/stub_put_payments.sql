-- The shard has them, whatever the directory has thought.
WITH {{stub_sources}}
INSERT OR REPLACE INTO payments (key, account_id, revision, subscription, charge, until, paid_at, fact)
SELECT key, account_id, 0, fact ->> 'subscription', record ->> 'charge', record ->> 'until', 0, {{stub_fact}} FROM sources

-- The shard has them, whatever the directory has thought.
WITH {{stub_sources}}
INSERT OR REPLACE INTO subscriptions (key, account_id, revision, live, horizon, created_at, fact, progress)
SELECT key, account_id, record ->> 'revision', record ->> 'live', record ->> 'horizon', 0, {{stub_fact}}, '{}' FROM sources

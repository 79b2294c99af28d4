-- The shard has them, whatever the directory has thought.
WITH {{stub_sources}}
INSERT OR REPLACE INTO benefits (key, account_id, fact) SELECT key, account_id, {{stub_fact}} FROM sources

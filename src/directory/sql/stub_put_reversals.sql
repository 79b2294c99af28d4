-- The shard has them, whatever the directory has thought.
WITH {{stub_sources}}
INSERT OR REPLACE INTO reversals (key, payment, fact) SELECT key, record ->> 'payment', {{stub_fact}} FROM sources

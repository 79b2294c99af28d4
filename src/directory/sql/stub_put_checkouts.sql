-- The shard has the checkouts in the JSON `:rows`, whatever the directory has thought.
INSERT OR REPLACE INTO checkouts (id, account_id, provider, provider_id, status, abandoned, created_at)
SELECT value ->> 'id', value ->> 'account_id', value ->> 'provider', value ->> 'provider_id', value ->> 'status',
  value ->> 'abandoned', 0
FROM json_each(:rows)

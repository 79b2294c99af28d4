-- If another account has it or has claimed it, the primary key rolls the batch back.
INSERT INTO subscriptions (key, account_id, revision, live, horizon, created_at, fact, progress)
SELECT :key, :account, 0, 0, 0, 0, '{}', '{}'
WHERE NOT EXISTS (SELECT 1 FROM subscriptions WHERE key = :key AND +account_id = :account)

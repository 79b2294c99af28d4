-- If another account has it or has claimed it, the primary key rolls the batch back.
INSERT INTO payments (key, account_id, revision, subscription, charge, until, paid_at, fact)
SELECT :key, :account, 0, :subscription, :charge, :until, 0, '{}'
WHERE NOT EXISTS (SELECT 1 FROM payments WHERE key = :key AND +account_id = :account)

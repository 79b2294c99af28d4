-- If another account has it or has claimed it, the primary key rolls the batch back.
INSERT INTO benefits (key, account_id, fact) SELECT :key, :account, json_object('subscription', :subscription)
WHERE NOT EXISTS (SELECT 1 FROM benefits WHERE key = :key AND +account_id = :account)

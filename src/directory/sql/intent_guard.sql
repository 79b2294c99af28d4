-- Rolls the batch back if another request has finished the intent.
INSERT INTO intents (account_id, id, kind) SELECT :account, :id, 'refused'
WHERE NOT EXISTS (SELECT 1 FROM intents WHERE account_id = :account AND id = :id)

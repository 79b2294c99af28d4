-- Rolls the batch back if the account may take nothing new: it has an intent, it has been deleted, or it has been
-- merged since it was loaded.
INSERT INTO intents (account_id, id, kind) SELECT :account, '', 'refused'
WHERE EXISTS (SELECT 1 FROM intents WHERE account_id = :account)
  OR EXISTS (SELECT 1 FROM account_routes WHERE id = :account AND deleted_at IS NOT NULL)
  OR NOT :is_merged AND EXISTS (SELECT 1 FROM merges WHERE account_id = :account)

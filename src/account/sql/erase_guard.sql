-- Rolls the batch back if a checkout could still be paid, a charge is being made, or a subscription is on its way to the account.
UPDATE accounts SET version = -1
WHERE id = :account AND (
  EXISTS (SELECT 1 FROM checkouts WHERE account_id = :account AND slot IS NOT NULL AND status = 'open' AND abandoned = 0)
  OR EXISTS (SELECT 1 FROM charges WHERE account_id = :account AND status = 'pending')
  OR EXISTS (SELECT 1 FROM handovers WHERE account_id = :account)
  OR EXISTS (SELECT 1 FROM intents WHERE to_account = :account))

-- The same for grants. Schema 1 could leave one on another account than its payment's subscription. That stays as a stub,
-- so that it is still found and handed over.
DELETE FROM grants WHERE id IN (
  SELECT id FROM grants WHERE account_id || '' > :after AND account_id || '' <= :through AND NOT EXISTS (
    SELECT 1 FROM payments CROSS JOIN subscriptions
    WHERE payments.key = grants.payment AND subscriptions.key = payments.subscription
      AND subscriptions.account_id <> grants.account_id)
  LIMIT :limit)

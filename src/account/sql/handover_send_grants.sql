-- Copies the subject's grants into the handover. Used-up ones go too, so that no window is granted a second time.
-- A deleted account never changes, so it keeps its credits.
-- An imported allowance that belongs to no subscription has no window on another account, and goes as a bonus.
-- A function may have only 32 arguments in a shard, so the record is made in two parts.
INSERT INTO handovers (account_id, subject, kind, record)
SELECT :to, :subject, 'grant', json_patch(
  json_insert(json_object(
    'kind', kind, 'bucket', bucket, 'payment', payment, 'subscription', subscription, 'starts_at', starts_at,
    'expires_at', expires_at, 'amount', amount, 'remaining', iif(:is_deleted, 0, remaining), 'aside', aside,
    'lapsed', lapsed, 'repaid', repaid, 'reversed', reversed, 'excess', excess),
    '$.balance', balance, '$.lot', lot, '$.carried', carried, '$.owes', owes),
  iif(subscription = 'import', json_object('kind', 'bonus', 'bucket', 'bonus', 'subscription', NULL, 'starts_at', 0), '{}'))
FROM grants WHERE {{handover_grants}} ORDER BY id

-- Notes whose a checkout is. `:is_abandoned` and `:is_paid` are what the alert about a replaced checkout needs.
INSERT INTO checkouts (id, account_id, provider, provider_id, status, abandoned, created_at)
VALUES (:id, :account, :provider, :provider_id, iif(:is_paid, 'fulfilled', 'open'), :is_abandoned, 0)
ON CONFLICT (id) DO UPDATE SET
  provider_id = coalesce(provider_id, :provider_id), abandoned = max(abandoned, :is_abandoned),
  status = iif(:is_paid, 'fulfilled', status)
WHERE provider_id IS NOT coalesce(provider_id, :provider_id) OR abandoned < :is_abandoned OR :is_paid AND status <> 'fulfilled'

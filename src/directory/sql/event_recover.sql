-- Stores an event that catching up has found, unless the version of the object that it reports is stored already.
-- An event that died in the outage gets another try, as it would if it were delivered again.
INSERT INTO events (
  provider, id, type, customer, object, occurred_at, payload, status, retry_at,
  delivered, received_at, trying_since, attempts, attempt_log
)
SELECT :provider, :id, :kind, :customer, :object, :occurred_at, :payload, 'pending', :now,
  0, :now, :now, 0, '[]'
WHERE :key IS NULL OR :changed_at > coalesce(
  (SELECT changed_at FROM subscription_routes WHERE key = :key),
  (SELECT changed_at FROM payment_routes WHERE key = :key),
  (SELECT changed_at FROM reversal_routes WHERE key = :key),
  -- A customer's list of benefits does not say which subscription each belongs to, so that can still be news.
  (SELECT changed_at FROM benefit_routes WHERE key = :key AND (subscription IS NOT NULL OR :subscription IS NULL)),
  0
)
ON CONFLICT (id, provider) DO UPDATE SET retry_at = :now, {{event_payload_returns}} WHERE status = 'dead'
RETURNING json_quote(seq) AS row

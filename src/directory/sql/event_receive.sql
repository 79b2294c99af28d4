-- Stores a delivered event, starts an attempt, and books the next attempt in case this one is killed.
-- For an event that is finished already, it writes nothing and returns nothing.
-- An unmatched event has been waiting and not failing, so its day of retries starts now.
INSERT INTO events (
  provider, id, type, customer, object, occurred_at, payload, ignored_reason, status, retry_at,
  delivered, received_at, trying_since, attempts, attempt_log
)
VALUES (
  :provider, :id, :kind, :customer, :object, :occurred_at, :payload, :ignored,
  iif(:ignored IS NULL, 'pending', 'ignored'),
  iif(:ignored IS NULL, :now + 45, NULL),
  1, :now, :now, 1,
  json_array(json_object(
    'started_at', CAST(:now AS INTEGER),
    'worker_version', :version,
    'ended_at', iif(:ignored IS NULL, NULL, CAST(:now AS INTEGER)),
    'result', iif(:ignored IS NULL, NULL, 'ignored')
  ))
)
ON CONFLICT (id, provider) DO UPDATE
SET delivered = 1, retry_at = :now + 45,
    trying_since = iif(status = 'unmatched' AND retry_at IS NULL, :now, trying_since),
    {{event_payload_returns}}, {{event_start_attempt}}
WHERE status NOT IN ('done', 'ignored')
RETURNING {{event_attempt_json}} AS row

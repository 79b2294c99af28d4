-- Starts an attempt at the event :seq, or else at the one that has been due longest, and books the next attempt.
-- An event whose attempts are all killed never has a failure recorded, so it must also back off and die here.
UPDATE events SET
  status = iif({{event_is_exhausted}}, 'dead', status),
  retry_at = iif({{event_is_exhausted}}, NULL, :now + min(45 << min(attempts, 6), 2700)),
  {{event_start_attempt}}
WHERE retry_at <= :now
  AND seq = coalesce(:seq, (SELECT seq FROM events WHERE retry_at <= :now ORDER BY retry_at LIMIT 1))
RETURNING json_object('attempt', {{event_attempt_json}}, 'provider', provider, 'id', id, 'payload', payload) AS row

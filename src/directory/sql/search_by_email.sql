-- Finds the newest event about each purchase of a buyer with this address, unless the buyer's customer explains it.
-- An event from before addresses were kept is found by its payload, if it is among the newest that were not applied.
WITH not_applied AS (
  SELECT seq FROM (SELECT seq FROM {{events_set_aside}} AND status IN ('unmatched', 'failed', 'dead')
                   ORDER BY occurred_at DESC LIMIT 1000)
  UNION ALL
  SELECT seq FROM (SELECT seq, type, ignored_reason FROM {{events_set_aside}} AND status = 'ignored'
                   ORDER BY occurred_at DESC LIMIT 1000)
  -- The other ignored events have the address too, but tell of no purchase.
  WHERE ignored_reason IN ('not_ours', 'no_account') AND type NOT LIKE 'customer.%'
),
found AS (
  SELECT seq, object FROM event_emails CROSS JOIN events USING (seq)
  WHERE email = :email
    AND (status <> 'done' OR NOT EXISTS (
      SELECT 1 FROM customers WHERE customers.email = :email AND customers.account_id = events.account_id))
  UNION ALL
  SELECT seq, object FROM events
  WHERE seq IN not_applied AND seq NOT IN (SELECT seq FROM event_emails)
    AND (instr(lower(payload), json_quote(:email)) OR instr(lower(payload), lower(json_quote(:typed))))
)
SELECT {{search_event_json}} AS row FROM events WHERE seq IN (SELECT max(seq) FROM found GROUP BY object)
ORDER BY seq DESC LIMIT 100

-- Finds when each kind of work is next due.
SELECT json_object(
  'retry', (SELECT min(retry_at) FROM events WHERE retry_at IS NOT NULL),
  'sweep', iif(EXISTS (SELECT 1 FROM handovers) OR EXISTS (SELECT 1 FROM intents WHERE account_id > ''), 0,
    (SELECT min(due_at) FROM account_routes WHERE due_at IS NOT NULL)),
  'collect', (SELECT min(due_at) FROM charge_routes WHERE due_at IS NOT NULL),
  'notify', {{next_notification}},
  'reconcile', (SELECT min(due_at) FROM reconciliations WHERE status = 'running'),
  'totals', iif(EXISTS (SELECT 1 FROM totals_owed WHERE account_id > '') OR {{event_totals_backlog}} > 0, 0, NULL),
  'jobs', json((SELECT json_group_object(name, due_at) FROM jobs)),
  'unannounced', json(iif(EXISTS (SELECT 1 FROM alerts WHERE unannounced = 1), 'true', 'false'))
) AS row

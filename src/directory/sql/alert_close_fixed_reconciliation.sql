-- Closes the alert about the latest whole repair, once all that it left unrepaired has been fixed in another way.
-- A run that failed has not seen everything, so only another whole run closes its alert.
UPDATE alerts SET {{alert_closing}}
WHERE kind = 'reconciliation' AND subject = '' AND closed_at IS NULL AND (
  SELECT status = 'done' AND NOT EXISTS (
    SELECT 1 FROM findings AS finding WHERE finding.run = latest.id AND NOT finding.repaired AND CASE
      -- The billing rules keep an alert about duplicates open for as long as the account pays twice.
      WHEN finding.kind = 'duplicate_subscription' THEN EXISTS (
        SELECT 1 FROM alerts AS duplicate
        WHERE duplicate.kind = 'duplicate_subscription' AND duplicate.subject = finding.account_id
          AND duplicate.closed_at IS NULL)
      WHEN finding.account_id IS NULL THEN {{finding_object_account}} IS NULL
      -- The rest stands until the latest run about its account has not found it again.
      ELSE coalesce((
        SELECT EXISTS (SELECT 1 FROM findings AS again
                       WHERE again.run = later.id AND again.object = finding.object AND NOT again.repaired)
        FROM reconciliations AS later
        WHERE later.id > latest.id AND later.account_id = finding.account_id AND later.status = 'done'
        ORDER BY later.id DESC LIMIT 1), true) END)
  FROM reconciliations AS latest
  WHERE id > 0 AND repair AND account_id IS NULL AND status <> 'running' ORDER BY id DESC LIMIT 1)

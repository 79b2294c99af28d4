-- Adds a finding. A step can be taken again, so the first finding about an object stays.
-- It has no account only if its object is not on record.
INSERT INTO findings (run, kind, object, account_id, expected, actual, repaired, money)
SELECT :run, :kind, object, coalesce(:account_id, {{finding_object_account}}), :expected, :actual, :repaired, :money
FROM (SELECT :object AS object) AS finding WHERE true
ON CONFLICT DO NOTHING

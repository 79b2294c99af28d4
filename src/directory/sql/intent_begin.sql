-- Announces a change. An account has one intent at a time, and none while something is on its way to it.
INSERT INTO intents (account_id, id, kind, to_account, subject)
VALUES (:account, :id, CASE
  WHEN EXISTS (SELECT 1 FROM handovers WHERE account_id = :account) THEN 'refused'
  WHEN :kind = 'deletion' AND EXISTS (SELECT 1 FROM intents WHERE to_account = :account) THEN 'refused'
  WHEN :kind = 'handover' AND {{receiver_is_deleted}} THEN 'refused'
  WHEN :kind = 'handover' AND (SELECT exporting_until FROM layout WHERE id = 1) > :now THEN 'waiting'
  ELSE :kind END, :to, :subject)

-- Keeps the rows of the handover that this batch has written, until the directory takes them over.
INSERT INTO outgoing (account_id, position, intent, kind, key, record)
SELECT :account, id, :intent, kind, key, record FROM handovers WHERE account_id = :to AND subject = :subject

-- Keeps the buyer's address beside a stored payload. A duplicate of an erased event must not bring it back.
INSERT INTO event_emails (seq, email)
SELECT seq, :email FROM events WHERE id = :id AND provider = :provider AND payload IS NOT NULL
ON CONFLICT DO NOTHING

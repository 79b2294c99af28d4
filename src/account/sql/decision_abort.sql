-- Aborts an intent unless it has been carried out, and says whether it has.
INSERT INTO decisions (account_id, id, is_done) VALUES (:account, :id, 0)
ON CONFLICT DO UPDATE SET is_done = is_done
RETURNING iif(is_done, 'true', 'false') AS row

-- Ledger entries name grants by id, so a grant keeps its id when it moves. This row, which is nobody's, has later grants
-- get higher ids than `:id`. Without one it takes the next id, so that the directory gives out none a second time.
INSERT INTO grants (id, account_id, kind, bucket, starts_at, amount, remaining, live)
VALUES (CAST(:id AS INTEGER), '', 'moved', 'bonus', 0, 0, 0, 0) ON CONFLICT DO NOTHING

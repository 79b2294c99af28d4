-- Notes that this batch carries out the intent or receives the parcel. If that has been decided already, the primary
-- key rolls the batch back.
INSERT INTO decisions (account_id, id, is_done) VALUES (:account, :id, 1)

-- Puts a row of a parcel where the rest of this batch takes it in.
INSERT INTO handovers (account_id, subject, kind, key, record) VALUES (:account, :subject, :kind, :key, :record)

-- Takes over one row of a handover from the shard that it has left.
INSERT INTO handovers (account_id, subject, kind, key, record, parcel) VALUES (:to, :subject, :kind, :key, :record, :parcel)

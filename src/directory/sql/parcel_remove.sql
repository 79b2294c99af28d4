-- The shard has the parcel now.
DELETE FROM handovers WHERE account_id = :to AND parcel = :parcel

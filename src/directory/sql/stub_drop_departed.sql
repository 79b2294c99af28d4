-- The stub of a benefit may not have heard of its subscription yet, so the benefits that have left are found by key too.
DELETE FROM benefits WHERE account_id = :account AND key IN (SELECT key FROM handovers WHERE account_id = :to AND parcel = :parcel)

-- A shard keeps nothing in this table beyond one batch. `:account` is the sender, in whose shard this runs.
DELETE FROM handovers WHERE account_id = :to AND subject = :subject AND account_id <> :account

-- Notes that the account has been deleted in its shard.
UPDATE accounts SET {{stub_account_columns}}, deleted_at = coalesce(deleted_at, :now) WHERE id = :account

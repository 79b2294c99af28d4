-- Whether the account `:to` has been deleted, or may be just now in its shard.
(EXISTS (SELECT 1 FROM account_routes WHERE id = :to AND deleted_at IS NOT NULL)
  OR EXISTS (SELECT 1 FROM intents WHERE account_id = :to AND kind = 'deletion'))

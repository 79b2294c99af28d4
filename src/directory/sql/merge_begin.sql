-- Records a merge. It breaks guard_merge if the account has been merged meanwhile, or `:to` has been merged or deleted.
INSERT INTO merges (account_id, merged_into, token, merged_at)
VALUES (:account, iif(EXISTS (SELECT 1 FROM merges WHERE account_id IN (:account, :to)) OR {{receiver_is_deleted}}, NULL, :to),
  :token, :now)

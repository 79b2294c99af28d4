-- Follows `SET`, and leaves of an account only whether it is deleted. It has nothing due. Its standing is no JSON, so
-- that a Worker which does not know of shards fails on it, and does not take it for an empty account.
standing = 'in a shard', history = NULL, allowances = '{}', balance_rules = '{}',
next_at = NULL, due_at = NULL, free_at = NULL, refill_at = NULL, notify_at = NULL

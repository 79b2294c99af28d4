-- No other index finds an account's used-up grants. This one is made only for a move, so that nobody else pays for it,
-- and it is on an expression, so that no other statement starts to use it.
CREATE INDEX IF NOT EXISTS grants_to_move ON grants (account_id || '')

-- Only stubs are left of the accounts up to `:through`.
UPDATE layout SET cleared_through = max(cleared_through, :through) WHERE id = 1

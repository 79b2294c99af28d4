-- The event is the account's, and will not be tried again.
account_id = :account AND (status IN ('done', 'ignored') OR payload IS NULL)

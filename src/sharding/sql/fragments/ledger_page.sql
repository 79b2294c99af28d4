-- Follows `FROM`, and finds the entries of the account from the place `:first` up to but without `:end`.
ledger WHERE account_id = :account AND seq >= :first AND seq < :end

-- Has a row if the account has ever been stored.
SELECT json_quote(id) AS row FROM accounts WHERE id = :account

-- Lists the benefits that the account has stored.
SELECT json_quote(key) AS row FROM benefits WHERE account_id = :account

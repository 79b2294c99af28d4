-- The place of the newest entry that this database has of the account.
SELECT json_quote(coalesce(max(seq), 0)) AS row FROM ledger WHERE account_id = :account

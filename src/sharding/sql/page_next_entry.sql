-- The place of the account's first entry from `:end` on, or null. The archive leaves long stretches without any.
SELECT json_quote(min(seq)) AS row FROM ledger WHERE account_id = :account AND seq >= :end

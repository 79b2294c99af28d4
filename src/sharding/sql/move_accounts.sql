-- Lists the accounts after `:after` and up to `:through`, each with the place of its newest entry.
SELECT json_object('account', id, 'newest_seq', (SELECT coalesce(max(seq), 0) FROM ledger WHERE account_id = accounts.id)) AS row
FROM accounts WHERE id > :after AND id <= :through ORDER BY id LIMIT :limit

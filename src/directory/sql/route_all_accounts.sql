-- Lists a page of all accounts.
SELECT json_quote(id) AS row FROM account_routes WHERE id > :after ORDER BY id LIMIT :limit

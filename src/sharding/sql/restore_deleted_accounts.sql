-- Lists a page of the accounts that the directory knows to be deleted.
SELECT json_quote(id) AS row FROM accounts WHERE id > :after AND deleted_at IS NOT NULL ORDER BY id LIMIT :limit

-- Lists a page of the accounts that live here. In the directory, those that have been moved are only stubs.
SELECT json_quote(id) AS row FROM account_routes
WHERE id > max(:after, coalesce((SELECT moved_through FROM layout WHERE id = 1), '')) ORDER BY id LIMIT :limit

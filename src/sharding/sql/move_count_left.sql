-- Counts the accounts that still live in the directory.
SELECT json_quote(count(*)) AS row FROM accounts WHERE id > (SELECT moved_through FROM layout WHERE id = 1)

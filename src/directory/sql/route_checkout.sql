-- Finds the account that has a checkout.
SELECT json_quote(account_id) AS row FROM checkout_routes WHERE id = :id

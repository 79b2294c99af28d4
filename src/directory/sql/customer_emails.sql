-- Gives each listed account the e-mail address that the list of accounts shows.
SELECT json_quote({{listing_email}}) AS row
FROM (SELECT key AS position, value AS account_id FROM json_each(:accounts)) AS listed ORDER BY position

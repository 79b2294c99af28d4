-- Lists the objects among the JSON `:rows` that the directory gives to another account.
SELECT json_quote(object) AS row
FROM (SELECT value ->> 'key' AS object, value ->> 'account_id' AS was FROM json_each(:rows))
WHERE was <> coalesce(
  (SELECT account_id FROM subscription_routes WHERE key = object),
  (SELECT account_id FROM payment_routes WHERE key = object),
  (SELECT account_id FROM benefit_routes WHERE key = object),
  (SELECT account_id FROM handovers WHERE key = object))

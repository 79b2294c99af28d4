-- Lists those of the keys under which the account has stored nothing.
SELECT json_quote(listed.value) AS row FROM json_each(:keys) AS listed
WHERE NOT EXISTS (SELECT 1 FROM subscriptions WHERE key = listed.value AND +account_id = :account)
  AND NOT EXISTS (SELECT 1 FROM payments WHERE key = listed.value AND +account_id = :account)
  AND NOT EXISTS (SELECT 1 FROM benefits WHERE key = listed.value AND +account_id = :account)

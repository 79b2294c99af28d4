-- The account that has the subscription or the payment with the id `finding.object`, at one of `:providers`.
(SELECT coalesce((SELECT account_id FROM subscription_routes WHERE key = provider.value || ':' || finding.object),
                 (SELECT account_id FROM payment_routes WHERE key = provider.value || ':' || finding.object)) AS holder
 FROM json_each(:providers) AS provider WHERE holder IS NOT NULL)

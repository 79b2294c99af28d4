-- What the directory knows about the named objects, and about the account that they lead to.
WITH {{route_account}},
subscribed AS MATERIALIZED (
  SELECT key, account_id, horizon FROM subscription_routes WHERE account_id = (SELECT account FROM routed) AND live = 1
  UNION SELECT key, account_id, horizon FROM subscription_routes
        WHERE key = :subscription OR key IN (SELECT subscription FROM named_payments)),
paid AS MATERIALIZED (
  SELECT payment.key, payment.account_id, subscribed.key AS subject, subscribed.account_id AS owner
  FROM subscribed CROSS JOIN payment_routes AS payment
  WHERE payment.subscription = subscribed.key AND payment.until > subscribed.horizon
  UNION ALL
  SELECT payment.key, payment.account_id, subscribed.key, subscribed.account_id
  FROM named_payments AS payment CROSS JOIN subscribed WHERE payment.subscription = subscribed.key),
-- Schema 1 moved a subscription without its payments, grants and benefits. A benefit can also be heard of before its
-- subscription is. Such records are handed over before the subscription is next settled.
strays AS (
  SELECT subject, account_id, owner FROM paid WHERE account_id <> owner
  UNION SELECT subject, granted.account_id, owner FROM paid CROSS JOIN grant_routes AS granted
        WHERE granted.payment = paid.key AND granted.account_id <> owner
  UNION SELECT subscribed.key, benefit.account_id, subscribed.account_id FROM subscribed CROSS JOIN benefit_routes AS benefit
        WHERE benefit.subscription = +subscribed.key AND benefit.account_id <> subscribed.account_id),
arriving AS (
  SELECT subject, account_id FROM handovers WHERE account_id = (SELECT account FROM routed)
  UNION SELECT subject, account_id FROM handovers
        WHERE key IN (SELECT :subscription UNION ALL SELECT value FROM json_each(:payments)
                      UNION ALL SELECT value FROM json_each(:benefits)))
SELECT json_object(
  'account', routed.account,
  'first_ran_at', (SELECT first_ran_at FROM installation WHERE id = 1),
  'alerts', json((SELECT json_group_array(json_array(kind, subject)) FROM alerts
                  WHERE account_id = routed.account AND +closed_at IS NULL)),
  'routes', json_object(
    'link', json((SELECT json_object('account', account_id, 'linked_by', linked_by, 'linked_at', linked_at, 'email', email)
                  FROM customers WHERE key = :customer)),
    'merges', json((SELECT json_group_object(account_id, merged_into) FROM merges
                    WHERE account_id = routed.account OR merged_into = routed.account)),
    'holders', json((SELECT json_group_object(key, account_id) FROM (
                       SELECT key, account_id FROM subscribed UNION ALL SELECT key, account_id FROM named_payments))),
    'benefits', json((SELECT json_group_object(key, json_object('account', account_id, 'subscription', subscription))
                      FROM benefit_routes WHERE key IN (SELECT value FROM json_each(:benefits))))),
  'arrivals', json((SELECT json_group_array(json_object(
      'subject', subject, 'to', account_id, 'balances', json((
        SELECT json_group_array(DISTINCT {{account/handover_grant_balance}}) FROM handovers
        WHERE handovers.account_id = arriving.account_id AND handovers.subject = arriving.subject AND kind = 'grant'))))
    FROM arriving)),
  'strays', json((
    SELECT json_group_array(json_object(
      'subject', subject, 'from', strays.account_id, 'to', owner,
      'from_deleted', json(iif(account.deleted_at IS NULL, 'false', 'true'))))
    FROM strays LEFT JOIN account_routes AS account ON account.id = strays.account_id
    WHERE (SELECT deleted_at FROM account_routes WHERE id = owner) IS NULL))
) AS row FROM routed

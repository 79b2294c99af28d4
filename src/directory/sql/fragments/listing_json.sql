-- A row of `account_listings` as JSON, with the e-mail address of the account's oldest customer that has one.
json_object('id', account_id, 'plan', iif(plan = '', :free, plan), 'subscription', json(subscription), 'email', (
  SELECT email FROM customers INDEXED BY customers_by_account
  WHERE customers.account_id = listed.account_id AND email IS NOT NULL ORDER BY linked_at LIMIT 1))

-- The e-mail address of the oldest customer of the account `listed` that has one.
(SELECT email FROM customers INDEXED BY customers_by_account
  WHERE customers.account_id = listed.account_id AND email IS NOT NULL ORDER BY linked_at LIMIT 1)

-- A benefit names its customer.
UPDATE benefits SET fact = json_set(fact, '$.customer', NULL) WHERE account_id = :account

-- These stayed when the subscription left, so only a request that died knew that they are its own.
UPDATE benefits SET fact = json_remove(fact, '$.subscription') WHERE account_id = :account AND fact ->> 'subscription' = :subject

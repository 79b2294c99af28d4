-- Leaves stubs.
UPDATE subscriptions SET fact = {{directory/stub_fact}}, progress = '{}' WHERE account_id > :after AND account_id <= :through

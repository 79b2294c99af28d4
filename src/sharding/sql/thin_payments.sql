-- Leaves stubs.
UPDATE payments SET fact = {{directory/stub_fact}}, arrival = NULL WHERE account_id > :after AND account_id <= :through

-- Leaves stubs.
UPDATE benefits SET fact = {{directory/stub_fact}} WHERE account_id > :after AND account_id <= :through

-- Leaves stubs.
UPDATE accounts SET {{directory/stub_account_columns}} WHERE id > :after AND id <= :through

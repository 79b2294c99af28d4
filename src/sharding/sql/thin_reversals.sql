-- Leaves stubs.
UPDATE reversals SET fact = {{directory/stub_fact}}
WHERE payment IN (SELECT key FROM payments WHERE account_id > :after AND account_id <= :through)

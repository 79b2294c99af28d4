-- Leaves stubs.
UPDATE checkouts SET number = NULL, slot = NULL, draft = NULL, url = NULL WHERE account_id > :after AND account_id <= :through

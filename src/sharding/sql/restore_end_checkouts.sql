-- They were ended before the account was deleted.
UPDATE checkouts SET status = 'expired' WHERE account_id = :account AND status = 'open'

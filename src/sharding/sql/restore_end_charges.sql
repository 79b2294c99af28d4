-- They had ended before the account was deleted.
UPDATE charges SET status = 'canceled' WHERE account_id = :account AND status = 'pending'

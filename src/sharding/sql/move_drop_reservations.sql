-- Only the latest is needed.
DELETE FROM grants WHERE account_id || '' = '' AND id < (SELECT max(id) FROM grants)

-- A grant has a stub only while it is on another account than its payment's subscription, as schema 1 could leave it.
DELETE FROM grants WHERE +account_id = :account AND payment IN (SELECT key FROM payments WHERE subscription = :subject)

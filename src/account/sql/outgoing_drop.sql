-- Deletes the rows of an intent or, without one, of all. The directory must have taken them over.
DELETE FROM outgoing WHERE account_id = :account AND intent = coalesce(:intent, intent)

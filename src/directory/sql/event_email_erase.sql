-- Erases the event's address if its payload has been erased.
DELETE FROM event_emails WHERE seq = :seq AND EXISTS (SELECT 1 FROM events WHERE seq = :seq AND payload IS NULL)

-- Erases what is personal in one event.
UPDATE events SET payload = NULL, customer = NULL WHERE seq = :seq

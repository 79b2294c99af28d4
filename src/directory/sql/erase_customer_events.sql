-- Erases the events that belong to the account only through its customers.
UPDATE events SET payload = NULL, customer = NULL WHERE seq IN ({{erase_customer_event_seqs}})

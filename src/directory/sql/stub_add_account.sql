-- Only an account that has been deleted needs a stub.
INSERT INTO accounts (id) VALUES (:account) ON CONFLICT DO NOTHING

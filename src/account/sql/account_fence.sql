-- Makes every request that has loaded the account before this lose its commit.
INSERT INTO accounts (id, version) VALUES (:account, 1) ON CONFLICT DO UPDATE SET version = version + 1

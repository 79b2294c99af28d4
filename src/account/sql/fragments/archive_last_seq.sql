-- The place of the last entry that is in the archive. The ledger keeps a few up to there, but no list shows them.
coalesce((SELECT seq FROM archive_progress WHERE account_id = :account), 0)

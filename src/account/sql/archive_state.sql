-- How far the account has been archived, and how old the entries are that would be next.
-- The newest entry is never archived, because it knows the balances and the next entry's place.
SELECT json_object(
  'seq', done.seq, 'newest_at', coalesce(newest_at, 0), 'caught_up_at', coalesce(caught_up_at, 0),
  'files_erased', coalesce(files_erased, 0), 'is_erased', json(iif(is_erased, 'true', 'false')),
  'deleted_at', (SELECT deleted_at FROM accounts WHERE id = :account),
  'next_at', (SELECT created_at FROM ledger WHERE account_id = :account AND seq = done.seq + 1 AND seq < done.newest),
  'file_full_at', (SELECT created_at FROM ledger WHERE account_id = :account AND seq < done.newest
                     AND seq = done.seq - done.seq % CAST(:per_file AS INTEGER) + CAST(:per_file AS INTEGER))) AS row
FROM (SELECT {{archive_last_seq}} AS seq, (SELECT seq FROM {{entry_last}}) AS newest) AS done
LEFT JOIN archive_progress AS progress ON progress.account_id = :account

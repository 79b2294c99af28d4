-- The entries that are not archived, are before `:before` and match the filters, newest first. A filter that is null matches everything.
SELECT {{entry_json}} AS row FROM ledger
WHERE account_id = :account AND seq < coalesce(:before, 1e15) AND seq > {{archive_last_seq}}
  AND balance = coalesce(:balance, balance) AND kind = coalesce(:kind, kind)
  AND created_at BETWEEN coalesce(:since, 0) AND coalesce(:until, 1e15)
ORDER BY seq DESC LIMIT :limit

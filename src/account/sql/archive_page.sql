-- The entries after `:after` and up to `:through`, oldest first. They end before the newest entry, and before that of
-- a hold that is still open, whose credits must find their way back.
SELECT {{entry_json}} AS row FROM ledger
WHERE account_id = :account AND seq > :after AND seq <= :through AND seq < (SELECT seq FROM {{entry_last}})
  AND seq < (SELECT coalesce(min(seq), 1e15) FROM holds INDEXED BY holds_open WHERE account_id = :account AND status = 'open')
ORDER BY seq

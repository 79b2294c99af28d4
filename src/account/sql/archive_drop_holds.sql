-- A hold goes with its entry.
DELETE FROM holds WHERE account_id = :account AND id IN (
  SELECT source ->> 'hold' FROM ledger
  WHERE account_id = :account AND seq > :after AND seq <= {{archive_last_seq}} AND kind = 'hold')

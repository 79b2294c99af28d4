-- Follows `FROM`, and finds the holds of those entries.
holds WHERE account_id = :account AND id IN (SELECT source ->> 'hold' FROM {{ledger_page}} AND kind = 'hold')

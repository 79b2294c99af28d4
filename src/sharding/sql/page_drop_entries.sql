-- Makes room for a newer copy.
DELETE FROM {{ledger_page}}

-- Reads a page of a ledger.
SELECT {{owned_row}} FROM {{ledger_page}}

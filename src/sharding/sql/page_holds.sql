-- Reads the holds of a page of a ledger.
SELECT {{owned_row}} FROM {{holds_of_page}}

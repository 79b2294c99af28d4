-- How many rows the statement before this has deleted.
SELECT json_quote(changes()) AS row

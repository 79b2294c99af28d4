-- Deletes a page of a table.
DELETE FROM <table> WHERE (<key>) IN (SELECT <key> FROM <table> LIMIT :limit)

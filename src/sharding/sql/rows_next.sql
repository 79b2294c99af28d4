-- Reads the page of a table that comes after the primary key in the JSON `:after`.
WITH last AS (SELECT :after AS cursor)
SELECT '[' || json_array(<key>) || ',' || <object> || ']' AS row FROM <table>
WHERE (<key>) > (SELECT <cursor> FROM last) ORDER BY <key> LIMIT :limit

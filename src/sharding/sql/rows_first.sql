-- Reads the first page of a table. Each row comes with its primary key.
SELECT '[' || json_array(<key>) || ',' || <object> || ']' AS row FROM <table> ORDER BY <key> LIMIT :limit

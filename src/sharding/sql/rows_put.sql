-- Stores the rows in the JSON `:rows`. A column that they lack, because they are from an earlier release, gets its default.
INSERT OR REPLACE INTO <table> (<columns>) SELECT <values> FROM json_each(:rows)

-- Lists the stored columns of a table, each with its place in the primary key or 0.
SELECT json_array(name, pk) AS row FROM pragma_table_info(:table)

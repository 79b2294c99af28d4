-- Lists the stored columns of these tables, each with its place in the primary key or 0.
SELECT json_array(listed.value, info.name, info.pk) AS row
FROM json_each(:tables) AS listed CROSS JOIN pragma_table_info(listed.value) AS info

-- A row as JSON, with its account. `tables.rs` fills in the words in angle brackets, here and in the other statements.
'[' || json_quote(<owner>) || ',' || <object> || ']' AS row

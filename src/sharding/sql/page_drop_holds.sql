-- Makes room for a newer copy.
DELETE FROM {{holds_of_page}}

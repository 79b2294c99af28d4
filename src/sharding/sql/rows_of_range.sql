-- Reads a page of what the accounts after `:after` and up to `:through` have. They are moving, so nothing changes.
SELECT {{owned_row}} FROM <source> WHERE <owner> > :after AND <owner> <= :through AND <filter>
ORDER BY <owner>, <key> LIMIT :limit OFFSET :offset

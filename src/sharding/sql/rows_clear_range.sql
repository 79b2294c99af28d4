-- Deletes a page of what the accounts after `:after` and up to `:through` have left behind.
DELETE FROM <table> WHERE (<key>) IN (
  SELECT <key> FROM <table> WHERE <owner> > :after AND <owner> <= :through LIMIT :limit)

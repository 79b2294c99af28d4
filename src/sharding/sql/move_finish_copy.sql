-- From now on the accounts up to `:through` live in shards.
UPDATE layout SET
  round = iif(moved_through = :after AND moving_through = :through, 0, -1), moved_through = :through, compared = NULL,
  accounts_moved = accounts_moved + (SELECT count(*) FROM accounts WHERE id > :after AND id <= :through)
WHERE id = 1

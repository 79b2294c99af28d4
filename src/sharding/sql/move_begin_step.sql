-- From now on the accounts up to `:through` are refused, until their shards have them. A step that has begun comes first.
UPDATE layout SET moving_through = :through, round = iif(cleared_through = :after AND moving_through = :after, 0, -1) WHERE id = 1

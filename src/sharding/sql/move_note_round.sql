-- Notes how many pages of each table have been copied. It breaks guard_move if another request has finished the copy.
UPDATE layout SET round = iif(moved_through = :after AND moving_through = :through, max(round, :round), -1) WHERE id = 1

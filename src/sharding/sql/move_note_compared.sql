-- Notes how far the long ledgers have been compared, unless another request has finished the copy.
UPDATE layout SET compared = :compared WHERE id = 1 AND moved_through < :through AND moving_through = :through

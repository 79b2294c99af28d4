-- A subscription that is known is never forgotten. A patch would remove it if it had a null, so `:fact` has none.
UPDATE benefits SET fact = json_patch(fact, :fact) WHERE key = :key AND +account_id = :account AND fact <> json_patch(fact, :fact)

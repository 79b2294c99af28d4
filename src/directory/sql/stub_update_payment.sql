-- A charge that is known is never forgotten.
UPDATE payments SET charge = coalesce(:charge, charge), fact = :fact
WHERE key = :key AND +account_id = :account AND (charge, fact) IS NOT (coalesce(:charge, charge), :fact)

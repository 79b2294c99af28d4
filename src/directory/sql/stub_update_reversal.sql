-- A reversal has no account of its own, so it needs no claim.
INSERT INTO reversals (key, payment, fact)
SELECT :key, key, :fact FROM payments WHERE key = :payment AND +account_id = :account
ON CONFLICT DO UPDATE SET fact = :fact WHERE fact <> :fact

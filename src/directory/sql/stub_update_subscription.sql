-- It makes no stub, because the subscription may have left the account since. The same goes for the other updates.
UPDATE subscriptions SET revision = :revision, live = :live, horizon = :horizon, fact = :fact
WHERE key = :key AND +account_id = :account AND revision <= :revision
  AND (revision = 0 OR (live, horizon, fact) IS NOT (:live, :horizon, :fact))

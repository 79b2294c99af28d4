-- Deletes the entries that have just been archived, if they are of the kinds that use and time keep making.
-- The others stay, so that a grant can always be listed and revoked, and its idempotency key never grants twice.
DELETE FROM ledger
WHERE account_id = :account AND seq > :after AND seq <= {{archive_last_seq}}
  AND kind IN ('spend', 'spend_refund', 'hold', 'hold_return', 'expiry', 'allowance') AND source ->> 'type' <> 'import'

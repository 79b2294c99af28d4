-- Begins an export, or takes over from another. It breaks guard_export while something is on its way between accounts,
-- because that would be in no shard's file.
UPDATE layout SET export = :export, exporting_until = iif(
  EXISTS (SELECT 1 FROM handovers) OR EXISTS (SELECT 1 FROM intents WHERE to_account > ''), -1, :until)
WHERE id = 1

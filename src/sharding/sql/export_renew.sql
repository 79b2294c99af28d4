-- It breaks guard_export if the export has lapsed, since something may then have moved between accounts.
UPDATE layout SET exporting_until = iif(export = :export AND exporting_until > :now, :until, -1) WHERE id = 1

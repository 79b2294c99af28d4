-- Subscriptions may move again.
UPDATE layout SET exporting_until = 0 WHERE id = 1 AND export = :export

-- What the alerts need to know of a shard.
SELECT json_object(
  'failing_notifications', {{failing_notifications}}, 'arrived_through', arrived_through,
  'is_being_restored', json(iif(paused_by = 'restore', 'true', 'false'))
) AS row
FROM shard_state WHERE id = 1

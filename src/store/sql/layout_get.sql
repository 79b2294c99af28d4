-- How far the accounts have been moved.
SELECT json_object(
  'moved_through', moved_through, 'moving_through', moving_through, 'cleared_through', cleared_through, 'round', round,
  'compared', json(compared), 'accounts_moved', accounts_moved
) AS row
FROM layout WHERE id = 1

-- An event as a search shows it.
json_object(
  'kind', 'event', 'provider', provider, 'id', id, 'account_id', account_id,
  'email', (SELECT email FROM event_emails WHERE event_emails.seq = events.seq),
  'status', status, 'event_type', type, 'at', occurred_at
)

-- The uncounted events that have become final are in the totals now. One that has a new `seq` is met again there.
DELETE FROM uncounted_events
WHERE seq IN ({{events_to_look_at_again}})
  AND NOT EXISTS (SELECT 1 FROM events WHERE events.seq = uncounted_events.seq AND NOT {{event_is_final}})

-- Only a replay can change the event's status. An attempt that is under way can still apply an ignored event, and no
-- invocation lasts an hour.
(status = 'done' OR status = 'ignored' AND NOT EXISTS (
  SELECT 1 FROM json_each(attempt_log) WHERE value ->> 'ended_at' IS NULL AND value ->> 'started_at' > :now - 3600))

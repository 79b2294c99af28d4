-- Stores the payload of an event that has come again. The purge walks the events once, in the order of `seq`, so an
-- event whose payload it has erased moves to the end, where the purge will meet it again.
seq = iif(payload IS NULL, (SELECT max(seq) + 1 FROM events), seq),
received_at = iif(payload IS NULL, :now, received_at),
payload = :payload

-- How many handovers have left or reached a shard.
SELECT json_quote(coalesce((SELECT count FROM shard_handovers WHERE shard = :shard), 0)) AS row

-- Every shard is being restored, so they will agree with each other whatever has been handed over since.
DELETE FROM shard_handovers

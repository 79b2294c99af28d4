-- No handover was under way at the export, so each shard gets back what has left it since.
DELETE FROM handovers

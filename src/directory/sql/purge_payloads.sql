-- Erases the payloads of one page of old events.
UPDATE events SET payload = NULL WHERE seq IN (SELECT seq FROM {{purge_page}})

-- Erases the addresses of one page of old events.
DELETE FROM event_emails WHERE seq IN (SELECT seq FROM {{purge_page}})

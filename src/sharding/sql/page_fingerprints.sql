-- Sums up each page of `:size` entries, with their holds. Whatever can change in them changes in one direction only,
-- so a copy with the same sums is up to date.
SELECT json_array(entry.seq / CAST(:size AS INTEGER), printf('%d %d %d %d %d %d %d %d %d %d',
  count(*), sum(entry.seq), sum(returned), count(credits), count(coalesce(reason, metadata, entry.spenders)),
  count(holds.id), sum(status = 'open'), sum(status = 'expired'), sum(in_totals), count(holds.spenders))) AS row
FROM (SELECT * FROM {{ledger_page}}) AS entry
LEFT JOIN holds ON entry.kind = 'hold' AND holds.account_id = :account AND holds.id = entry.source ->> 'hold'
GROUP BY entry.seq / CAST(:size AS INTEGER)

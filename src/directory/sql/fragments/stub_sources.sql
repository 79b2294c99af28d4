-- A table `sources` of the records of one kind that a shard has: those of the parcel `:parcel` that it has just
-- received for the account `:to`, or the rows in the JSON `:rows`.
sources AS (
  SELECT key, account_id, record, coalesce(record ->> 'fact', record) AS fact FROM (
    SELECT key, account_id, record FROM handovers WHERE account_id = :to AND parcel = :parcel AND kind = :kind
    UNION ALL
    SELECT value ->> 'key', value ->> 'account_id', value FROM json_each(:rows)))

-- The rows of the subject's oldest parcel, in their order.
SELECT json_object('parcel', parcel, 'kind', kind, 'key', key, 'record', record) AS row FROM handovers
WHERE account_id = :to AND subject = :subject
  AND parcel = (SELECT parcel FROM handovers WHERE account_id = :to AND subject = :subject ORDER BY id LIMIT 1)
ORDER BY id

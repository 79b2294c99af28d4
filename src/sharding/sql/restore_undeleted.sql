-- Lists those of these accounts that the shard does not have as deleted, each with its version.
SELECT json_array(listed.value, coalesce(version, 0)) AS row
FROM json_each(:accounts) AS listed LEFT JOIN accounts ON accounts.id = listed.value WHERE deleted_at IS NULL

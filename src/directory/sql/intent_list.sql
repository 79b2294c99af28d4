-- Lists the unfinished intents. Each lasts for a few round trips unless its request has died, so there are few.
SELECT json_object('account', account_id, 'id', id, 'kind', kind, 'to', to_account, 'subject', subject) AS row
FROM intents WHERE account_id > ''

-- Gives the id in each key once, with the account that has the subscription, if any has.
SELECT DISTINCT json_array(
  substr(listed.value, instr(listed.value, ':') + 1),
  (SELECT account_id FROM subscription_routes WHERE key = listed.value AND is_stored)
) AS row
FROM json_each(:keys) AS listed

-- All that a stub keeps of the JSON in a column `fact`.
json_object('stamp', fact -> 'stamp', 'subscription', fact ->> 'subscription')

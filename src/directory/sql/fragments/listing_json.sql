-- A row of `account_listings` as JSON.
json_object('id', account_id, 'plan', iif(plan = '', :free, plan), 'subscription', json(subscription), 'email', {{listing_email}})

-- Rolls the batch back if the account that is to receive a handover has been deleted.
UPDATE handovers SET kind = 'refused' WHERE account_id = :to AND {{receiver_is_deleted}}

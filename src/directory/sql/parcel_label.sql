-- Makes a parcel of the rows that have left an account which still lives in the directory.
UPDATE handovers SET parcel = :parcel WHERE account_id = :to AND subject = :subject AND parcel IS NULL

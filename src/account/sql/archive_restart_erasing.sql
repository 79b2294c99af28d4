-- Has the job go over all the files of a deleted account again, since one may have been put back from a copy.
UPDATE archive_progress SET files_erased = 0, is_erased = 0 WHERE account_id = :account

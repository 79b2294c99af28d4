-- Notes how many files of a deleted account have lost their texts, and whether that is all of them.
INSERT INTO archive_progress (account_id, files_erased, is_erased) VALUES (:account, :files, :is_all)
ON CONFLICT DO UPDATE SET files_erased = max(files_erased, :files), is_erased = max(is_erased, :is_all)

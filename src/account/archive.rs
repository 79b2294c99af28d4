//! How much of an account's ledger is in the archive, and deleting what is.

use billing::AccountId;
use billing::time::Time;
use serde::Deserialize;

use super::entries::Entry;
use super::{sql, totals};
use crate::ports::Statement;
use crate::store::{Batch, Query};

/// An entry's place says which file has it, so no list of files is kept. This must never change.
pub const ENTRIES_PER_FILE: i64 = 500;

#[derive(Debug, Deserialize)]
pub struct ArchiveState {
    /// The files have every entry up to this place.
    pub seq: i64,
    pub newest_at: Time,
    pub caught_up_at: Time,
    pub deleted_at: Option<Time>,
    pub files_erased: i64,
    pub is_erased: bool,
    /// When the next entry to archive was written, if there is one.
    pub next_at: Option<Time>,
    /// The same for the entry that will fill its file.
    pub file_full_at: Option<Time>,
}

pub fn state(account: &AccountId) -> Query<ArchiveState> {
    statement!(sql::ArchiveState { account, per_file: ENTRIES_PER_FILE }).into()
}

/// Lists the entries in that range of places, as far as they can be archived.
pub fn page(account: &AccountId, after: i64, through: i64) -> Query<Entry> {
    statement!(sql::ArchivePage { account, after, through }).into()
}

/// Deletes a range of entries that a file has. It is safe to repeat, and does nothing while the totals are far behind.
pub fn advance(batch: &mut Batch, account: &AccountId, after: i64, through: i64, caught_up_at: Time) {
    totals::add_page(batch, account);
    batch.add(statement!(sql::ArchiveAdvance { account, after, through, caught_up_at }));
    batch.add(statement!(sql::ArchiveDropHolds { account, after }));
    batch.add(statement!(sql::ArchiveDropEntries { account, after }));
    batch.add(statement!(sql::ArchiveDropDailyGrants { account }));
}

/// It reads all of the account's holds, so it is not for every file.
pub fn drop_empty_holds(account: &AccountId, before: Time) -> Statement {
    statement!(sql::ArchiveDropEmptyHolds { account, before })
}

pub fn note_erased(account: &AccountId, files: i64, is_all: bool) -> Statement {
    statement!(sql::ArchiveNoteErased { account, files, is_all })
}

pub fn restart_erasing(account: &AccountId) -> Statement {
    statement!(sql::ArchiveRestartErasing { account })
}

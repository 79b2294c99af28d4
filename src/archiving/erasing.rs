//! Erases what is personal from a deleted account's files. The amounts stay, as they do in the database.

use billing::AccountId;
use billing::time::{HOUR, Time};

use super::files::{File, first_seq};
use crate::App;
use crate::account::archive::{self, ArchiveState};
use crate::account::entries::Entry;
use crate::error::Result;

/// A job that read entries just before the deletion may still write them, but no invocation lives this long.
const LAST_WRITE: i64 = HOUR;

pub fn is_due(state: &ArchiveState, now: Time) -> bool {
    !state.is_erased && state.deleted_at.is_some_and(|at| at.plus(LAST_WRITE) <= now)
}

/// Gives whether the entry had anything to erase.
pub(super) fn erase_texts(entry: &mut Entry) -> bool {
    let (reason, metadata, spenders) =
        (entry.reason.take(), entry.metadata.take(), std::mem::take(&mut entry.spenders));
    reason.is_some() || metadata.is_some() || !spenders.is_empty()
}

/// Gives whether the account has that file. One that is missing has no texts, and must not hold up those after it.
async fn erase_file(app: &App, account: &AccountId, number: i64, archived: i64) -> Result<bool> {
    let mut file = File::read(app, account, number, 0).await?;
    let exists = !file.entries.is_empty() || first_seq(number) <= archived;
    if file.entries.iter_mut().map(erase_texts).filter(|had_texts| *had_texts).count() > 0 {
        file.write(app).await?;
    }
    Ok(exists)
}

/// Erases the next file for good, and gives the account's new state.
pub async fn erase_next(app: &App, account: &AccountId, state: ArchiveState) -> Result<ArchiveState> {
    // The files can be ahead of the database, so only one that is not there shows where they end.
    let is_erased = !erase_file(app, account, state.files_erased, state.seq).await?;
    let files_erased = state.files_erased + i64::from(!is_erased);
    app.store.write(archive::note_erased(account, files_erased, is_erased)).await?;
    Ok(ArchiveState { files_erased, is_erased, ..state })
}

/// Erases as many files as the request that deletes the account has calls for. The job goes over all of them later.
pub async fn begin(app: &App, account: &AccountId) -> Result<()> {
    if app.archive.is_none() {
        return Ok(());
    }
    app.store.write(archive::restart_erasing(account)).await?;
    let mut number = 0;
    while app.has_room(4) && erase_file(app, account, number, 0).await? {
        number += 1;
    }
    Ok(())
}

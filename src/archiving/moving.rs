//! Moves an account's old entries to its files.

use billing::AccountId;
use billing::time::{DAY, Time};

use super::files::{self, File};
use crate::App;
use crate::account::archive::{self, ArchiveState};
use crate::account::totals;
use crate::error::Result;
use crate::store::Batch;

/// Each write to the bucket costs money, so an account with little to move waits this long between two.
const PAUSE: i64 = 7 * DAY;

/// Whether to move entries now. Those that were written before `cutoff` are old enough.
pub fn is_due(state: &ArchiveState, cutoff: Time, now: Time) -> bool {
    let is_old = |at: Option<Time>| at.is_some_and(|at| at < cutoff);
    is_old(state.next_at) && (is_old(state.file_full_at) || state.caught_up_at.plus(PAUSE) <= now)
}

/// Moves what the next file has room for. Gives the account's new state, or `None` if it has nothing left to move.
pub async fn move_next(app: &App, account: &AccountId, after: i64, cutoff: Time) -> Result<Option<ArchiveState>> {
    let (number, mut batch) = (files::number_of(after + 1), Batch::default());
    let end_of_file = files::first_seq(number + 1) - 1;
    let is_in_totals = totals::add_page(&mut batch, account);
    let (page, state) = (batch.ask(archive::page(account, after, end_of_file)), batch.ask(archive::state(account)));
    let rows = app.store.run(batch).await?;
    let state = rows.one(&state)?;
    if state.seq != after || !rows.one(&is_in_totals)? {
        return Ok(Some(state));
    }
    let mut old = rows.all(&page)?;
    old.truncate(old.iter().take_while(|entry| entry.created_at < cutoff).count());
    let Some(through) = old.last().map(|entry| entry.id.seq) else { return Ok(None) };

    let mut file = File::read(app, account, number, after).await?;
    // The file is ahead of the database after a crash or a restore, or if a faster job has run. Its later entries stay.
    for entry in old {
        match file.entries.iter_mut().find(|filed| filed.id.seq == entry.id.seq) {
            Some(filed) => *filed = entry,
            None => file.entries.push(entry),
        }
    }
    file.write(app).await?;

    let (mut batch, has_caught_up) = (Batch::default(), through < end_of_file);
    archive::advance(&mut batch, account, after, through, if has_caught_up { app.now() } else { state.caught_up_at });
    batch.extend(has_caught_up.then(|| archive::drop_empty_holds(account, cutoff)));
    let state = batch.ask(archive::state(account));
    Ok(Some(app.store.run(batch).await?.one(&state)?))
}

//! Goes on with a page of the ledger in the archive.

use billing::AccountId;
use billing::time::HOUR;

use super::erasing::erase_texts;
use super::files::{self, File};
use crate::App;
use crate::account::archive::ArchiveState;
use crate::account::entries::{Entry, Filter};
use crate::account::entry_ids::EntryId;
use crate::error::Result;

/// A filter may match nothing for years of files, and one request must not read them all.
const MOST_FILES: usize = 10;
/// Entries are in the order of their times, apart from the differences between the clocks of Cloudflare's machines.
const CLOCK_SKEW: i64 = HOUR;

pub struct LedgerPage {
    /// Newest first.
    pub entries: Vec<Entry>,
    /// Where to go on from, if the page was ended before it was full or the ledger was.
    pub stopped_at: Option<EntryId>,
}

/// Adds archived entries to those that the database has listed, until there are `limit` in all.
pub async fn fill_page(
    app: &App,
    account: &AccountId,
    state: &ArchiveState,
    filter: &Filter,
    mut entries: Vec<Entry>,
    limit: usize,
) -> Result<LedgerPage> {
    let mut seq = filter.before.map_or(state.seq, |before| state.seq.min(before - 1));
    let (mut newest_at, mut files_read) = (state.newest_at, 0);
    while seq > 0 && entries.len() < limit && filter.since <= Some(newest_at.plus(CLOCK_SKEW)) {
        if files_read == MOST_FILES {
            return Ok(LedgerPage { entries, stopped_at: Some(EntryId { seq: seq + 1, tag: None }) });
        }
        let number = files::number_of(seq);
        let filed = File::read(app, account, number, state.seq).await?.entries;
        newest_at = filed.first().map_or(newest_at, |oldest| oldest.created_at);
        let wanted = filed.into_iter().rev().filter(|entry| entry.id.seq <= seq && filter.matches(entry));
        for mut entry in wanted.take(limit - entries.len()) {
            // The job may not have reached this file yet.
            if state.deleted_at.is_some() {
                erase_texts(&mut entry);
            }
            entries.push(entry);
        }
        (seq, files_read) = (files::first_seq(number) - 1, files_read + 1);
    }
    Ok(LedgerPage { entries, stopped_at: None })
}

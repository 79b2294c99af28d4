//! Copies ledgers to shards, a page of entries at a time and each with its holds.
//!
//! A long ledger is copied early, while its account is still in use. Once the account is refused, only the pages that
//! have changed since are copied again.

use std::collections::BTreeMap;

use billing::AccountId;
use serde::Deserialize;

use super::sql;
use super::tables::{OwnedRow, Tables};
use crate::App;
use crate::app::agenda::STEP_CALLS;
use crate::error::{Error, Result, unless_lost};
use crate::ports::{OutOfCalls, Place, Statement};
use crate::store::Batch;
use crate::store::bind::Json;
use crate::store::layout::shard_of;

pub const PAGE: i64 = 1000;
/// D1 answers nobody else while it sums them up, so this is a fraction of a second's work.
const PAGES_COMPARED_AT_ONCE: i64 = 100;
const PAGES_COPIED_AT_ONCE: usize = 5;

#[derive(Deserialize)]
pub struct LedgerSize {
    pub account: AccountId,
    pub newest_seq: i64,
}

impl LedgerSize {
    /// A ledger that has been long stays so, which lets the last copy tell that there may have been an early one.
    pub fn is_long(&self) -> bool {
        self.newest_seq > 2 * PAGE
    }
}

/// The copy of the accounts up to an id.
pub struct RangeCopy<'a> {
    pub app: &'a App,
    pub tables: &'a Tables,
    pub through: &'a str,
    /// The accounts are still in use.
    pub is_early: bool,
}

impl RangeCopy<'_> {
    pub fn shard_of(&self, account: &str) -> Place {
        Place::Shard(shard_of(account, self.app.settings.shard_count))
    }

    /// A batch that the shard refuses if a later copy has overtaken this one.
    pub fn guarded(&self, shard: Place) -> Batch {
        let mut batch = Batch::default();
        batch.add(statement!(sql::MoveGuardCopy { through: self.through, is_early: self.is_early }).at(shard));
        batch
    }

    /// Runs each shard's statements. A shard that refuses them has something newer.
    pub async fn write(&self, by_shard: BTreeMap<Place, Vec<Statement>>) -> Result<()> {
        let batch = |(shard, statements)| {
            let mut batch = self.guarded(shard);
            batch.extend(statements);
            batch
        };
        for result in self.app.store.run_all(by_shard.into_iter().map(batch).collect()).await? {
            unless_lost(result)?;
        }
        Ok(())
    }

    /// A step ends between two writes when the invocation has no calls left, and the next request goes on with it.
    fn check_room(&self) -> Result<()> {
        if self.app.has_room(STEP_CALLS) { Ok(()) } else { Err(Error::OutOfCalls(OutOfCalls)) }
    }

    pub async fn short_ledgers(&self, ledgers: &[LedgerSize]) -> Result<()> {
        let short = ledgers.iter().filter(|ledger| !ledger.is_long() && ledger.newest_seq > 0);
        let pages = short.flat_map(|ledger| (0..=ledger.newest_seq / PAGE).map(|page| (&ledger.account, page)));
        self.pages(&pages.collect::<Vec<_>>()).await
    }

    /// An early copy goes on where the shard's ends, by two stretches. Gives whether that has reached the newest entry.
    pub async fn early(&self, account: &AccountId) -> Result<bool> {
        let last = statement!(sql::PageLastEntry { account }).at(self.shard_of(account.as_str()));
        let copied: i64 = self.app.store.one(last.into()).await?;
        // A stretch that ends at a gap may have copied nothing, and the next request would begin at the same place.
        match self.stretch(account, copied / PAGE).await? {
            Some(page) => Ok(self.stretch(account, page).await?.is_none()),
            None => Ok(true),
        }
    }

    /// The last copy compares every page. It goes on from `compared`, which it keeps up to date for the next request.
    pub async fn last(&self, account: &AccountId, compared: Option<&(AccountId, i64)>) -> Result<()> {
        let mut next = match compared {
            Some((reached, _)) if reached > account => None,
            Some((reached, page)) if reached == account => Some(*page),
            _ => Some(0),
        };
        while let Some(page) = next {
            let note = statement!(sql::MoveNoteCompared { through: self.through, compared: Json(&(account, page)) });
            self.app.store.write(note).await?;
            next = self.stretch(account, page).await?;
        }
        Ok(())
    }

    /// Compares some pages with their copies, and copies those that differ. Gives the next page that has an entry.
    async fn stretch(&self, account: &AccountId, first_page: i64) -> Result<Option<i64>> {
        self.check_room()?;
        let (shard, first, end) =
            (self.shard_of(account.as_str()), first_page * PAGE, (first_page + PAGES_COMPARED_AT_ONCE) * PAGE);
        let mut batch = self.guarded(shard);
        let [(copies, next_copy), (originals, next_original)] = [shard, Place::Directory].map(|place| {
            let sums = statement!(sql::PageFingerprints { account, first, end, size: PAGE }).at(place);
            let next = statement!(sql::PageNextEntry { account, end }).at(place);
            (batch.ask::<(i64, String)>(sums.into()), batch.ask::<Option<i64>>(next.into()))
        });
        let Some(rows) = unless_lost(self.app.store.run(batch).await)? else { return Ok(None) };
        let (copies, originals) = (rows.all(&copies)?, rows.all(&originals)?);
        // A page that the archive has emptied is only among the copies.
        let emptied = copies.iter().filter(|(page, _)| originals.iter().all(|(other, _)| other != page));
        let stale = originals.iter().filter(|page| !copies.contains(page)).chain(emptied);
        for pages in stale.map(|(page, _)| (account, *page)).collect::<Vec<_>>().chunks(PAGES_COPIED_AT_ONCE) {
            self.check_room()?;
            self.pages(pages).await?;
        }
        Ok([rows.one(&next_copy)?, rows.one(&next_original)?].into_iter().flatten().min().map(|seq| seq / PAGE))
    }

    async fn pages(&self, pages: &[(&AccountId, i64)]) -> Result<()> {
        let (ledger, holds, mut reads) = (self.tables.named("ledger")?, self.tables.named("holds")?, Batch::default());
        let (mut slots, mut by_shard) = (vec![], BTreeMap::<_, Vec<_>>::new());
        for (account, page) in pages {
            let (shard, first, end) = (self.shard_of(account.as_str()), page * PAGE, (page + 1) * PAGE);
            let drops = [
                statement!(sql::PageDropHolds { account, first, end }),
                statement!(sql::PageDropEntries { account, first, end }),
            ];
            by_shard.entry(shard).or_default().extend(drops.map(|statement| statement.at(shard)));
            slots.push((
                shard,
                ledger,
                reads.ask(ledger.fill(statement!(sql::PageEntries { account, first, end })).into()),
            ));
            slots.push((
                shard,
                holds,
                reads.ask(holds.fill(statement!(sql::PageHolds { account, first, end })).into()),
            ));
        }
        let rows = self.app.store.run(reads).await?;
        for (shard, table, slot) in slots {
            let page: Vec<OwnedRow> = rows.all(&slot)?;
            by_shard
                .entry(shard)
                .or_default()
                .extend(table.put(shard, &page.iter().map(|(_, row)| &**row).collect::<Vec<_>>()));
        }
        self.write(by_shard).await
    }
}

//! Puts an export back into a shard, and has the directory's stubs agree with it. Every step is safe to repeat.

use billing::AccountId;
use billing::time::Time;
use serde::Deserialize;
use serde_json::value::RawValue;

use super::exporting::{handover_count, require_complete_move, resume};
use super::sql;
use super::tables::{Table, Tables, as_arrays};
use crate::App;
use crate::directory::{erasure, stats, stubs};
use crate::error::{Error, Result, unless_lost};
use crate::ports::{Place, Statement};
use crate::store::Batch;
use crate::store::layout::shard_of;
use crate::account::accounts;
use crate::app::agenda::STEP_CALLS;
use crate::store::bind::Json;

const RESTORE: &str = "restore";
/// A shard that is half restored must never answer, however long the rest takes.
const FOR_GOOD: i64 = 1 << 52;
const ROWS_CLEARED_AT_ONCE: i64 = 5000;
const DELETED_AT_ONCE: i64 = 5000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Step {
    /// Refuses what cannot be restored, and changes nothing.
    Check,
    /// Pauses the shard, and deletes some of what it has.
    Clear,
    /// Stores rows in the paused shard, and their stubs in the directory.
    Write,
    /// Ends the pause.
    Open,
    /// Stores only the stubs, for a directory that has been restored by itself.
    Index,
}

/// What a restore reads of a row itself.
#[derive(Deserialize)]
struct Head {
    account_id: Option<AccountId>,
}

#[derive(Deserialize)]
struct AccountHead {
    id: AccountId,
    deleted_at: Option<Time>,
}

pub struct Request<'a> {
    pub step: Step,
    pub shard: u16,
    /// The export's count for the shard.
    pub handovers: Option<i64>,
    pub table: Option<&'a str>,
    pub rows: &'a [&'a RawValue],
}

/// Gives `false` if the same step must be taken again.
pub async fn take_step(app: &App, &Request { step, shard, handovers, table, rows }: &Request<'_>) -> Result<bool> {
    require_complete_move(app).await?;
    let count = app.settings.shard_count;
    if shard >= count {
        return Err(Error::Invalid(format!("`shard` must be below SHARD_COUNT, which is {count}")));
    }
    if let Some(exported) = handovers {
        check_handovers(app, shard, exported).await?;
    }
    match (step, table, handovers) {
        (Step::Clear, ..) => clear(app, shard).await,
        (Step::Open, _, Some(handovers)) => open(app, shard, handovers).await,
        (Step::Open, _, None) => Err(Error::Invalid("`handovers` is needed to open a shard".into())),
        (Step::Check, None, _) => Ok(true),
        (_, table, _) => take_rows(app, step, shard, table.unwrap_or_default(), rows).await,
    }
}

/// What has been handed over since the export would be on two accounts, or on none.
async fn check_handovers(app: &App, shard: u16, exported: i64) -> Result<()> {
    if app.store.one(handover_count(shard)).await? > exported {
        return Err(Error::Invalid(format!(
            "a link or a merge has moved something to or from shard {shard} since the export; restore every shard"
        )));
    }
    Ok(())
}

async fn take_rows(app: &App, step: Step, shard: u16, table: &str, rows: &[&RawValue]) -> Result<bool> {
    let tables = Tables::read(app).await?;
    let table = tables.named(table)?;
    let deleted = check_accounts(app, table, shard, rows)?;
    if step == Step::Check {
        return Ok(true);
    }
    let mut batch = Batch::despite_pause();
    if step == Step::Write {
        batch.add(pause(app, shard, true));
        batch.extend(table.put(Place::Shard(shard), rows));
    }
    batch.extend(as_arrays(rows).iter().filter_map(|rows| stubs::put_rows(table.name, rows)));
    for (account, at) in deleted {
        stubs::mark_deleted(&mut batch, &account, at);
        erasure::erase(&mut batch, &account, app.now());
    }
    match app.store.run(batch).await.map_err(Error::from) {
        Err(error) if error.is_internal() => Err(Error::Invalid(format!("`rows` do not fit the table: {error}"))),
        Err(Error::Store(error)) => {
            unless_lost(Err(error))?.ok_or_else(|| Error::Invalid("the shard must be cleared first".into()))
        }
        result => result.map(|_| true),
    }
}

fn pause(app: &App, shard: u16, is_renewal: bool) -> Statement {
    statement!(sql::ShardPause { by: RESTORE, is_renewal, now: app.now(), until: FOR_GOOD }).at(Place::Shard(shard))
}

async fn clear(app: &App, shard: u16) -> Result<bool> {
    let (place, mut batch, mut counts) = (Place::Shard(shard), Batch::despite_pause(), vec![]);
    batch.add(pause(app, shard, false));
    for table in &Tables::read(app).await?.0 {
        batch.add(table.fill(statement!(sql::RowsClear { limit: ROWS_CLEARED_AT_ONCE })).at(place));
        counts.push(batch.ask::<i64>(statement!(sql::RowsChanged {}).at(place).into()));
    }
    let rows = app.store.run(batch).await?;
    let is_empty = counts.iter().all(|count| rows.one(count).is_ok_and(|count| count < ROWS_CLEARED_AT_ONCE));
    if is_empty && are_all_being_restored(app).await? {
        let mut batch = Batch::default();
        batch.extend([statement!(sql::RestoreDropParcels {}), statement!(sql::RestoreResetHandoverCounts {})]);
        app.store.run(batch).await?;
    }
    Ok(is_empty)
}

async fn are_all_being_restored(app: &App) -> Result<bool> {
    let shards = app.store.poll_shards(stats::shard()).await?;
    Ok(shards.iter().all(|answer| answer.as_ref().is_ok_and(|(health, _)| health.is_being_restored)))
}

/// An account that has been deleted since the export is deleted again first.
async fn open(app: &App, shard: u16, handovers: i64) -> Result<bool> {
    let (place, mut after) = (Place::Shard(shard), String::new());
    loop {
        let mut deleted: Vec<AccountId> =
            app.store.all(statement!(sql::RestoreDeletedAccounts { after, limit: DELETED_AT_ONCE }).into()).await?;
        let Some(last) = deleted.last() else { break };
        after = last.to_string();
        deleted.retain(|account| shard_of(account.as_str(), app.settings.shard_count) == shard);
        let mut batch = Batch::despite_pause();
        let undeleted = batch.ask::<(AccountId, i64)>(statement!(sql::RestoreUndeleted { accounts: Json(&deleted) }).at(place).into());
        for (account, version) in app.store.run(batch).await?.all(&undeleted)? {
            if !app.has_room(STEP_CALLS) {
                return Ok(false);
            }
            let mut batch = Batch::despite_pause();
            batch.add(statement!(sql::RestoreEndCheckouts { account }).at(place));
            batch.add(statement!(sql::RestoreEndCharges { account }).at(place));
            accounts::erase(&mut batch, &account, version, app.now());
            app.store.run(batch).await?;
        }
    }
    app.store.write(statement!(sql::RestoreSetHandoverCount { shard: i64::from(shard), count: handovers })).await?;
    resume(app, shard, RESTORE).await.map(|()| true)
}

/// Refuses a row of another shard's account, which nothing would ever read. Gives the accounts that are deleted.
fn check_accounts(app: &App, table: &Table, shard: u16, rows: &[&RawValue]) -> Result<Vec<(AccountId, Time)>> {
    let unreadable = |error| Error::Invalid(format!("`rows` has one that cannot be read: {error}"));
    let mut deleted = vec![];
    for row in rows {
        let account = if table.name == "accounts" {
            let AccountHead { id, deleted_at } = serde_json::from_str(row.get()).map_err(unreadable)?;
            deleted.extend(deleted_at.map(|at| (id.clone(), at)));
            Some(id)
        } else {
            serde_json::from_str::<Head>(row.get()).map_err(unreadable)?.account_id
        };
        let is_elsewhere = |id: &str| !id.is_empty() && shard_of(id, app.settings.shard_count) != shard;
        if let Some(account) = account.filter(|account| is_elsewhere(account.as_str())) {
            return Err(Error::Invalid(format!(
                "account {account} does not live in shard {shard}; is SHARD_COUNT the export's?"
            )));
        }
    }
    Ok(deleted)
}

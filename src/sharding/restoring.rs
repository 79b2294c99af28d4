//! Puts an export back into a shard, and has the directory's stubs agree with it. Every step is safe to repeat.

use billing::AccountId;
use billing::time::Time;
use serde_json::Value;
use serde_json::value::RawValue;

use super::exporting::{handover_count, require_complete_move, resume};
use super::sql;
use super::tables::{ROWS_CLEARED_AT_ONCE, Table, Tables, as_arrays, clear_some};
use crate::App;
use crate::account::accounts;
use crate::app::agenda::STEP_CALLS;
use crate::directory::{erasure, stats, stubs};
use crate::error::{Error, Result, unless_lost};
use crate::ports::{Place, Statement};
use crate::store::Batch;
use crate::store::bind::Json;
use crate::store::layout::shard_of;

const RESTORE: &str = "restore";
/// A shard that is half restored must never answer, however long the rest takes.
const FOR_GOOD: i64 = 1 << 52;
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
        check_handovers(app, step, shard, exported).await?;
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
async fn check_handovers(app: &App, step: Step, shard: u16, exported: i64) -> Result<()> {
    let count = app.store.one(handover_count(shard)).await?;
    // Clearing every shard has reset the counts. Before that, a lower one means that an earlier export has been restored.
    if count > exported || (count < exported && step != Step::Open) {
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
    let (tables, mut batch) = (Tables::read(app).await?, Batch::despite_pause());
    batch.add(pause(app, shard, false));
    let deletions = tables.0.iter().map(|table| table.fill(statement!(sql::RowsClear { limit: ROWS_CLEARED_AT_ONCE })));
    let is_empty = clear_some(app, Place::Shard(shard), batch, deletions.collect()).await?;
    if is_empty && are_all_being_restored(app).await? {
        let mut batch = Batch::default();
        batch.extend([statement!(sql::RestoreDropParcels {}), statement!(sql::RestoreResetHandoverCounts {})]);
        app.store.run(batch).await?;
    }
    Ok(is_empty)
}

/// A shard that does not answer is an error only if the answer depends on it.
async fn are_all_being_restored(app: &App) -> Result<bool> {
    let shards = app.store.poll_shards(stats::shard()).await?;
    if shards.iter().flatten().any(|(health, _)| !health.is_being_restored) {
        return Ok(false);
    }
    shards.into_iter().try_fold(true, |all, answer| Ok(answer.map(|_| all)?))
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
        let undeleted = batch
            .ask::<(AccountId, i64)>(statement!(sql::RestoreUndeleted { accounts: Json(&deleted) }).at(place).into());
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

/// Refuses a row that would be stored only in part, or that nothing would ever read. Gives the accounts that are deleted.
fn check_accounts(app: &App, table: &Table, shard: u16, rows: &[&RawValue]) -> Result<Vec<(AccountId, Time)>> {
    let mut deleted = vec![];
    for row in rows {
        let Ok(Value::Object(row)) = serde_json::from_str(row.get()) else {
            return Err(Error::Invalid("`rows` must be objects".into()));
        };
        if let Some(column) = row.keys().find(|column| !table.has_column(column)) {
            let table = table.name;
            return Err(Error::Invalid(format!(
                "`{table}` has no column `{column:.50}`; deploy the release that made the export"
            )));
        }
        let owner = row.get(if table.name == "accounts" { "id" } else { "account_id" });
        let Some(account) = owner.and_then(Value::as_str).and_then(AccountId::new) else { continue };
        if shard_of(account.as_str(), app.settings.shard_count) != shard {
            return Err(Error::Invalid(format!(
                "account {account} does not live in shard {shard}; is SHARD_COUNT the export's?"
            )));
        }
        deleted.extend(row.get("deleted_at").and_then(Value::as_i64).map(|at| (account, Time::from(at))));
    }
    Ok(deleted)
}

//! Puts an export back into a shard, and has the directory's stubs agree with it. Every step is safe to repeat.

use billing::AccountId;
use billing::time::Time;
use serde::Deserialize;
use serde_json::value::RawValue;

use super::exporting::{require_complete_move, resume};
use super::sql;
use super::tables::{Table, Tables, as_arrays};
use crate::App;
use crate::directory::{erasure, stubs};
use crate::error::{Error, Result, unless_lost};
use crate::ports::{Place, Statement};
use crate::store::Batch;
use crate::store::layout::shard_of;

const RESTORE: &str = "restore";
/// A shard that is half restored must never answer, however long the rest takes.
const FOR_GOOD: i64 = 1 << 52;
const ROWS_CLEARED_AT_ONCE: i64 = 5000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Step {
    /// Refuses rows that cannot be restored, and changes nothing.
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

/// Gives `false` if the same step must be taken again.
pub async fn take_step(app: &App, step: Step, shard: u16, table: Option<&str>, rows: &[&RawValue]) -> Result<bool> {
    require_complete_move(app).await?;
    if shard >= app.settings.shard_count {
        return Err(Error::Invalid(format!(
            "`shard` must be below SHARD_COUNT, which is {}",
            app.settings.shard_count
        )));
    }
    let tables = Tables::read(app).await?;
    match step {
        Step::Clear => return clear(app, &tables, shard).await,
        Step::Open => return resume(app, shard, RESTORE).await.map(|()| true),
        Step::Check | Step::Write | Step::Index => {}
    }
    let table = tables.named(table.unwrap_or_default())?;
    let deleted = check_accounts(app, table, shard, rows)?;
    if step == Step::Check {
        return check_holders(app, table, rows).await.map(|()| true);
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

async fn clear(app: &App, tables: &Tables, shard: u16) -> Result<bool> {
    let (place, mut batch, mut counts) = (Place::Shard(shard), Batch::despite_pause(), vec![]);
    batch.add(pause(app, shard, false));
    for table in &tables.0 {
        batch.add(table.fill(statement!(sql::RowsClear { limit: ROWS_CLEARED_AT_ONCE })).at(place));
        counts.push(batch.ask::<i64>(statement!(sql::RowsChanged {}).at(place).into()));
    }
    let rows = app.store.run(batch).await?;
    Ok(counts.iter().all(|count| rows.one(count).is_ok_and(|count| count < ROWS_CLEARED_AT_ONCE)))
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

/// An object that has moved since the export would be on two accounts, and would grant to both.
async fn check_holders(app: &App, table: &Table, rows: &[&RawValue]) -> Result<()> {
    for rows in as_arrays(rows).iter().filter(|_| table.has_stubs()) {
        if let Some(key) = app.store.first(stubs::moved_since(rows)).await? {
            return Err(Error::Invalid(format!(
                "{} has moved to another account since the export; restore D1 to the export's time, and then every shard",
                key.id()
            )));
        }
    }
    Ok(())
}

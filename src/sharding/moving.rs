//! Moves the accounts from the directory to their shards, while the app goes on using them.
//!
//! A step takes the next few accounts by id. It has the directory refuse them, copies their rows, lets the shards answer
//! for them, and clears the directory. It only ever goes forward, and each part is safe to repeat. So any request can
//! finish a step that another has begun, and one that is refused has a job do that.

use std::collections::BTreeMap;

use serde_json::value::RawValue;

use super::ledgers::{LedgerSize, PAGE, RangeCopy};
use super::sql;
use super::tables::{OwnedRow, ROWS_CLEARED_AT_ONCE, Role, Table, Tables, clear_some};
use crate::App;
use crate::app::agenda::{Job, STEP_CALLS};
use crate::error::{Error, Result, unless_lost};
use crate::ports::{Place, Statement};
use crate::store::Batch;
use crate::store::layout::{Layout, last_id};

/// A step's accounts are refused until it has copied them all, so it takes few.
const MOST_ACCOUNTS: i64 = 100;
const MOST_ENTRIES: i64 = 5000;
/// A request begins no step after this long, so that the admin sees progress.
const PATIENCE_MILLIS: i64 = 3000;
/// A shard's own grants get ids above this, and the directory's stay below it.
const FIRST_GRANT_ID_IN_A_SHARD: i64 = 1_000_000_000_000;

#[derive(Debug)]
pub struct Progress {
    pub is_complete: bool,
    pub accounts_moved: i64,
    pub accounts_left: i64,
}

pub async fn progress(app: &App) -> Result<Progress> {
    let layout = app.store.read_layout().await?;
    let accounts_left = app.store.one(statement!(sql::MoveCountLeft {}).into()).await?;
    Ok(Progress { is_complete: layout.is_complete(), accounts_moved: layout.accounts_moved, accounts_left })
}

/// Takes steps for a few seconds.
pub async fn go_on(app: &App) -> Result<Progress> {
    let (started, tables) = (app.host.now(), Tables::read(app).await?);
    while app.has_room(STEP_CALLS) {
        let layout = app.store.read_layout().await?;
        let has_waiting_accounts = layout.moved_through != layout.moving_through;
        if layout.is_complete() || (app.host.now() - started > PATIENCE_MILLIS && !has_waiting_accounts) {
            break;
        }
        match advance(app, &tables, &layout).await {
            Err(Error::OutOfCalls(_)) => break,
            // The accounts of a step that has begun must not wait for the admin to try again.
            result => result.inspect_err(|_| app.want(Job::Move, app.now()))?,
        }
    }
    app.want(Job::Move, app.now());
    progress(app).await
}

/// The job that finishes a step, and begins none.
pub async fn finish_step(app: &App) -> Result<()> {
    if !app.store.has_shards() {
        return Ok(());
    }
    let layout = app.store.read_layout().await?;
    if layout.is_in_a_step() {
        match advance(app, &Tables::read(app).await?, &layout).await {
            Ok(()) | Err(Error::OutOfCalls(_)) => app.want(Job::Move, app.now()),
            Err(error) => return Err(error),
        }
    }
    Ok(())
}

async fn advance(app: &App, tables: &Tables, layout: &Layout) -> Result<()> {
    if !layout.is_in_a_step() {
        begin_step(app, tables, &layout.moved_through).await
    } else if layout.moved_through == layout.moving_through {
        clear(app, tables, layout).await
    } else {
        copy(&RangeCopy { app, tables, through: &layout.moving_through, is_early: false }, layout).await
    }
}

async fn begin_step(app: &App, tables: &Tables, after: &str) -> Result<()> {
    let copy = RangeCopy { app, tables, through: &last_id(), is_early: true };
    if after.is_empty() {
        app.store.write(statement!(sql::MoveIndexGrants {})).await?;
        let reserve =
            |shard| (shard, vec![statement!(sql::MoveReserveIds { id: FIRST_GRANT_ID_IN_A_SHARD }).at(shard)]);
        copy.write(app.store.places().skip(1).map(reserve).collect()).await?;
    }
    let next = accounts(app, after, &last_id(), MOST_ACCOUNTS).await?;
    let mut entries = 0;
    // The first account goes whatever its size, and a long ledger goes alone.
    let fitting = next.iter().take_while(|ledger| {
        entries += ledger.newest_seq;
        entries <= MOST_ENTRIES && !ledger.is_long()
    });
    let count = fitting.count();
    let last = next.get(count.saturating_sub(1));
    // The last step also takes every id to come, or new accounts could keep the move from ever ending.
    let is_last_step = count == next.len() && i64::try_from(count) != Ok(MOST_ACCOUNTS);
    let through = last.filter(|_| !is_last_step).map_or_else(last_id, |ledger| ledger.account.to_string());
    if let Some(ledger) = last.filter(|ledger| ledger.is_long())
        && !(RangeCopy { through: &through, ..copy }).early(&ledger.account).await?
    {
        return Ok(());
    }
    // No account is made to wait for a shard that is down already.
    let mut needed = BTreeMap::new();
    needed.extend(next.iter().take(count.max(1)).map(|ledger| (copy.shard_of(ledger.account.as_str()), vec![])));
    copy.write(needed).await?;
    unless_lost(app.store.write(statement!(sql::MoveBeginStep { after, through })).await).map(drop)
}

async fn accounts(app: &App, after: &str, through: &str, limit: i64) -> Result<Vec<LedgerSize>> {
    Ok(app.store.all(statement!(sql::MoveAccounts { after, through, limit }).into()).await?)
}

/// A negative limit is none.
const ALL: i64 = -1;

async fn copy(copy: &RangeCopy<'_>, layout: &Layout) -> Result<()> {
    let (&RangeCopy { app, tables, through, .. }, after) = (copy, layout.moved_through.as_str());
    if layout.round == 0 {
        let ledgers = accounts(app, after, through, ALL).await?;
        copy.short_ledgers(&ledgers).await?;
        for ledger in ledgers.iter().filter(|ledger| ledger.is_long()) {
            copy.last(&ledger.account, layout.compared.as_ref()).await?;
        }
    }
    let mut reads = Batch::default();
    let mut read = |table: &Table, limit: i64, offset: i64| {
        reads.ask::<OwnedRow>(table.fill(statement!(sql::RowsOfRange { after, through, limit, offset })).into())
    };
    let records: Vec<_> =
        tables.with_role(Role::Records).map(|table| (table, read(table, PAGE, layout.round * PAGE))).collect();
    let work: Vec<_> = tables.with_role(Role::Work).map(|table| (table, read(table, ALL, 0))).collect();
    let rows = app.store.run(reads).await?;

    let (mut by_shard, mut is_last_round) = (BTreeMap::new(), true);
    for (table, slot) in records {
        let page = rows.all(&slot)?;
        is_last_round &= i64::try_from(page.len()) != Ok(PAGE);
        distribute(copy, table, &page, &mut by_shard);
    }
    if !is_last_round {
        copy.write(by_shard).await?;
        let round = layout.round + 1;
        return unless_lost(app.store.write(statement!(sql::MoveNoteRound { after, through, round })).await).map(drop);
    }
    for (table, slot) in work {
        distribute(copy, table, &rows.all(&slot)?, &mut by_shard);
    }
    for (shard, statements) in &mut by_shard {
        statements.push(statement!(sql::MoveArrive { through }).at(*shard));
    }
    copy.write(by_shard).await?;
    hand_to_shards(app, tables, after, through).await
}

fn distribute(copy: &RangeCopy<'_>, table: &Table, rows: &[OwnedRow], by_shard: &mut BTreeMap<Place, Vec<Statement>>) {
    for own in rows.chunk_by(|one, next| one.0 == next.0) {
        let Some(shard) = own.first().map(|(account, _)| copy.shard_of(account)) else { continue };
        let own: Vec<&RawValue> = own.iter().map(|(_, row)| &**row).collect();
        by_shard.entry(shard).or_default().extend(table.put(shard, &own));
    }
}

/// In one batch, the directory stops refusing the accounts and stops finding work for them.
async fn hand_to_shards(app: &App, tables: &Tables, after: &str, through: &str) -> Result<()> {
    let mut batch = Batch::default();
    batch.extend([
        statement!(sql::MoveFinishCopy { after, through }),
        statement!(sql::MoveReserveIds { id: None::<i64> }),
        statement!(sql::MoveDropReservations {}),
        statement!(sql::ThinAccounts { after, through }),
        statement!(sql::ThinSubscriptions { after, through }),
        statement!(sql::ThinPayments { after, through }),
        statement!(sql::ThinReversals { after, through }),
        statement!(sql::ThinBenefits { after, through }),
        statement!(sql::ThinCheckouts { after, through }),
    ]);
    let work = tables.with_role(Role::Work).filter(|table| !table.has_stubs());
    batch.extend(work.map(|table| table.fill(statement!(sql::RowsClearRange { after, through, limit: ALL }))));
    unless_lost(app.store.run(batch).await).map(drop)
}

async fn clear(app: &App, tables: &Tables, layout: &Layout) -> Result<()> {
    let (after, through, limit) = (&layout.cleared_through, &layout.moved_through, ROWS_CLEARED_AT_ONCE);
    let left = tables.with_role(Role::Ledger).chain(tables.with_role(Role::Records)).filter(|table| !table.has_stubs());
    let deletions = left.map(|table| match table.name {
        "grants" => statement!(sql::GrantsClearRange { after, through, limit }),
        _ => table.fill(statement!(sql::RowsClearRange { after, through, limit })),
    });
    if clear_some(app, Place::Directory, Batch::default(), deletions.collect()).await? {
        app.store.write(statement!(sql::MoveFinishStep { through })).await?;
    }
    Ok(())
}

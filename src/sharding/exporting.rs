//! Reads every shard out, a page at a time.
//!
//! A shard is paused while it is read, so its pages are of one moment. Nothing moves between accounts until all have been
//! read, so no subscription is in two files or in none. Both end by themselves if the export is not carried on.

use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD;
use billing::time::Time;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use super::sql;
use super::tables::{Table, Tables};
use crate::App;
use crate::error::{Error, Result, unless_lost};
use crate::ports::Place;
use crate::store::{Batch, Query};

const PAGE: i64 = 1000;
const LEASE_SECONDS: i64 = 20;

/// Where an export has got to.
#[derive(Serialize, Deserialize)]
struct Cursor {
    export: String,
    shard: u16,
    /// The index of the next table. There is none before the shard has been paused.
    table: Option<usize>,
    /// The primary key of that table's last row so far, as JSON.
    after: Option<String>,
}

#[derive(Debug)]
pub struct Page {
    pub shard: u16,
    pub table: &'static str,
    pub rows: Vec<Box<RawValue>>,
}

#[derive(Debug, Default)]
pub struct Export {
    pub pages: Vec<Page>,
    /// For each shard, how many handovers have left or reached it. Only the first reply has them.
    pub handovers: Option<Vec<i64>>,
    /// There is none once the export is complete.
    pub next_cursor: Option<String>,
}

/// It is safe to repeat.
pub async fn next_pages(app: &App, cursor: Option<&str>) -> Result<Export> {
    require_complete_move(app).await?;
    let (now, mut pages, mut handovers) = (app.now(), vec![], None);
    let mut cursor = if let Some(text) = cursor {
        Cursor::read(text).ok_or_else(|| Error::Invalid("`cursor` is not one that an export has given".into()))?
    } else {
        let (cursor, counts) = begin(app, now).await?;
        handovers = Some(counts);
        cursor
    };
    let export = &cursor.export.clone();
    // A shard stays paused until the next request shows that its last page has arrived.
    if let Some(previous) = cursor.shard.checked_sub(1).filter(|_| cursor.table.is_none()) {
        resume(app, previous.min(app.settings.shard_count - 1), export).await?;
    }
    if cursor.shard >= app.settings.shard_count {
        app.store.write(statement!(sql::ExportEnd { export })).await?;
        return Ok(Export::default());
    }
    let renewal = statement!(sql::ExportRenew { export, now, until: now.plus(LEASE_SECONDS) });
    unless_lost(app.store.write(renewal).await)?.ok_or_else(lapsed)?;

    let (tables, mut room) = (Tables::read(app).await?, PAGE);
    while room > 0 {
        let Some(table) = tables.0.get(cursor.table.unwrap_or_default()) else {
            (cursor.shard, cursor.table) = (cursor.shard + 1, None);
            break;
        };
        let rows = read_page(app, table, &mut cursor, room).await?;
        room -= i64::try_from(rows.len()).unwrap_or(room);
        pages.extend((!rows.is_empty()).then_some(Page { shard: cursor.shard, table: table.name, rows }));
    }
    let next_cursor = Some(BASE64_URL_SAFE_NO_PAD.encode(serde_json::to_vec(&cursor).unwrap_or_default()));
    Ok(Export { pages, handovers, next_cursor })
}

impl Cursor {
    fn read(text: &str) -> Option<Self> {
        let cursor: Self = serde_json::from_slice(&BASE64_URL_SAFE_NO_PAD.decode(text).ok()?).ok()?;
        let is_json = |text: &String| serde_json::from_str::<&RawValue>(text).is_ok();
        (cursor.export.starts_with("export_") && cursor.after.iter().all(is_json)).then_some(cursor)
    }
}

pub(super) async fn require_complete_move(app: &App) -> Result<()> {
    let is_complete = app.store.read_layout().await?.is_complete();
    is_complete
        .then_some(())
        .ok_or_else(|| Error::Invalid("accounts still live in D1; finish the move to shards first".into()))
}

fn lapsed() -> Error {
    Error::Invalid(
        "the export has stood still for too long, or another export or a restore has begun; start it again".into(),
    )
}

async fn begin(app: &App, now: Time) -> Result<(Cursor, Vec<i64>)> {
    let (export, mut batch) = (app.new_id("export"), Batch::default());
    batch.add(statement!(sql::ExportBegin { export, until: now.plus(LEASE_SECONDS) }));
    let counts: Vec<_> = (0..app.settings.shard_count).map(|shard| batch.ask(handover_count(shard))).collect();
    let rows = unless_lost(app.store.run(batch).await)?.ok_or(Error::Contended)?;
    let counts = counts.iter().map(|count| rows.one(count)).collect::<Result<_, _>>()?;
    Ok((Cursor { export, shard: 0, table: None, after: None }, counts))
}

pub(super) fn handover_count(shard: u16) -> Query<i64> {
    statement!(sql::RestoreHandoverCount { shard: i64::from(shard) }).into()
}

pub(super) async fn resume(app: &App, shard: u16, by: &str) -> Result<()> {
    let mut batch = Batch::despite_pause();
    batch.add(statement!(sql::ShardResume { by }).at(Place::Shard(shard)));
    Ok(app.store.run(batch).await.map(drop)?)
}

/// Moves the cursor past the rows that it gives.
async fn read_page(app: &App, table: &Table, cursor: &mut Cursor, limit: i64) -> Result<Vec<Box<RawValue>>> {
    let (shard, now, mut batch) = (Place::Shard(cursor.shard), app.now(), Batch::despite_pause());
    let (by, is_renewal) = (&cursor.export, cursor.table.is_some());
    batch.add(statement!(sql::ShardPause { by, is_renewal, now, until: now.plus(LEASE_SECONDS) }).at(shard));
    let query = match &cursor.after {
        Some(after) => statement!(sql::RowsNext { after, limit }),
        None => statement!(sql::RowsFirst { limit }),
    };
    let slot = batch.ask::<(Box<RawValue>, Box<RawValue>)>(table.fill(query).at(shard).into());
    let rows = unless_lost(app.store.run(batch).await)?.ok_or_else(lapsed)?.all(&slot)?;
    let is_full = i64::try_from(rows.len()) == Ok(limit);
    cursor.after = rows.last().filter(|_| is_full).map(|(key, _)| key.get().to_owned());
    cursor.table = Some(cursor.table.unwrap_or_default() + usize::from(!is_full));
    Ok(rows.into_iter().map(|(_, row)| row).collect())
}

//! Batches of statements, and what can go wrong with them. Every query returns one column, `row`, that holds JSON.

/// Binds the named parameters of a file in `sql/`: `statement!(sql::SkipUntil { account, until: now.plus(HOUR) })`.
macro_rules! statement {
    ($($file:ident)::+ { $($name:ident $(: $value:expr)?),* $(,)? }) => {
        $($file)::+ { $($name: statement!(@bind $name $($value)?)),* }.statement()
    };
    (@bind $name:ident) => { $crate::store::bind::Bind::bind(&$name) };
    (@bind $name:ident $value:expr) => { $crate::store::bind::Bind::bind(&$value) };
}

mod batch;
pub mod bind;
mod error;
pub mod guards;
pub mod layout;
mod plan;
mod routing;

mod sql {
    include!(concat!(env!("OUT_DIR"), "/store.rs"));
}

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::sync::{Arc, Mutex};

use billing::time::Time;
use serde::de::DeserializeOwned;

pub use self::batch::{Batch, Query, Rows, Slot};
pub use self::error::StoreError;
use self::layout::Layout;
use crate::ports::{BoxFuture, Budget, Committed, Database, Host, Shards, Statement, Target};

/// Shards need Cloudflare's paid plan, which allows 1,000 calls to D1 and 10,000 in all. What is one batch on one
/// database can be several in the directory, and one in each shard.
const DIRECTORY_CALLS_FOR_ONE: u32 = 5;
const SHARD_CALLS_FOR_ONE: u32 = 50;

/// What an isolate has learnt from the directory. It may be out of date, and guards notice that where it matters.
#[derive(Default)]
pub struct Learnt {
    /// The directory is of the keys' mode, and of this Worker's layout.
    is_confirmed: AtomicBool,
    layout: Mutex<Option<Layout>>,
}

pub struct ShardSet {
    port: Arc<dyn Shards>,
    count: u16,
    host: Arc<dyn Host>,
    budget: Budget,
}

impl ShardSet {
    pub fn new(port: Arc<dyn Shards>, count: u16, host: Arc<dyn Host>) -> Self {
        Self { port, count, host, budget: Budget::scaled(SHARD_CALLS_FOR_ONE) }
    }
}

pub struct Store {
    database: Arc<dyn Database>,
    shards: Option<ShardSet>,
    budget: Budget,
    /// The mode of the keys. Batches check it against the database's until one has confirmed it.
    mode: Option<&'static str>,
    learnt: Arc<Learnt>,
    size: AtomicU64,
}

impl Store {
    pub fn new(
        database: Arc<dyn Database>,
        shards: Option<ShardSet>,
        mode: Option<&'static str>,
        learnt: Arc<Learnt>,
    ) -> Self {
        let budget = Budget::scaled(if shards.is_some() { DIRECTORY_CALLS_FOR_ONE } else { 1 });
        Self { database, shards, budget, mode, learnt, size: AtomicU64::new(0) }
    }

    /// With one database the batch is one transaction. With shards it is one in each place, as `plan.rs` orders them.
    pub fn run(&self, mut batch: Batch) -> BoxFuture<'_, Result<Rows, StoreError>> {
        Box::pin(async move {
            if let Some(shards) = &self.shards {
                return self.route(shards, batch).await;
            }
            for statements in [&mut batch.first, &mut batch.last] {
                statements.retain(|statement| !matches!(statement.target, Target::StubsOf(_)));
            }
            let (offset, statements) = batch.take_statements();
            Ok(Rows { committed: self.run_in_directory(statements, batch.counts_as_run).await?, offset })
        })
    }

    /// The checks of the mode and the layout ride along, so that they cost no round trip.
    async fn run_in_directory(
        &self,
        mut statements: Vec<Statement>,
        first_ran_at: Option<Time>,
    ) -> Result<Committed, StoreError> {
        // The Worker may be replaced by one with shards while an invocation runs, but hardly before its first batch.
        let is_first_batch = self.budget.is_untouched();
        self.budget.spend()?;
        let (is_confirmed, mut checks) = (self.learnt.is_confirmed.load(Relaxed), vec![]);
        if first_ran_at.is_some() || (self.mode.is_some() && !is_confirmed) {
            checks.push(statement!(sql::ClaimInstallation { mode: self.mode, first_ran_at }));
        }
        if self.shards.is_none() && !(is_confirmed && is_first_batch) {
            checks.push(statement!(sql::LayoutGuardNoShards {}));
        }
        let count = checks.len();
        statements.splice(..0, checks);
        let mut committed = self.database.batch(statements).await?;
        self.learnt.is_confirmed.store(true, Relaxed);
        self.size.store(committed.size, Relaxed);
        committed.rows.drain(..count.min(committed.rows.len()));
        Ok(committed)
    }

    pub async fn all<T: DeserializeOwned>(&self, query: Query<T>) -> Result<Vec<T>, StoreError> {
        let mut batch = Batch::default();
        let slot = batch.ask(query);
        self.run(batch).await?.all(&slot)
    }

    pub async fn first<T: DeserializeOwned>(&self, query: Query<T>) -> Result<Option<T>, StoreError> {
        Ok(self.all(query).await?.into_iter().next())
    }

    /// For a query that always returns a row.
    pub async fn one<T: DeserializeOwned>(&self, query: Query<T>) -> Result<T, StoreError> {
        self.first(query).await?.ok_or_else(batch::no_row)
    }

    pub async fn write(&self, statement: Statement) -> Result<(), StoreError> {
        let mut batch = Batch::default();
        batch.add(statement);
        self.run(batch).await.map(drop)
    }

    /// How many more batches the invocation may count on.
    pub fn calls_left(&self) -> u32 {
        self.shards.as_ref().map_or(u32::MAX, |shards| shards.budget.left()).min(self.budget.left())
    }

    /// That of the directory in bytes, as of its latest batch.
    pub fn size(&self) -> u64 {
        self.size.load(Relaxed)
    }

    pub async fn answers(&self) -> bool {
        self.database.batch(vec![statement!(sql::Ping {})]).await.is_ok()
    }
}

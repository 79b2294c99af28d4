//! Runs a batch once there are shards, and asks all of them at once.

use std::sync::PoisonError;

use billing::AccountId;
use futures_util::future::join_all;
use serde::de::DeserializeOwned;

use super::batch::{Batch, Query, Rows, Slot};
use super::error::StoreError;
use super::guards::Guard;
use super::layout::{Layout, last_id, shard_of};
use super::plan::Plan;
use super::{ShardSet, Store, sql};
use crate::ports::{Committed, Place, Statement, Target};

impl ShardSet {
    fn now(&self) -> i64 {
        self.host.now() / 1000
    }

    /// `check` comes first, and its rows are left out.
    async fn run(&self, shard: u16, check: Statement, mut statements: Vec<Statement>) -> Result<Committed, StoreError> {
        self.budget.spend()?;
        statements.insert(0, check);
        let mut committed = self.port.batch(shard, statements).await.map_err(|error| match error.into() {
            StoreError::Unavailable(cause) => StoreError::Unavailable(format!("shard {shard}: {cause}")),
            other => other,
        })?;
        committed.rows.drain(..committed.rows.len().min(1));
        Ok(committed)
    }

    /// If the statements are all for accounts of one shard, that shard and the last of the accounts by id.
    fn sole_shard<'a>(&self, statements: &'a [Statement]) -> Option<(u16, &'a str)> {
        let own =
            |statement: &'a Statement| statement.account().filter(|_| matches!(statement.target, Target::Account(_)));
        let mut accounts = statements.iter().map(own).collect::<Option<Vec<_>>>()?;
        accounts.dedup();
        let last = *accounts.iter().max()?;
        let shard = shard_of(last, self.count);
        accounts.iter().all(|account| shard_of(account, self.count) == shard).then_some((shard, last))
    }
}

impl Store {
    pub fn shard_count(&self) -> Option<u16> {
        self.shards.as_ref().map(|shards| shards.count)
    }

    pub fn has_shards(&self) -> bool {
        self.shards.is_some()
    }

    /// The directory, and then each shard.
    pub fn places(&self) -> impl Iterator<Item = Place> + use<> {
        [Place::Directory].into_iter().chain((0..self.shard_count().unwrap_or_default()).map(Place::Shard))
    }

    /// Where the account lives as far as this isolate knows. It asks nobody.
    pub fn likely_home(&self, account: &AccountId) -> Place {
        match (self.shard_count(), self.known_layout()) {
            (None, _) => Place::Directory,
            (Some(count), None) => Place::Shard(shard_of(account.as_str(), count)),
            (Some(count), Some(layout)) => layout.home(account.as_str(), count).unwrap_or(Place::Directory),
        }
    }

    /// A shard is the account's home for good. The directory may have stopped being so, which `Batch::in_directory` notices.
    pub async fn home(&self, account: &AccountId) -> Result<Place, StoreError> {
        self.learn_layout().await?;
        Ok(self.likely_home(account))
    }

    /// Comes before several batches at once, each of which would otherwise ask for the layout by itself.
    pub async fn learn_layout(&self) -> Result<(), StoreError> {
        if self.has_shards() && self.known_layout().is_none() {
            self.read_layout().await?;
        }
        Ok(())
    }

    fn known_layout(&self) -> Option<Layout> {
        self.learnt.layout.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }

    /// Asks the directory. The first Worker to do so fixes the number of shards.
    pub async fn read_layout(&self) -> Result<Layout, StoreError> {
        let count = i64::from(self.shard_count().ok_or(StoreError::NoShards)?);
        let statements =
            vec![statement!(sql::LayoutClaim { count, last_id: last_id() }), statement!(sql::LayoutGet {})];
        let rows = Rows { committed: self.run_in_directory(statements, None).await?, offset: 1 };
        let layout: Layout = rows.one(&Slot::ONLY)?;
        *self.learnt.layout.lock().unwrap_or_else(PoisonError::into_inner) = Some(layout.clone());
        Ok(layout)
    }

    /// Runs the batches side by side. One that fails does not stop the others.
    pub async fn run_all(&self, batches: Vec<Batch>) -> Result<Vec<Result<Rows, StoreError>>, StoreError> {
        self.learn_layout().await?;
        Ok(join_all(batches.into_iter().map(|batch| self.run(batch))).await)
    }

    /// Asks every place, and joins the rows. A sum without one of them would be wrong, so all must answer.
    pub async fn gather<T: DeserializeOwned>(&self, query: Query<T>) -> Result<Vec<T>, StoreError> {
        let mut all = vec![];
        for rows in self.run_all(self.places().map(|place| alone(&query.0, place, Batch::default())).collect()).await? {
            all.extend(rows?.all(&Slot::ONLY)?);
        }
        Ok(all)
    }

    /// Asks every shard for one row, even a paused one. Each answer comes with the shard's size in bytes.
    pub async fn poll_shards<T: DeserializeOwned>(
        &self,
        query: Query<T>,
    ) -> Result<Vec<Result<(T, u64), StoreError>>, StoreError> {
        let batches = self.places().skip(1).map(|place| alone(&query.0, place, Batch::despite_pause())).collect();
        let answer = |rows: Rows| Ok((rows.one(&Slot::ONLY)?, rows.size()));
        Ok(self.run_all(batches).await?.into_iter().map(|rows| rows.and_then(answer)).collect())
    }

    pub(super) async fn route(&self, shards: &ShardSet, mut batch: Batch) -> Result<Rows, StoreError> {
        let (offset, statements) = batch.take_statements();
        let mut known = self.known_layout();
        // A new isolate lets the shard say whether it has the account, so that a spend never needs the directory.
        if known.is_none()
            && batch.counts_as_run.is_none()
            && let Some((shard, account)) = shards.sole_shard(&statements)
        {
            let (count, mode, now) = (i64::from(shards.count), self.mode, shards.now());
            let guard = statement!(sql::ShardGuardAccounts { count, mode, account, now });
            match shards.run(shard, guard, statements.clone()).await {
                Err(StoreError::Conflict(Guard::Placement)) => {}
                committed => return Ok(Rows { committed: committed?, offset }),
            }
        }
        // A turn that starts again has written nothing and has used a call, so this ends.
        loop {
            let is_fresh = known.is_none();
            let layout = match known.take() {
                Some(layout) => layout,
                None => self.read_layout().await?,
            };
            let plan = match Plan::new(&statements, &layout, shards.count) {
                Err(_) if !is_fresh => continue,
                // A guard that refused a later part would come too late to start again.
                Ok(plan) if !is_fresh && plan.first_unmoved.is_some() && plan.parts.len() > 1 => continue,
                plan => plan?,
            };
            if batch.stays_in_directory && plan.parts.iter().any(|part| part.place != Place::Directory) {
                return Err(StoreError::Conflict(Guard::Placement));
            }
            match self.carry_out(shards, &batch, &statements, &plan, &layout).await {
                Err(StoreError::Conflict(Guard::Placement)) if plan.parts.len() == 1 => {}
                Err(StoreError::Conflict(Guard::Placement)) => return Err(StoreError::Moving),
                committed => return Ok(Rows { committed: committed?, offset }),
            }
        }
    }

    async fn carry_out(
        &self,
        shards: &ShardSet,
        batch: &Batch,
        statements: &[Statement],
        plan: &Plan<'_>,
        Layout { moved_through, .. }: &Layout,
    ) -> Result<Committed, StoreError> {
        let mut whole = Committed { rows: vec!["[]".into(); statements.len()], size: 0 };
        let mut first_ran_at = batch.counts_as_run;
        if first_ran_at.is_some() && plan.parts.first().is_some_and(|part| part.place != Place::Directory) {
            self.run_in_directory(vec![], first_ran_at.take()).await?;
        }
        for part in &plan.parts {
            let mut own: Vec<_> = part.statements.iter().filter_map(|&index| statements.get(index).cloned()).collect();
            let committed = match (part.place, plan.first_unmoved) {
                (Place::Shard(shard), _) => {
                    let (count, now) = (i64::from(shards.count), (!batch.ignores_pause).then(|| shards.now()));
                    shards
                        .run(shard, statement!(sql::ShardEnter { count, mode: self.mode, moved_through, now }), own)
                        .await?
                }
                (Place::Directory, None) => self.run_in_directory(own, first_ran_at.take()).await?,
                (Place::Directory, Some(account)) => {
                    own.insert(0, statement!(sql::DirectoryGuardAccounts { account }));
                    let mut committed = self.run_in_directory(own, first_ran_at.take()).await?;
                    committed.rows.drain(..committed.rows.len().min(1));
                    committed
                }
            };
            whole.size = committed.size;
            for (&index, rows) in part.statements.iter().zip(committed.rows) {
                if let Some(slot) = whole.rows.get_mut(index) {
                    *slot = rows;
                }
            }
        }
        Ok(whole)
    }
}

fn alone(statement: &Statement, place: Place, mut batch: Batch) -> Batch {
    batch.add(statement.clone().at(place));
    batch
}

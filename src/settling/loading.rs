//! Loads an account. Its handovers are finished first, so that it is settled with all its records.
//!
//! With one database a load is one round trip. With shards the directory is asked first, and then the account's shard.

use billing::owner::Routes;
use billing::snapshot::{Names, Snapshot};
use billing::{AccountId, Key};

use super::{handover, intents};
use crate::App;
use crate::account::handover::Departure;
use crate::account::snapshot;
use crate::directory::intents::{Intent, unfinished};
use crate::directory::routes::{self, Arrival, Lookup, Stray};
use crate::error::Result;
use crate::store::{Batch, Rows, Slot};

/// The account that some names lead to, with all its records at home.
#[derive(Clone)]
pub struct Loaded {
    pub names: Names,
    /// There is none if nothing that is named leads to an account.
    pub account: Option<AccountId>,
    pub snapshot: Snapshot,
    pub routes: Routes,
    /// The named objects that the account has claimed and its shard has not stored. `routes` leaves them out.
    pub claims: Vec<Key>,
}

/// A load that has been added to a batch.
pub struct Loading {
    names: Names,
    lookup: Slot<Lookup>,
    intents: Option<Slot<Intent>>,
    /// There is none if only the directory can say which shard to ask.
    snapshot: Option<Slot<Snapshot>>,
}

/// What a load has read. Some of the account's records may still be elsewhere.
pub struct Fetched {
    names: Names,
    lookup: Lookup,
    /// Those that concern the account, or one that has a named object.
    intents: Vec<Intent>,
    snapshot: Option<Snapshot>,
}

impl Loading {
    pub fn new(app: &App, batch: &mut Batch, mut names: Names) -> Self {
        names.claim.take_if(|claim| AccountId::new(claim).is_none());
        let has_shards = app.store.has_shards();
        Self {
            lookup: batch.ask(routes::look_up(&names)),
            intents: has_shards.then(|| batch.ask(unfinished())),
            snapshot: (names.account.is_some() || !has_shards).then(|| batch.ask(snapshot::load(&names))),
            names,
        }
    }

    pub fn read(&self, rows: &Rows) -> Result<Fetched> {
        let lookup = rows.one(&self.lookup)?;
        let holders =
            || lookup.routes.holders.values().chain(lookup.routes.benefits.values().map(|route| &route.account));
        let mut intents = self.intents.as_ref().map(|slot| rows.all(slot)).transpose()?.unwrap_or_default();
        intents.retain(|intent| holders().chain(&lookup.account).any(|account| intent.concerns(account)));
        let snapshot = self.snapshot.as_ref().map(|slot| rows.one(slot)).transpose()?;
        Ok(Fetched { names: self.names.clone(), lookup, intents, snapshot })
    }
}

impl Fetched {
    pub fn account(&self) -> Option<&AccountId> {
        self.lookup.account.as_ref()
    }

    /// Gives the account if nothing has to be finished or read first.
    pub fn if_complete(mut self) -> Option<Loaded> {
        let is_complete = self.intents.is_empty() && self.lookup.arrivals.is_empty() && self.lookup.strays.is_empty();
        self.snapshot.take().filter(|_| is_complete).map(|snapshot| self.with(snapshot))
    }

    /// Finishes any handovers, and then loads the account again. Each turn makes progress and uses calls, so it ends.
    pub async fn complete(mut self, app: &App) -> Result<Loaded> {
        loop {
            if let Some(intent) = self.intents.first() {
                intents::finish(app, intent).await?;
            } else if let Some(Arrival { subject, to, balances }) = self.lookup.arrivals.first() {
                handover::finish(app, subject, to, balances).await?;
            } else if let Some(Stray { subject, from, to, from_deleted }) = self.lookup.strays.first() {
                let departure = Departure { subject, to, revision: None, is_deleted: *from_deleted };
                handover::hand_over(app, from, &departure).await?;
            } else {
                let snapshot = match (self.snapshot.take(), self.lookup.account.clone()) {
                    (Some(snapshot), _) => snapshot,
                    (None, None) => Snapshot::default(),
                    (None, account) => app.store.one(snapshot::load(&Names { account, ..self.names.clone() })).await?,
                };
                return Ok(self.with(snapshot));
            }
            self = fetch(app, self.names).await?;
        }
    }

    fn with(self, snapshot: Snapshot) -> Loaded {
        let (names, Lookup { account, first_ran_at, alerts, mut routes, .. }) = (self.names, self.lookup);
        let is_stored = |key: &Key| {
            snapshot.subscription(key).is_some()
                || snapshot.payment(key).is_some()
                || snapshot.benefits.contains_key(key)
        };
        let is_routed_here = |key: &Key| {
            let holder = routes.holders.get(key).or(routes.benefits.get(key).map(|route| &route.account));
            holder.is_some() && holder == account.as_ref()
        };
        let keys = names.subscription.iter().chain(&names.payments).chain(&names.benefits);
        let claims: Vec<Key> = keys.filter(|key| is_routed_here(key) && !is_stored(key)).cloned().collect();
        for key in &claims {
            routes.holders.remove(key);
            routes.benefits.remove(key);
        }
        // A shard is read after the directory, so a benefit that it has may still be routed to the account that it left.
        routes.benefits.retain(|key, _| !snapshot.benefits.contains_key(key));
        Loaded { names, account, snapshot: Snapshot { alerts, first_ran_at, ..snapshot }, routes, claims }
    }
}

pub async fn fetch(app: &App, names: Names) -> Result<Fetched> {
    let mut batch = Batch::default();
    let loading = Loading::new(app, &mut batch, names);
    loading.read(&app.store.run(batch).await?)
}

pub async fn load(app: &App, names: Names) -> Result<Loaded> {
    fetch(app, names).await?.complete(app).await
}

pub async fn load_account(app: &App, account: &AccountId) -> Result<Snapshot> {
    Ok(load(app, Names::of_account(account)).await?.snapshot)
}

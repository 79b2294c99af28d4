//! Giving an account a plan without a payment, and ending a pass.

use std::collections::BTreeMap;

use billing::passes::{self, Pass, PassKind, PassOrigin, PassRecord, PassView};
use billing::settle::Occasion;
use billing::snapshot::{Names, Snapshot};
use billing::standing::Account;
use billing::terms::warnings::unknown_keys;
use billing::terms::{Keys, Metadata, PassLength, PriceKind, Terms};
use billing::{AccountId, PassId};
use serde::Serialize;

use super::order::find_offer;
use crate::App;
use crate::account::passes::{guard_key, key_is_used};
use crate::credits::accounts;
use crate::error::{Error, Result, unless_lost};
use crate::hash::hash;
use crate::settling::commit::{settle_loaded, settled, write_stored};
use crate::settling::loading::{Loading, load_account};
use crate::store::Batch;

const TRIES: usize = 5;

/// Where a new pass takes its plan keys from.
#[derive(Serialize)]
pub enum PlanSource {
    Price { provider: Option<String>, price: String },
    Keys(Metadata),
}

/// Its hash is stored, so its form must never change.
#[derive(Serialize)]
pub struct Gift {
    pub source: PlanSource,
    pub kind: PassKind,
    pub length: PassLength,
    pub reason: Option<String>,
}

impl Gift {
    fn origin(&self, key: &str) -> PassOrigin {
        PassOrigin::Request { idempotency_key: key.into(), hash: hash(self), reason: self.reason.clone() }
    }
}

pub struct WithAccount {
    pub pass: PassView,
    pub account: Account,
    /// An earlier request with the same key gave the pass.
    pub replayed: bool,
}

pub async fn give(app: &App, account: &AccountId, key: &str, gift: &Gift) -> Result<WithAccount> {
    let (id, origin) = (id_for(account, key), gift.origin(key));
    for _ in 0..TRIES {
        let mut batch = Batch::default();
        let (loading, used) =
            (Loading::new(app, &mut batch, Names::of_account(account)), batch.ask(key_is_used(account, key)));
        let rows = app.store.run(batch).await?;
        let stored = loading.read(&rows)?.complete(app).await?.snapshot;
        match stored.passes.get(&id) {
            _ if stored.is_deleted() => return Err(Error::deleted()),
            Some(record) if record.pass.origin == origin => {
                return reply(app, account, &id, &stored.passes, true).await;
            }
            None if rows.first(&used)?.is_none() => {}
            _ => return Err(Error::key_reused()),
        }
        let pass = new_pass(app, account, &stored, key, gift).await?;
        let (settlement, mut batch) = (settled(app, account, &stored, Occasion::GivePass(&pass)), Batch::default());
        write_stored(app, &mut batch, account, &stored, &settlement);
        batch.add(guard_key(account, key));
        if unless_lost(app.store.run(batch).await)?.is_some() {
            return reply(app, account, &id, &[(id.clone(), PassRecord::new(pass))].into(), false).await;
        }
    }
    Err(Error::Contended)
}

fn id_for(account: &AccountId, key: &str) -> PassId {
    PassId(format!("pass_{}", hash(&(account, key))))
}

/// The pass that the gift would be, or the reason why the account cannot have it. Nothing is stored.
pub async fn new_pass(app: &App, account: &AccountId, stored: &Snapshot, key: &str, gift: &Gift) -> Result<Pass> {
    let terms = read_terms(app, &gift.source).await?;
    if gift.kind == PassKind::Trial {
        check_trial(app, account, stored)?;
    }
    let (id, origin) = (id_for(account, key), gift.origin(key));
    Ok(Pass { id, kind: gift.kind, terms, length: gift.length, made_at: app.now(), origin })
}

/// A pass that has ended already stays as it is.
pub async fn end(app: &App, account: &AccountId, id: &PassId) -> Result<WithAccount> {
    for _ in 0..TRIES {
        let stored = load_account(app, account).await?;
        match stored.passes.get(id) {
            _ if stored.is_deleted() => return Err(Error::deleted()),
            None => return Err(no_such_pass()),
            Some(record) if record.ended_at.is_some() => return reply(app, account, id, &stored.passes, false).await,
            // The next turn finds it ended, whether this request ended it or another did.
            Some(_) => settle_loaded(app, account, &stored, Occasion::EndPass(id)).await?,
        };
    }
    Err(Error::Contended)
}

pub fn no_such_pass() -> Error {
    Error::NotFound("the account has no pass with that id".into())
}

async fn read_terms(app: &App, source: &PlanSource) -> Result<Terms> {
    const NAME: &str = "`keys`";
    match source {
        PlanSource::Price { provider, price } => {
            let offer = find_offer(app, provider.as_deref(), price).await?.1;
            if offer.interval.is_none() && offer.terms.plan == offer.product {
                return Err(Error::Invalid(format!("`price` {price} is a pack, and has no `plan` to give")));
            }
            Ok(Terms { one_time: None, ..offer.terms })
        }
        PlanSource::Keys(metadata) => {
            // Unlike a product's metadata, these keys have no other purpose, so an unknown one is a mistake.
            if let Some(unknown) = unknown_keys(NAME, metadata).next() {
                return Err(Error::Invalid(unknown.to_string().replace(", and is ignored", "")));
            }
            let invalid = |fault: billing::terms::Unreadable| Error::Invalid(fault.to_string());
            let keys = Keys::read(NAME, &[metadata]).map_err(invalid)?;
            if !keys.names_a_plan() {
                return Err(Error::Invalid("`keys` must include `plan`".into()));
            }
            keys.terms(PriceKind::Recurring, 1).map_err(invalid)
        }
    }
}

fn check_trial(app: &App, account: &AccountId, stored: &Snapshot) -> Result<()> {
    let now = settled(app, account, stored, Occasion::Routine);
    match now.standing.subscriptions.iter().find(|view| view.has_access) {
        Some(view) => {
            Err(Error::AlreadySubscribed(format!("the account has subscription {} at {}", view.id, view.provider)))
        }
        None if now.history.trial.is_some() => Err(Error::TrialUsed),
        None => Ok(()),
    }
}

/// The app will show this account, so the read counts as use and fills the daily allowances.
async fn reply(
    app: &App,
    account: &AccountId,
    id: &PassId,
    records: &BTreeMap<PassId, PassRecord>,
    replayed: bool,
) -> Result<WithAccount> {
    let scheduled = passes::schedule(records.values(), app.now());
    let pass = scheduled.iter().find(|pass| pass.pass().id == *id).ok_or_else(no_such_pass)?.view();
    Ok(WithAccount { pass, account: accounts::read(app, account, Occasion::Use).await?, replayed })
}

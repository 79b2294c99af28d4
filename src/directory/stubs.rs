//! The stubs that the directory keeps of the objects in shards, in the tables that the objects themselves have with one
//! database. So the routes, and the keys that give an object to one account only, work alike in both layouts.
//!
//! An object is claimed before its shard stores it, so every stored object has a stub. A stub may have no object, if its
//! request failed in between. The rest of a stub is written afterwards, and only saves work if it is up to date.

use billing::facts::{Checkout, CheckoutStatus, Stamp};
use billing::time::Time;
use billing::{AccountId, Key};
use serde::Serialize;

use super::events::{self, Attempt};
use super::sql;
use crate::account::handover;
use crate::account::settlement::Commit;
use crate::ports::{Place, Statement};
use crate::store::Batch;
use crate::store::bind::Json;

pub const TABLES: [&str; 6] = ["accounts", "subscriptions", "payments", "reversals", "benefits", "checkouts"];

/// All that a stub keeps of a fact.
#[derive(Serialize)]
struct StubFact<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    stamp: Option<Stamp>,
    #[serde(skip_serializing_if = "Option::is_none")]
    subscription: Option<&'a Key>,
}

impl StubFact<'_> {
    fn of(stamp: Option<Stamp>) -> Self {
        Self { stamp, subscription: None }
    }
}

/// Claims the objects that the commit stores for the first time. `is_merged` is how the account was loaded.
pub fn claim(batch: &mut Batch, &Commit { account, stored, settlement, .. }: &Commit<'_>, is_merged: bool) {
    let subscriptions = settlement.subscriptions.iter().map(|record| &record.fact.key);
    let mut claims: Vec<_> = (subscriptions.filter(|key| stored.subscription(key).is_none()))
        .map(|key| statement!(sql::StubClaimSubscription { account, key }))
        .collect();
    for paid in settlement.payments.iter().map(|record| &record.fact).filter(|paid| stored.payment(&paid.key).is_none())
    {
        let (key, subscription, charge, until) = (&paid.key, &paid.subscription, &paid.charge, paid.until());
        claims.push(statement!(sql::StubClaimPayment { account, key, subscription, charge, until }));
    }
    for benefit in settlement.benefits.iter().filter(|benefit| !stored.benefits.contains_key(&benefit.key)) {
        claims.push(statement!(sql::StubClaimBenefit {
            account,
            key: benefit.key,
            subscription: benefit.subscription
        }));
    }
    if !claims.is_empty() {
        claims.insert(0, statement!(sql::StubGuardClaims { account, is_merged }));
    }
    for claim in claims {
        batch.add_first(claim);
    }
}

/// Updates the stubs of what the commit changes. Those that its facts name are updated even if nothing changes, since
/// an earlier try may have died after its shard had committed.
pub fn update(batch: &mut Batch, &Commit { account, stored, facts, settlement, .. }: &Commit<'_>) {
    let named = facts.subscription.as_ref().map(|fact| &fact.key);
    let is_unchanged = |key: &&Key| settlement.subscriptions.iter().all(|record| record.fact.key != **key);
    for record in
        settlement.subscriptions.iter().chain(named.filter(is_unchanged).and_then(|key| stored.subscription(key)))
    {
        let (key, live, horizon, fact) =
            (&record.fact.key, record.live, record.horizon, StubFact::of(record.fact.stamp));
        let was = stored.subscription(key);
        // A horizon that lags only widens a search, so a month that merely begins does not need the directory.
        if named == Some(key) || was.is_none_or(|was| was.live != live) {
            let revision = was.map_or(0, |was| was.revision) + 1;
            batch.add_last(statement!(sql::StubUpdateSubscription {
                account,
                key,
                revision,
                live,
                horizon,
                fact: Json(&fact)
            }));
        }
    }
    for key in facts.payments.iter().map(|paid| &paid.key) {
        if let Some(record) = settlement.payments.iter().find(|record| record.fact.key == *key).or(stored.payment(key))
        {
            let (charge, fact) = (&record.fact.charge, StubFact::of(record.fact.stamp));
            batch.add_last(statement!(sql::StubUpdatePayment { account, key, charge, fact: Json(&fact) }));
        }
    }
    for named in &facts.reversals {
        let earlier = stored.payment(&named.payment).into_iter().flat_map(|record| &record.reversals);
        if let Some(reversal) = settlement.reversals.iter().chain(earlier).find(|reversal| reversal.key == named.key) {
            let (key, payment, fact) = (&reversal.key, &reversal.payment, StubFact::of(reversal.stamp));
            batch.add_last(statement!(sql::StubUpdateReversal { account, key, payment, fact: Json(&fact) }));
        }
    }
    let earlier = facts.benefits.iter().filter_map(|benefit| stored.benefits.get(&benefit.key));
    for benefit in earlier.chain(&settlement.benefits) {
        let fact = StubFact { stamp: benefit.stamp, subscription: benefit.subscription.as_ref() };
        batch.add_last(statement!(sql::StubUpdateBenefit { account, key: benefit.key, fact: Json(&fact) }));
    }
}

/// What the directory keeps of a checkout. A mark that has been set stays.
#[derive(Default)]
pub struct CheckoutStub<'a> {
    pub id: &'a str,
    pub provider: &'a str,
    pub provider_id: Option<&'a str>,
    pub is_abandoned: bool,
    pub is_paid: bool,
}

impl<'a> CheckoutStub<'a> {
    pub fn of(checkout: &'a Checkout) -> Self {
        let Checkout { provider, id, provider_id, status, .. } = checkout;
        let is_paid = *status == CheckoutStatus::Fulfilled;
        Self { id, provider, provider_id: provider_id.as_deref(), is_abandoned: false, is_paid }
    }

    pub fn save(&self, account: &AccountId) -> Statement {
        let Self { id, provider, provider_id, is_abandoned, is_paid } = self;
        statement!(sql::StubCheckout { account, id, provider, provider_id, is_abandoned, is_paid })
    }
}

pub fn erase_late_event(batch: &mut Batch, account: &AccountId, attempt: &Attempt) {
    for statement in events::with_its_email(attempt, statement!(sql::StubEraseLateEvent { account, seq: attempt.seq }))
    {
        batch.add_last(statement);
    }
}

/// Leaves the account the benefits that its shard has kept through an intent. A benefit's stub cannot tell whether it is
/// one of them, because the stub may hear of its subscription before the shard does, or after.
pub fn keep_benefits(batch: &mut Batch, account: &AccountId, kept: &[Key]) {
    batch.add(statement!(sql::StubKeepBenefits { account, kept: Json(kept) }));
}

/// Follows the account's deletion in its shard.
pub fn mark_deleted(batch: &mut Batch, account: &AccountId, now: Time) {
    batch.add(statement!(sql::StubAddAccount { account }));
    batch.add(statement!(sql::StubDeleteAccount { account, now }));
}

/// Follows the departure of the subject's records. [`keep_benefits`] must have come first.
pub fn remove(batch: &mut Batch, account: &AccountId, subject: &Key) {
    batch.add(statement!(sql::StubDropGrants { account, subject }));
    batch.add(statement!(sql::StubDetachBenefits { account, subject }));
    batch.extend(handover::clear_records(account, subject).map(|statement| statement.at(Place::Directory)));
}

pub fn release(batch: &mut Batch, account: &AccountId, keys: &[Key]) {
    batch.add(statement!(sql::StubReleaseSubscriptions { account, keys: Json(keys) }));
    batch.add(statement!(sql::StubReleasePayments { account, keys: Json(keys) }));
    batch.add(statement!(sql::StubReleaseBenefits { account, keys: Json(keys) }));
}

/// Makes the stubs of a parcel's records, once their shard has them.
pub fn put_parcel(batch: &mut Batch, to: &AccountId, parcel: &str) {
    batch.extend(TABLES.into_iter().filter_map(|table| put(table, Some((to, parcel)), None)));
}

/// Makes the stubs of a JSON array of a shard's rows, if their table has any.
pub fn put_rows(table: &str, rows: &str) -> Option<Statement> {
    put(table, None, Some(rows))
}

fn put(table: &str, parcel: Option<(&AccountId, &str)>, rows: Option<&str>) -> Option<Statement> {
    let (to, parcel) = parcel.unzip();
    Some(match table {
        "subscriptions" => statement!(sql::StubPutSubscriptions { to, parcel, kind: "subscription", rows }),
        "payments" => statement!(sql::StubPutPayments { to, parcel, kind: "payment", rows }),
        "reversals" => statement!(sql::StubPutReversals { to, parcel, kind: "reversal", rows }),
        "benefits" => statement!(sql::StubPutBenefits { to, parcel, kind: "benefit", rows }),
        "checkouts" if rows.is_some() => statement!(sql::StubPutCheckouts { rows }),
        _ => return None,
    })
}

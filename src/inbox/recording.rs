//! Stores what a reading from a provider came to, in one batch with the end of its event.

use billing::alerts::{AlertKind, Condition};
use billing::facts::{Checkout, Facts};
use billing::findings::{self, Finding};
use billing::owner::Owner;
use billing::settle::{Settlement, settle};
use billing::snapshot::{Names, Snapshot};
use billing::{AccountId, Key};

use super::origin::{Applied, Origin};
use crate::App;
use crate::account::checkouts;
use crate::account::settlement::Commit;
use crate::app::agenda::Job;
use crate::directory::events::{Ending, EventStatus};
use crate::directory::stubs::CheckoutStub;
use crate::directory::{alerts, customers, events, handovers, reconciliations, routes, stubs};
use crate::error::{Result, unless_lost};
use crate::settling::commit;
use crate::settling::loading::{Loaded, load};
use crate::store::{Batch, Slot};

/// Settles the owner's account with the facts, and stores the result. A dry run stops before that, and stores only
/// its findings. Gives `None` if another request came first.
pub async fn commit(
    app: &App,
    origin: &Origin<'_>,
    owner: Owner,
    facts: &Facts,
    loaded: &Loaded,
) -> Result<Option<Applied>> {
    let (account, stored, now) = (&owner.account, &loaded.snapshot, app.now());
    let settlement = settle(account, stored, facts, origin.occasion(), &app.settings.policy, now);
    let mut batch = Batch::default();
    add_findings(&mut batch, origin, || findings::of_reading(account, stored, &settlement));
    let (mut waking, mut straying) = (None, None);
    if !origin.is_dry_run() {
        let event = origin.event();
        let commit = Commit { account, stored, facts, settlement: &settlement, event: event.map(|event| &event.key) };
        commit::write(app, &mut batch, &commit);
        if app.store.has_shards() {
            stubs::claim(&mut batch, &commit, loaded.routes.merges.contains_key(account));
        }
        if let Some(checkout) = &facts.checkout {
            record_checkout(app, &mut batch, checkout, account, event.is_none()).await?;
        }
        if let Some(fault) = &facts.unreadable {
            let message = format!("Product {fault}. Its subscribers keep what they had until it is corrected.");
            let condition = Condition::new(AlertKind::UnreadableProduct, &fault.product, Some(message));
            batch.add(alerts::set(&condition, None, now));
            app.want(Job::Announce, now);
        }
        if let Some(event) = event {
            let customer = facts.customer.as_ref().map(|customer| customer.key.id());
            batch.add(events::end(
                event.attempt,
                &Ending { account: Some(account), customer, ..Ending::new(EventStatus::Done, now) },
            ));
            stubs::erase_late_event(&mut batch, account, event.attempt);
        }
        waking = link_customer(app, &mut batch, &owner, facts, loaded);
        straying =
            may_part_a_benefit(facts, stored, &settlement).map(|key| (batch.ask(handovers::stray_benefit(&key)), key));
    }
    let mut woken = vec![];
    if !batch.is_empty() {
        let Some(rows) = unless_lost(app.store.run(batch).await)? else { return Ok(None) };
        woken = waking.map(|slot| rows.all(&slot)).transpose()?.unwrap_or_default();
        if let Some((slot, key)) = straying
            && !rows.all(&slot)?.is_empty()
        {
            // Loading a subscription brings its strays home.
            load(app, Names { subscription: Some(key), ..Names::default() }).await?;
        }
    }
    if !woken.is_empty() {
        app.want(Job::Retry, now);
    }
    let mut known = Box::new(stored.clone());
    known.absorb(facts);
    Ok(Some(Applied::Done { account: owner.account, known, woken }))
}

/// The checkout stays with the account that opened it. If that is in another shard, it is written after the purchase,
/// so its place is not free for a second checkout before the first one's subscription is stored.
async fn record_checkout(
    app: &App,
    batch: &mut Batch,
    checkout: &Checkout,
    buyer: &AccountId,
    is_fresh: bool,
) -> Result<()> {
    let opener =
        if app.store.has_shards() { app.store.first(routes::checkout_holder(&checkout.id)).await? } else { None };
    let account = opener.as_ref().unwrap_or(buyer);
    batch.extend(alerts::note_paid_checkout(checkout, app.now()));
    batch.add(checkouts::record(checkout, account, is_fresh, app.now()));
    batch.add_last(CheckoutStub::of(checkout).save(account));
    Ok(())
}

/// A benefit that is heard of before its subscription goes to its customer's account, which may be another one. So
/// whichever of the two is stored second must look for the first. This gives the subscription to look at.
fn may_part_a_benefit(facts: &Facts, stored: &Snapshot, settlement: &Settlement) -> Option<Key> {
    let key = Names::of_facts(facts).subscription.filter(|key| stored.subscription(key).is_none())?;
    (facts.subscription.is_some() || !settlement.benefits.is_empty()).then_some(key)
}

/// Only a reconciliation keeps findings, so they are worked out only for one.
pub fn add_findings(batch: &mut Batch, origin: &Origin<'_>, findings: impl FnOnce() -> Vec<Finding>) {
    if let Origin::Reconciliation { run, repair, .. } = *origin {
        for finding in findings() {
            batch.add(reconciliations::add_finding(run, &Finding { repaired: repair, ..finding }));
        }
    }
}

/// A customer's first link makes its unmatched events due, and this gives those.
fn link_customer(app: &App, batch: &mut Batch, owner: &Owner, facts: &Facts, loaded: &Loaded) -> Option<Slot<i64>> {
    let (customer, link) = (facts.customer.as_ref()?, loaded.routes.link.as_ref());
    let email = customer.email.as_deref().map(customers::searchable);
    if customer.deleted || link.is_none_or(|link| email.is_some() && link.email != email) {
        batch.add(customers::link(customer, &owner.account, owner.linked_by, app.now()));
    }
    link.is_none().then(|| batch.ask(events::wake_unmatched(&customer.key, app.now())))
}

/// Keeps an event whose facts name no account, until its customer is linked. Gives `None` if that has just happened.
pub async fn leave_unmatched(
    app: &App,
    origin: &Origin<'_>,
    facts: &Facts,
    loaded: &Loaded,
) -> Result<Option<Applied>> {
    if facts.subscription.is_none() && facts.payments.is_empty() && facts.benefits.is_empty() {
        return ignore(app, origin, "no_account", loaded, Batch::default()).await.map(Some);
    }
    if let Some(event) = origin.event() {
        let customer = facts.customer.as_ref().map(|customer| &customer.key);
        let unlinked = customer.filter(|_| loaded.routes.link.is_none());
        let unknown =
            facts.subscription.as_ref().map(|fact| &fact.key).filter(|key| !loaded.routes.holders.contains_key(key));
        let mut batch = Batch::default();
        batch.add(events::guard_unmatched(event.attempt, unlinked, unknown, !facts.payments.is_empty()));
        let ending = Ending { customer: customer.map(Key::id), ..Ending::new(EventStatus::Unmatched, app.now()) };
        batch.add(events::end(event.attempt, &ending));
        if unless_lost(app.store.run(batch).await)?.is_none() {
            return Ok(None);
        }
    }
    Ok(Some(Applied::Unmatched(Box::new(facts.clone()))))
}

/// `batch` is committed with the event's end. The event is kept under the account that it names, to be erased with it.
pub async fn ignore(
    app: &App,
    origin: &Origin<'_>,
    reason: &str,
    loaded: &Loaded,
    mut batch: Batch,
) -> Result<Applied> {
    if let Some(event) = origin.event() {
        let account = loaded.account.as_ref();
        let ending = Ending { message: Some(reason), account, ..Ending::new(EventStatus::Ignored, app.now()) };
        batch.add(events::end(event.attempt, &ending));
        if loaded.snapshot.is_deleted() {
            batch.extend(events::erase_payload(event.attempt));
        }
    }
    if !batch.is_empty() && !origin.is_dry_run() {
        app.store.run(batch).await?;
    }
    Ok(Applied::Ignored)
}

/// A deleted account gets nothing. Money that it pays after its deletion raises an alert until it is given back.
pub async fn drop_for_deleted(
    app: &App,
    origin: &Origin<'_>,
    account: &AccountId,
    facts: &Facts,
    loaded: &Loaded,
) -> Result<Applied> {
    let (mut batch, mut told) = (Batch::default(), Snapshot::default());
    told.absorb(facts);
    for (key, payment) in &told.payments {
        let is_kept = !payment.is_reversed_in_full();
        let came_before = is_kept && Some(payment.fact.paid_at) < loaded.snapshot.deleted_at();
        if came_before || !payment.fact.amount.is_positive() || loaded.snapshot.payment(key).is_some() {
            continue;
        }
        let message = is_kept
            .then(|| format!("Payment {} is for an account that has been deleted, and granted nothing.", key.id()));
        let condition = Condition::new(AlertKind::PaymentForDeletedAccount, key.as_str(), message);
        batch.add(alerts::set(&condition, Some(account), app.now()));
        app.want(Job::Announce, app.now());
    }
    ignore(app, origin, "account_deleted", loaded, batch).await
}

//! Moves a subscription, a payment or a pass, with all that is its own, from one account to another.
//!
//! It takes two batches: the records leave the old account, and then they reach the new one. After a crash in between
//! they wait in the table `handovers`. Whatever next loads the subscription or the new account finishes the move, and
//! the sweep does if nothing else has.
//!
//! With shards that table is the directory's. The records leave a shard under an intent, and reach one as a parcel.

use billing::snapshot::Names;
use billing::{AccountId, BalanceName, Key};

use super::intents;
use crate::App;
use crate::account::handover::{self, Departure};
use crate::account::ledger::Ledger;
use crate::account::{accounts, parcels};
use crate::app::agenda::Job;
use crate::directory::intents::{Intent, IntentKind};
use crate::directory::{handovers, routes, stubs};
use crate::error::{Result, unless_lost};
use crate::ports::Place;
use crate::store::guards::Guard;
use crate::store::{Batch, StoreError};

/// Does nothing if the old account has changed since the move was decided. The caller must then load it again anyway.
pub async fn hand_over(app: &App, from: &AccountId, departure: &Departure<'_>) -> Result<()> {
    let balances = app.store.all(handover::balances(from, departure.subject)).await?;
    // Both accounts are left due, and the sweep settles whichever nothing else does.
    let home = app.store.home(from).await?;
    app.want(Job::Sweep(home), app.now());
    let has_left = match home {
        Place::Directory => leave_directory(app, from, departure, &balances).await?,
        Place::Shard(_) => leave_shard(app, from, departure, &balances).await?,
    };
    if has_left { finish(app, departure.subject, departure.to, &balances).await } else { Ok(()) }
}

fn send(app: &App, batch: &mut Batch, from: &AccountId, departure: &Departure<'_>, balances: &[BalanceName]) {
    Ledger::new(batch, from, app.now(), app.host.random()).send(departure, balances, app.settings.notify.is_some());
    app.want_for(from, Job::Notify, app.now());
}

async fn leave_directory(
    app: &App,
    from: &AccountId,
    departure: &Departure<'_>,
    balances: &[BalanceName],
) -> Result<bool> {
    let mut batch = Batch::in_directory();
    send(app, &mut batch, from, departure, balances);
    handovers::note_departure(&mut batch, departure.subject, from, departure.to);
    Ok(unless_lost(app.store.run(batch).await)?.is_some())
}

async fn leave_shard(app: &App, from: &AccountId, departure: &Departure<'_>, balances: &[BalanceName]) -> Result<bool> {
    let (&Departure { subject, to, .. }, mut batch) = (departure, Batch::default());
    let intent = Intent {
        to: Some(to.clone()),
        subject: Some(subject.clone()),
        ..Intent::new(from, app.new_id("parcel"), IntentKind::Handover)
    };
    // The stubs of the subject go too, and some may be claims of an account that has no row yet.
    batch.add(accounts::fence(from));
    send(app, &mut batch, from, departure, balances);
    parcels::pack(&mut batch, from, subject, to, &intent.id);
    if intents::carry_out(app, &intent, batch).await?.is_some() {
        return Ok(true);
    }
    // Nothing leaves a shard's account while something is on its way there, and the caller may never load that account.
    for arrival in app.store.one(routes::look_up(&Names::of_account(from))).await?.arrivals {
        finish(app, &arrival.subject, &arrival.to, &arrival.balances).await?;
    }
    Ok(false)
}

/// Takes in the records that have left for the account. It is safe to repeat.
/// It does nothing if a grant has arrived for none of `balances`, and the caller's next load then finds that.
pub async fn finish(app: &App, subject: &Key, to: &AccountId, balances: &[BalanceName]) -> Result<()> {
    let home = app.store.home(to).await?;
    app.want(Job::Sweep(home), app.now());
    app.want(Job::Notify(home), app.now());
    if home != Place::Directory {
        return deliver_parcel(app, subject, to, balances).await;
    }
    let mut batch = Batch::in_directory();
    receive(app, &mut batch, subject, to, balances);
    unless_lost(app.store.run(batch).await).map(drop)
}

fn receive(app: &App, batch: &mut Batch, subject: &Key, to: &AccountId, balances: &[BalanceName]) {
    Ledger::new(batch, to, app.now(), app.host.random()).receive(subject, balances, app.settings.notify.is_some());
}

async fn deliver_parcel(app: &App, subject: &Key, to: &AccountId, balances: &[BalanceName]) -> Result<()> {
    let mut batch = Batch::default();
    let parcel = handovers::next_parcel(&mut batch, subject, to, &app.new_id("parcel"));
    let unfinished = batch.ask(crate::directory::intents::unfinished());
    let rows = app.store.run(batch).await?;
    // Finished later, the account's own departure would drop the stubs of what arrives. No new one can begin now.
    for intent in rows.all(&unfinished)?.iter().filter(|intent| intent.account == *to) {
        intents::finish(app, intent).await?;
    }
    let parcel = rows.all(&parcel)?;
    let Some(id) = parcel.first().map(|row| &row.parcel) else { return Ok(()) };

    let mut batch = Batch::default();
    batch.add(parcels::carry_out(to, id));
    batch.extend(parcel.iter().map(|row| parcels::unpack(to, subject, row)));
    receive(app, &mut batch, subject, to, balances);
    match app.store.run(batch).await {
        Ok(_) | Err(StoreError::Conflict(Guard::Decided)) => {}
        failure => return unless_lost(failure).map(drop),
    }
    let mut batch = Batch::default();
    stubs::put_parcel(&mut batch, to, id);
    batch.add(handovers::remove_parcel(to, id));
    batch.extend(handovers::count_parcel(app.store.likely_home(to)));
    Ok(app.store.run(batch).await.map(drop)?)
}

//! Changes that a shard and the directory must both make: a departure, a deletion, and giving up a claim.
//!
//! The directory first notes an intent, which keeps everything else away from the account's stubs. The shard then makes
//! the change and notes that it has. Last, the directory follows and drops the intent. Whoever meets an intent finishes
//! it in the same way, and aborts it if the shard has not made the change yet. So a request may die at any step.

use billing::{AccountId, Key};

use crate::App;
use crate::account::{accounts, parcels};
use crate::app::agenda::Job;
use crate::directory::intents::{self, Intent, IntentKind};
use crate::directory::{erasure, handovers, stubs};
use crate::error::{Result, unless_lost};
use crate::ports::Place;
use crate::store::Batch;

/// Commits a batch of the intent's account, and has the directory follow. Gives `None` if another request came first,
/// and otherwise the events that a deletion has made due.
pub async fn carry_out(app: &App, intent: &Intent, mut batch: Batch) -> Result<Option<Vec<i64>>> {
    batch.add_first(intent.begin(app.now()));
    batch.add(parcels::carry_out(&intent.account, &intent.id));
    if unless_lost(app.store.run(batch).await)?.is_some() {
        return finish(app, intent).await.map(Some);
    }
    finish_all_about(app, &[&intent.account].into_iter().chain(&intent.to).collect::<Vec<_>>()).await?;
    Ok(None)
}

pub async fn finish_all_about(app: &App, accounts: &[&AccountId]) -> Result<()> {
    for intent in app.store.all(intents::unfinished()).await? {
        if accounts.iter().any(|account| intent.concerns(account)) {
            finish(app, &intent).await?;
        }
    }
    Ok(())
}

/// It is safe to repeat. Gives the events that a deletion has made due.
pub async fn finish(app: &App, intent: &Intent) -> Result<Vec<i64>> {
    let (Intent { account, id, .. }, mut batch, now) = (intent, Batch::default(), app.now());
    let (is_done, parcel) = (batch.ask(parcels::abort(account, id)), batch.ask(parcels::packed(account, id)));
    let benefits = batch.ask(accounts::benefit_keys(account));
    let rows = app.store.run(batch).await?;
    let (is_done, parcel, benefits) = (rows.one(&is_done)?, rows.all(&parcel)?, rows.all(&benefits)?);

    let (mut batch, mut unfinished) = (Batch::default(), None);
    batch.add(intent.guard());
    if is_done {
        stubs::keep_benefits(&mut batch, account, &benefits);
    }
    if let Some((subject, to)) = intent.subject.as_ref().zip(intent.to.as_ref()).filter(|_| is_done) {
        batch.extend(parcel.iter().map(|row| handovers::add_to_parcel(subject, to, row)));
        batch.add(handovers::move_alerts(subject, account, to));
        batch.extend(handovers::count_parcel(app.store.likely_home(account)));
        stubs::remove(&mut batch, account, subject);
    } else if is_done && intent.kind == IntentKind::Deletion {
        stubs::mark_deleted(&mut batch, account, now);
        unfinished = Some(erasure::erase(&mut batch, account, now));
        app.want(Job::Retry, now);
    }
    batch.add(intent.end());
    let rows = unless_lost(app.store.run(batch).await)?;
    if !parcel.is_empty() {
        app.store.write(parcels::discard(account, Some(id))).await?;
    }
    Ok(rows.zip(unfinished).map(|(rows, slot)| rows.all(&slot)).transpose()?.unwrap_or_default())
}

/// Frees the objects that the account has claimed and not stored, so that another account can have them.
/// It does nothing if another request comes first.
pub async fn release_claims(app: &App, account: &AccountId, keys: &[Key]) -> Result<()> {
    // An account in the directory makes no claims. Its object has only left between two reads.
    if app.store.home(account).await? == Place::Directory {
        return Ok(());
    }
    let (intent, mut batch) = (Intent::new(account, app.new_id("intent"), IntentKind::Release), Batch::default());
    batch.add_first(intent.begin(app.now()));
    // The request that made the claim may only be slow.
    batch.add(accounts::fence(account));
    let lacking = batch.ask(accounts::lacks(account, keys));
    let Some(rows) = unless_lost(app.store.run(batch).await)? else { return Ok(()) };

    let mut batch = Batch::default();
    batch.add(intent.guard());
    stubs::release(&mut batch, account, &rows.all(&lacking)?);
    batch.add(intent.end());
    unless_lost(app.store.run(batch).await).map(drop)
}

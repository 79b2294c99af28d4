//! Settles an account and commits the result.

use billing::AccountId;
use billing::facts::Facts;
use billing::settle::{Occasion, Settlement, settle};
use billing::snapshot::{Names, Snapshot};

use super::loading::load_account;
use crate::App;
use crate::account::settlement::Commit;
use crate::account::snapshot;
use crate::app::agenda::Job;
use crate::directory::{alerts, handovers, stubs};
use crate::error::{Error, Result, unless_lost};
use crate::ports::Place;
use crate::store::{Batch, StoreError};

/// What the account would be now, on what is stored.
pub fn settled(app: &App, account: &AccountId, stored: &Snapshot, occasion: Occasion<'_>) -> Settlement {
    settle(account, stored, &Facts::default(), occasion, &app.settings.policy, app.now())
}

/// Adds a settlement to a batch: the account's part, and the directory's.
pub fn write(app: &App, batch: &mut Batch, commit: &Commit<'_>) {
    write_own_part(app, batch, commit);
    let new_keys = commit.new_keys();
    if !new_keys.is_empty() {
        batch.add_first(handovers::guard_new(&new_keys));
    }
    for condition in &commit.settlement.conditions {
        batch.add(alerts::set(condition, Some(commit.account), commit.settlement.at));
        app.want(Job::Announce, app.now());
    }
    if app.store.has_shards() {
        stubs::update(batch, commit);
    }
}

fn write_own_part(app: &App, batch: &mut Batch, commit: &Commit<'_>) {
    let &Commit { account, settlement, .. } = commit;
    commit.write(batch, app.settings.notify.is_some(), app.host.random());
    if settlement.bills_overage() {
        app.want_for(account, Job::Collect, settlement.at);
    }
    if settlement.noteworthy {
        app.want_for(account, Job::Notify, settlement.at);
    }
}

/// Loads the account, and adds its settlement to the batch.
///
/// A shard can do without the directory, so that the app goes on while that is down. The alerts that this leaves out
/// are set by the account's next settlement, or else by the daily reconciliation. A handover that is on its way is not
/// seen either, so the account is settled as it would have been just before that began, and again when it arrives.
pub async fn add_settlement(app: &App, batch: &mut Batch, account: &AccountId, occasion: Occasion<'_>) -> Result<()> {
    match load_account(app, account).await {
        Err(Error::Store(StoreError::Unavailable(_))) if app.store.likely_home(account) != Place::Directory => {
            let stored = &app.store.one(snapshot::load(&Names::of_account(account))).await?;
            let settlement = &settled(app, account, stored, occasion);
            write_own_part(app, batch, &Commit { account, stored, facts: &Facts::default(), settlement, event: None });
        }
        stored => {
            let stored = &stored?;
            write_stored(app, batch, account, stored, &settled(app, account, stored, occasion));
        }
    }
    Ok(())
}

/// Adds a settlement that no new fact has caused.
pub fn write_stored(app: &App, batch: &mut Batch, account: &AccountId, stored: &Snapshot, settlement: &Settlement) {
    write(app, batch, &Commit { account, stored, facts: &Facts::default(), settlement, event: None });
}

/// Settles and commits what has been loaded. Returns `false` if another request came first.
pub async fn settle_loaded(app: &App, account: &AccountId, stored: &Snapshot, occasion: Occasion<'_>) -> Result<bool> {
    let mut batch = Batch::default();
    write_stored(app, &mut batch, account, stored, &settled(app, account, stored, occasion));
    Ok(unless_lost(app.store.run(batch).await)?.is_some())
}

/// Loads, settles and commits an account. Returns `false` if another request came first.
pub async fn settle_account(app: &App, account: &AccountId, occasion: Occasion<'_>) -> Result<bool> {
    settle_loaded(app, account, &load_account(app, account).await?, occasion).await
}

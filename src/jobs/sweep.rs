//! Settles the accounts that have something due.

use billing::AccountId;
use billing::alerts::{AlertKind, Condition};
use billing::settle::Occasion;
use billing::snapshot::Names;
use billing::time::MINUTE;

use crate::App;
use crate::account::accounts;
use crate::app::agenda::Job;
use crate::directory::{alerts, routes};
use crate::error::{Error, Result};
use crate::ports::Place;
use crate::settling::commit::{settle_account, settled, write_stored};
use crate::settling::loading::Loading;
use crate::store::{Batch, StoreError};

const PAGE: i64 = 25;
/// What settling one account twice may need, with a handover to finish first.
const CALLS_FOR_ONE: u32 = 10;

/// Settles a page of accounts in one batch. If that fails it takes them one by one, so that one cannot stop the rest.
pub async fn step(app: &App, place: Place) -> Result<()> {
    let mut due = app.store.all(routes::due_accounts(app.now(), PAGE).at(place)).await?;
    let mut has_more = i64::try_from(due.len()) == Ok(PAGE);
    due.dedup();
    let left = if due.is_empty() { vec![] } else { settle_together(app, &due).await.unwrap_or(due) };
    let mut outcome = Ok(());
    for account in &left {
        if !app.has_room(CALLS_FOR_ONE) {
            has_more = true;
            break;
        }
        // An account whose shard is down cannot even be set aside, and must not hold up the others.
        outcome = outcome.and(settle_alone(app, account).await);
    }
    if has_more && outcome.is_ok() {
        app.want(Job::Sweep(place), app.now());
    }
    outcome
}

/// Gives the accounts that are left, because they have a handover to finish first.
async fn settle_together(app: &App, accounts: &[AccountId]) -> Result<Vec<AccountId>> {
    let mut batch = Batch::default();
    let loads: Vec<_> =
        accounts.iter().map(|account| Loading::new(app, &mut batch, Names::of_account(account))).collect();
    let rows = app.store.run(batch).await?;
    let (mut batch, mut left) = (Batch::default(), vec![]);
    for (account, loading) in accounts.iter().zip(&loads) {
        match loading.read(&rows)?.if_complete().map(|loaded| loaded.snapshot) {
            Some(stored) => {
                write_stored(app, &mut batch, account, &stored, &settled(app, account, &stored, Occasion::Routine));
            }
            None => left.push(account.clone()),
        }
    }
    if !batch.is_empty() {
        app.store.run(batch).await?;
    }
    Ok(left)
}

async fn settle_alone(app: &App, account: &AccountId) -> Result<()> {
    if matches!(settle_account(app, account, Occasion::Routine).await, Ok(true)) {
        return Ok(());
    }
    let message = match settle_account(app, account, Occasion::Routine).await {
        Ok(true) => return Ok(()),
        Ok(false) => "An account has something due, and its changes keep being refused.".to_owned(),
        Err(
            error @ (Error::OutOfCalls(_)
            | Error::Store(StoreError::Moving | StoreError::Paused | StoreError::Exporting)),
        ) => return Err(error),
        Err(error) => format!("An account has a grant or an expiry due, and cannot be updated: {error}."),
    };
    let (mut batch, now) = (Batch::default(), app.now());
    batch.add(accounts::skip(account, now.plus(10 * MINUTE)));
    batch.add(alerts::set(
        &Condition::new(AlertKind::BrokenAccount, account.as_str(), Some(message)),
        Some(account),
        now,
    ));
    Ok(app.store.run(batch).await.map(drop)?)
}

//! Deleting an account: what is personal is erased, and the amounts stay.

use billing::AccountId;
use billing::settle::Occasion;
use serde_json::json;

use crate::App;
use crate::account::{accounts, charges, parcels};
use crate::app::agenda::Job;
use crate::archiving::erasing;
use crate::directory::erasure;
use crate::directory::intents::{Intent, IntentKind};
use crate::error::{Error, Result, unless_lost};
use crate::inbox::attempt;
use crate::ports::Place;
use crate::selling::buyer;
use crate::settling::commit::{settle_account, settled};
use crate::settling::intents;
use crate::settling::loading::load_account;
use crate::store::Batch;

const TRIES: usize = 5;

pub async fn delete(app: &App, account: &AccountId) -> Result<()> {
    for _ in 0..TRIES {
        buyer::close_for_good(app, account).await?;
        settle_account(app, account, Occasion::Routine).await?;
        let stored = load_account(app, account).await?;
        if let Some(live) = settled(app, account, &stored, Occasion::Routine).standing.billed().next() {
            return Err(Error::AlreadySubscribed(format!("subscription {} is live; cancel it first", live.id)));
        }
        let Some(unfinished) = erase(app, account, stored.account.map_or(0, |record| record.version)).await? else {
            if let Some(charge) = app.store.first(charges::pending(account)).await? {
                return Err(Error::AlreadySubscribed(format!("charge {charge} is being made; try again later")));
            }
            continue;
        };
        if !unfinished.is_empty() {
            app.want(Job::Retry, app.now());
            attempt::run_now(app, unfinished).await;
        }
        if let Err(error) = erasing::begin(app, account).await {
            app.log("warn", "archive", json!({"account_id": account, "error": error.to_string()}));
        }
        return Ok(());
    }
    Err(Error::Contended)
}

/// Gives the account's unfinished events, or `None` if the account has changed since `version` or is busy.
async fn erase(app: &App, account: &AccountId, version: i64) -> Result<Option<Vec<i64>>> {
    let now = app.now();
    if app.store.home(account).await? == Place::Directory {
        let mut batch = Batch::in_directory();
        accounts::erase(&mut batch, account, version, now);
        let unfinished = erasure::erase(&mut batch, account, now);
        return Ok(unless_lost(app.store.run(batch).await)?.map(|rows| rows.all(&unfinished)).transpose()?);
    }
    let mut batch = Batch::default();
    accounts::erase(&mut batch, account, version, now);
    batch.add(parcels::discard(account, None));
    intents::carry_out(app, &Intent::new(account, app.new_id("intent"), IntentKind::Deletion), batch).await
}

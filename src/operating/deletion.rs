//! Deleting an account: what is personal is erased, and the amounts stay.

use billing::AccountId;
use billing::settle::Occasion;
use serde_json::json;

use crate::App;
use crate::account::{accounts, charges};
use crate::app::agenda::Job;
use crate::archiving::erasing;
use crate::directory::erasure;
use crate::error::{Error, Result, unless_lost};
use crate::inbox::attempt;
use crate::selling::buyer;
use crate::settling::commit::{settle_account, settled};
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
        let (mut batch, now) = (Batch::default(), app.now());
        accounts::erase(&mut batch, account, stored.account.map_or(0, |record| record.version), now);
        let unfinished = erasure::erase(&mut batch, account, now);
        let Some(rows) = unless_lost(app.store.run(batch).await)? else {
            if let Some(charge) = app.store.first(charges::pending(account)).await? {
                return Err(Error::AlreadySubscribed(format!("charge {charge} is being made; try again later")));
            }
            continue;
        };
        let unfinished = rows.all(&unfinished)?;
        if !unfinished.is_empty() {
            app.want(Job::Retry, now);
            attempt::run_now(app, unfinished).await;
        }
        if let Err(error) = erasing::begin(app, account).await {
            app.log("warn", "archive", json!({"account_id": account, "error": error.to_string()}));
        }
        return Ok(());
    }
    Err(Error::Contended)
}

//! Applies what is due before the app is answered, so that a late job never shows a wrong balance.

use billing::AccountId;
use billing::settle::Occasion;
use billing::time::Time;
use serde::de::DeserializeOwned;

use crate::App;
use crate::account::accounts::{self, Gate, Usage};
use crate::error::{Error, Result};
use crate::settling::commit::add_settlement;
use crate::store::guards::Guard;
use crate::store::{Batch, Query, Rows, StoreError};

const TRIES: usize = 10;

/// Only the app's own use of an account earns free and daily credits.
pub fn usage(app: &App, occasion: Occasion<'_>) -> Option<Usage> {
    matches!(occasion, Occasion::Use).then(|| Usage::new(&app.settings.policy.free_plan))
}

/// Runs a batch that does nothing while something is due. `answer` then gives `None`, and the batch runs again behind
/// the account's settlement. That is one round trip with nothing due, and otherwise three.
pub async fn gated<Slots, T>(
    app: &App,
    account: &AccountId,
    occasion: Occasion<'_>,
    build: impl Fn(&mut Batch, Time) -> Slots,
    answer: impl Fn(&Rows, Slots) -> Result<Option<T>>,
) -> Result<T> {
    let mut is_due = false;
    for _ in 0..TRIES {
        let mut batch = Batch::default();
        if is_due {
            add_settlement(app, &mut batch, account, occasion).await?;
        }
        let slots = build(&mut batch, app.now());
        is_due = match app.store.run(batch).await {
            // Whoever came first has applied the same, so losing is as good as winning.
            Err(StoreError::Conflict(guard)) if is_due && guard != Guard::OneHoldPerKey => false,
            rows => match answer(&rows?, slots)? {
                Some(answer) => return Ok(answer),
                None => true,
            },
        };
    }
    Err(Error::Contended)
}

/// Lists something of an account once nothing is due. Listing is no use of the account.
pub async fn list<T: DeserializeOwned>(
    app: &App,
    account: &AccountId,
    query: impl Fn(Time) -> Query<T>,
) -> Result<Vec<T>> {
    let build = |batch: &mut Batch, now| (batch.ask(accounts::gate(account, now, None)), batch.ask(query(now)));
    let answer = |rows: &Rows, (gate, items)| match rows.one(&gate)? {
        Gate::Due => Ok(None),
        Gate::Ready | Gate::Deleted => Ok(Some(rows.all(&items)?)),
    };
    gated(app, account, Occasion::Routine, build, answer).await
}

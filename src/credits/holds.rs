//! Holds. With nothing due, each request is one round trip.

use billing::settle::Occasion;
use billing::standing::BalanceView;
use billing::time::Time;
use billing::wallet::HoldStatus;
use billing::{AccountId, Credits};

use super::accounts::balance_view;
use super::follow_ups::{wake_jobs, watchers};
use super::gate::{gated, usage};
use super::idempotency::{Keyed, book};
use super::spends::not_enough;
use crate::App;
use crate::account::accounts::{self, Gate};
use crate::account::entries::{EntryKind, Source};
use crate::account::holds::{self, Closing, Hold};
use crate::account::ledger::Ledger;
use crate::account::spends::{Draw, FollowUps, KeyedRequest, Outcome};
use crate::error::{Error, Result};
use crate::hash::hash;
use crate::store::guards::Guard;
use crate::store::{Batch, Rows, Slot, StoreError};

#[derive(Debug)]
pub struct Held {
    pub hold: Hold,
    pub balance: BalanceView,
    /// An earlier request with the same key made the hold.
    pub replayed: bool,
}

/// `expires_in` is in seconds.
pub async fn open(app: &App, keyed: &Keyed, amount: Credits, expires_in: i64) -> Result<Held> {
    let account = &keyed.account;
    let id = format!("hold_{}", hash(&(account, &keyed.key)));
    let request_hash = keyed.hash(EntryKind::Hold, &(amount, expires_in));
    let entry = keyed.entry(EntryKind::Hold, Source::of_hold(&id), &request_hash);
    let request = KeyedRequest { entry, usage: usage(app, Occasion::Use) };
    let draw = Draw { balance: &keyed.balance, amount };
    let build = |batch: &mut Batch, now: Time| {
        // A hold of 0 has no entry to tell whether it is new.
        let before = (amount == Credits::ZERO).then(|| batch.ask(holds::get(account, &id)));
        let (outcome, follow_ups) = Ledger::new(batch, account, now, app.host.random()).hold(
            &request,
            &id,
            draw,
            now.plus(expires_in),
            watchers(app),
        );
        (before, outcome, follow_ups, batch.ask(holds::get(account, &id)))
    };
    let answer =
        |rows: &Rows,
         (before, outcome, follow_ups, after): (Option<Slot<Hold>>, Slot<Outcome>, FollowUps, Slot<Hold>)| {
            wake_jobs(app, account, rows, &follow_ups)?;
            let outcome = rows.one(&outcome)?;
            let is_due = outcome.gate == Gate::Due;
            let Some(booked) = book(app, outcome, &request_hash, not_enough(amount))? else { return Ok(None) };
            let existed = before.map(|before| rows.first(&before)).transpose()?.flatten().is_some();
            match rows.first(&after)?.filter(|hold| hold.request == request_hash) {
                // A repeated request shows the hold as it is now, which may be expired.
                Some(_) if is_due && booked.replayed => Ok(None),
                Some(hold) => Ok(Some(Held { hold, balance: booked.balance, replayed: booked.replayed || existed })),
                None => Err(Error::key_reused()),
            }
        };
    gated(app, account, Occasion::Use, build, answer).await.map_err(|error| match error {
        // The key has made a hold of 0, which only the hold's own id remembers.
        Error::Store(StoreError::Conflict(Guard::OneHoldPerKey)) => Error::key_reused(),
        other => other,
    })
}

pub async fn read(app: &App, account: &AccountId, id: &str) -> Result<Hold> {
    Ok(read_after(app, account, id, None).await?.hold)
}

/// Without a cost, the whole hold is spent.
pub async fn capture(app: &App, account: &AccountId, id: &str, cost: Option<Credits>) -> Result<Held> {
    let held = read_after(app, account, id, Some(Closing::Capture(cost))).await?;
    if held.hold.status == HoldStatus::Released { Err(Error::HoldClosed("released")) } else { Ok(held) }
}

/// A hold that has expired has given its credits back already, and stays expired.
pub async fn release(app: &App, account: &AccountId, id: &str) -> Result<Held> {
    let held = read_after(app, account, id, Some(Closing::Release)).await?;
    if held.hold.status == HoldStatus::Captured { Err(Error::HoldClosed("captured")) } else { Ok(held) }
}

/// Closes the hold if that is asked for, and reads it in the same batch. Only closing it counts as use.
async fn read_after(app: &App, account: &AccountId, id: &str, closing: Option<Closing>) -> Result<Held> {
    let occasion = if closing.is_some() { Occasion::Use } else { Occasion::Routine };
    let usage = usage(app, occasion);
    let build = |batch: &mut Batch, now| {
        let mut ledger = Ledger::new(batch, account, now, app.host.random());
        let follow_ups = closing.and_then(|closing| ledger.close_hold(id, closing, usage.as_ref(), watchers(app)));
        let gate = batch.ask(accounts::gate(account, now, usage.as_ref()));
        (follow_ups, gate, batch.ask(holds::get(account, id)), batch.ask(holds::balance(account, id)))
    };
    let answer = |rows: &Rows, (follow_ups, gate, hold, balance): (Option<FollowUps>, _, _, _)| {
        follow_ups.map(|follow_ups| wake_jobs(app, account, rows, &follow_ups)).transpose()?;
        match (rows.one(&gate)?, rows.first(&hold)?) {
            (Gate::Deleted, _) => Err(Error::deleted()),
            (_, None) => Err(Error::NotFound("the account has no hold with that id".into())),
            (Gate::Due, _) => Ok(None),
            (Gate::Ready, Some(hold)) => {
                Ok(Some(Held { hold, balance: balance_view(app, rows.one(&balance)?), replayed: false }))
            }
        }
    };
    gated(app, account, occasion, build, answer).await
}

//! Spends, their refunds, and the app's grants. With nothing due, each is one round trip.

use billing::balances::MOST_NAMED_BALANCES;
use billing::grants::{GrantKind, NewGrant};
use billing::settle::Occasion;
use billing::standing::Balance;
use billing::time::Time;
use billing::{BalanceName, Credits, MAX_BALANCE};

use super::follow_ups::{wake_jobs, watchers};
use super::gate::{gated, usage};
use super::idempotency::{Booked, Keyed, book};
use crate::App;
use crate::account::entries::{Cause, EntryKind, Source};
use crate::account::entry_ids::EntryId;
use crate::account::ledger::Ledger;
use crate::account::spends::{Draw, FollowUps, KeyedRequest, Outcome};
use crate::app::agenda::Job;
use crate::error::{Error, Result};
use crate::store::{Batch, Rows, Slot};

pub(super) fn not_enough(needed: Credits) -> impl FnOnce(Balance) -> Option<Error> {
    move |balance| needed.is_positive().then_some(Error::Insufficient { available: balance.available, needed })
}

pub fn too_many_balances(balance: &BalanceName) -> Error {
    Error::Invalid(format!(
        "`{balance}` is one balance too many: an account can have {MOST_NAMED_BALANCES} besides `credits`"
    ))
}

/// A spend that can be added to a batch, as often as it has to be tried.
pub struct Spend {
    pub(super) keyed: Keyed,
    amount: Credits,
    hash: String,
}

impl Spend {
    pub fn new(keyed: Keyed, amount: Credits) -> Self {
        Self { hash: keyed.hash(EntryKind::Spend, &amount), keyed, amount }
    }

    pub(super) fn add(&self, app: &App, batch: &mut Batch, now: Time) -> SpendSlots {
        let entry = self.keyed.entry(EntryKind::Spend, Source::of(Cause::Request), &self.hash);
        let request = KeyedRequest { entry, usage: usage(app, Occasion::Use) };
        let draw = Draw { balance: &self.keyed.balance, amount: self.amount };
        Ledger::new(batch, &self.keyed.account, now, app.host.random()).spend(&request, draw, watchers(app))
    }

    /// Gives `None` if the account has something due, so that nothing was spent.
    pub(super) fn answer(&self, app: &App, rows: &Rows, (outcome, follow_ups): &SpendSlots) -> Result<Option<Booked>> {
        wake_jobs(app, &self.keyed.account, rows, follow_ups)?;
        book(app, rows.one(outcome)?, &self.hash, not_enough(self.amount))
    }
}

pub(super) type SpendSlots = (Slot<Outcome>, FollowUps);

pub async fn spend(app: &App, spend: &Spend) -> Result<Booked> {
    let build = |batch: &mut Batch, now| spend.add(app, batch, now);
    gated(app, &spend.keyed.account, Occasion::Use, build, |rows, slots| spend.answer(app, rows, &slots)).await
}

/// Without an amount, it refunds all that has not been refunded yet.
pub async fn refund(app: &App, keyed: &Keyed, entry_id: &str, amount: Option<Credits>) -> Result<Booked> {
    let unless = if app.archive.is_some() { ", or it has been archived" } else { "" };
    let no_spend =
        || Error::NotFound(format!("the account has no spend, and no captured hold, with that entry id{unless}"));
    let spend = EntryId::read(entry_id).ok_or_else(no_spend)?;
    let hash = keyed.hash(EntryKind::SpendRefund, &(spend.seq, amount));
    let source = Source { entry: Some(entry_id.into()), ..Source::of(Cause::Request) };
    let entry = keyed.entry(EntryKind::SpendRefund, source, &hash);
    let request = KeyedRequest { entry, usage: usage(app, Occasion::Use) };
    let build = |batch: &mut Batch, now| {
        Ledger::new(batch, &keyed.account, now, app.host.random()).refund(&request, spend, amount)
    };
    let answer = |rows: &Rows, (outcome, left)| {
        let refusal = match rows.first::<Credits>(&left)? {
            None => Some(no_spend()),
            Some(_) if amount == Some(Credits::ZERO) => None,
            Some(left) => {
                Some(Error::Invalid(format!("`amount` is more than can be refunded: {left} of this spend is left")))
            }
        };
        book(app, rows.one(&outcome)?, &hash, |_| refusal)
    };
    gated(app, &keyed.account, Occasion::Use, build, answer).await
}

pub async fn grant(
    app: &App,
    keyed: &Keyed,
    kind: GrantKind,
    amount: Credits,
    expires_at: Option<Time>,
) -> Result<Booked> {
    let entry_kind = if kind == GrantKind::Bonus { EntryKind::Bonus } else { EntryKind::Purchase };
    let hash = keyed.hash(entry_kind, &(amount, expires_at));
    // A grant may come from an operator, and is not the use that earns a month of free credits.
    let request = KeyedRequest { entry: keyed.entry(entry_kind, Source::of(Cause::Request), &hash), usage: None };
    let build = |batch: &mut Batch, now| {
        let grant = NewGrant { expires_at, ..NewGrant::new(kind, amount, now) };
        Ledger::new(batch, &keyed.account, now, app.host.random()).grant(
            &request,
            &keyed.balance,
            &grant,
            app.settings.notify.is_some(),
        )
    };
    let refusal = |balance: Balance| match expires_at {
        Some(at) if at <= app.now() => Some(Error::Invalid("`expires_at` is not in the future".into())),
        _ if !amount.is_positive() => None,
        _ if (balance.available - balance.debt + balance.held + amount).0 > MAX_BALANCE => {
            Some(Error::Invalid("`amount` would take the balance past 10^15".into()))
        }
        _ => Some(too_many_balances(&keyed.balance)),
    };
    let answer = |rows: &Rows, outcome| book(app, rows.one(&outcome)?, &hash, refusal);
    let booked = gated(app, &keyed.account, Occasion::Routine, build, answer).await?;
    if booked.entry.is_some() {
        app.want_for(&keyed.account, Job::Notify, app.now());
    }
    Ok(booked)
}

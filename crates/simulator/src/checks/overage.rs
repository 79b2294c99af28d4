//! Overage is billed once, for what was used, when its window is over.

use serde_json::Value;
use tallyhook_sandbox::{Invoice, InvoiceStatus, Time};

use super::charges::issued_for;
use super::number;
use crate::Checked;
use crate::balance::Balance;
use crate::catalog::Meter;
use crate::model::View;
use crate::workload::{Account, Habit};
use crate::world::World;

/// The overage of a balance that is spent only at quiet points.
#[derive(Debug, Default)]
pub struct Overage {
    /// How many of its invoices are accounted for.
    invoices: usize,
    unbilled: Option<Use>,
}

#[derive(Debug)]
struct Use {
    amount: i64,
    subscription: String,
    price: String,
    at: Time,
}

impl Overage {
    /// A negative amount has come back.
    pub fn add(&mut self, view: View, amount: i64) {
        let Some((subscription, price)) = view.overage_plans().pop().filter(|_| amount != 0) else { return };
        let amount = amount + self.unbilled.as_ref().map_or(0, |earlier| earlier.amount);
        self.unbilled =
            (amount > 0).then(|| Use { amount, subscription: subscription.id.clone(), price, at: view.now });
    }
}

fn units(amount: i64, meter: &Meter) -> i64 {
    (amount + meter.unit - 1) / meter.unit
}

fn bills<'a>(view: View<'a>, meters: &[&'a Meter]) -> Vec<(&'a Invoice, &'a Meter)> {
    let prices: Vec<_> = meters.iter().map(|meter| meter.price.as_str()).collect();
    let invoices = issued_for(view.truth, view.account, &prices).into_iter();
    invoices.filter_map(|it| Some((it, *meters.iter().find(|meter| meter.price == it.lines[0].price)?))).collect()
}

/// Without a card there is no attempt that could fail. The invoice is then left to Stripe, as one that was declined is.
fn is_past_due(invoice: &Invoice) -> bool {
    let is_left_to_stripe = invoice.one_off.as_ref().is_some_and(|it| it.auto_advance);
    let is_settled = matches!(invoice.status, InvoiceStatus::Paid | InvoiceStatus::Void);
    !is_settled && (is_left_to_stripe || !invoice.failures.is_empty())
}

impl World {
    /// How far a spend may go past the balance now. None if the rules leave open which subscription decides.
    pub fn overage_room(&mut self, account: usize, balance: Balance) -> Option<i64> {
        let meters = self.catalog.meters.clone();
        self.view(account, |view, state, _| {
            let (view, shown) = (view.on(balance), balance.of(&state.shown));
            let is_past_due = bills(view, &meters.iter().collect::<Vec<_>>()).iter().any(|bill| is_past_due(bill.0));
            match view.overage_plans()[..] {
                _ if is_past_due || number(&shown["debt"]) > 0 => Some(0),
                [(subscription, _)] if !view.may_go_over(subscription) => Some(0),
                [] | [_] => Some((number(&shown["overage"]["limit"]) - number(&shown["overage"]["used"])).max(0)),
                _ => None,
            }
        })
    }

    pub(super) fn check_overage(&mut self, account: usize, balance: Balance) -> Checked {
        let meters = self.catalog.meters.clone();
        let meters: Vec<_> = meters.iter().filter(|meter| meter.balance == balance).collect();
        let billed = self.view(account, |view, state, _| {
            let (view, shown) = (view.on(balance), &balance.of(&state.shown)["overage"].clone());
            check_limit(view, &meters, shown)?;
            let bills = bills(view, &meters);
            let new = bills.len() - state.overage[balance].invoices;
            match state.habit {
                Habit::AtAnyTime => check_totals(view, state, &meters, &bills, shown)?,
                _ => check_exactly(view, &mut state.overage[balance], &bills, shown)?,
            }
            state.overage[balance].invoices = bills.len();
            Ok(new)
        })?;
        self.history.tally.count_many("Charges", "overage is billed", billed as u64);
        Ok(())
    }
}

fn check_limit(view: View, meters: &[&Meter], shown: &Value) -> Checked {
    let plans = view.overage_plans();
    let limits: Vec<_> = meters.iter().filter(|it| plans.iter().any(|(_, price)| *price == it.price)).collect();
    // Overage is counted in a window, so a subscription has none before its first one is paid for.
    let has_no_window = plans.iter().all(|(subscription, _)| view.windows(subscription).is_empty());
    let may_have_none = limits.is_empty() || has_no_window || view.may_count_dropped_overage();
    let agrees = if shown.is_null() { may_have_none } else { limits.iter().any(|it| shown["limit"] == it.limit) };
    ensure!(agrees, view.account, "{} has the overage of {limits:?}, not {shown}", view.balance);
    Ok(())
}

fn check_exactly(view: View, overage: &mut Overage, bills: &[(&Invoice, &Meter)], shown: &Value) -> Checked {
    let View { account, balance, .. } = view;
    for (invoice, meter) in &bills[overage.invoices..] {
        let (used, quantity) = (overage.unbilled.take(), invoice.lines[0].quantity);
        let is_right = used.as_ref().is_some_and(|it| it.price == meter.price && units(it.amount, meter) == quantity);
        ensure!(is_right, account, "{} bills {quantity} of {meter:?} for {used:?}", invoice.id);
        let is_early = used.as_ref().is_some_and(|used| is_undisturbed(view, used));
        ensure!(!is_early, account, "{} bills {used:?} before its window is over", invoice.id);
    }
    // Nothing can be billed to a customer that Stripe has deleted.
    let customer = |used: &Use| &view.truth.customers[&view.truth.subscriptions[&used.subscription].customer];
    overage.unbilled.take_if(|used| customer(used).deleted_at.is_some());
    let unbilled = overage.unbilled.as_ref();
    ensure!(!unbilled.is_some_and(|used| is_over(view, used)), account, "{unbilled:?} of {balance} was never billed");
    let agrees = shown.is_null() || shown["used"] == unbilled.map_or(0, |used| used.amount);
    ensure!(agrees || view.with_access().len() > 1, account, "{balance} has used {unbilled:?}, not {shown}");
    Ok(())
}

/// Whether the subscription has lost its access, or has a later window.
fn is_over(view: View, used: &Use) -> bool {
    let subscription = view.with_access().into_iter().find(|it| it.id == used.subscription);
    subscription.is_none_or(|it| {
        let windows = view.windows(it);
        let is_certain = windows.iter().rfind(|it| it.start <= used.at).is_none_or(|it| it.overtaken.is_none());
        is_certain && windows.iter().any(|it| it.start > used.at && !it.restart && it.overtaken.is_none())
    })
}

/// Whether the Worker can never have taken the window for over.
fn is_undisturbed(view: View, used: &Use) -> bool {
    let subscription = &view.truth.subscriptions[&used.subscription];
    // What is used while a renewal is being collected belongs to the window before it.
    let is_paid_since = subscription.invoices.iter().any(|id| view.truth.invoices[id].paid_at > Some(used.at));
    view.may_go_over(subscription)
        && !is_paid_since
        && view.windows(subscription).last().is_some_and(|window| window.start <= used.at && view.now < window.end)
        && !view.journal.disturbed(&used.subscription, &(used.at..=view.now))
        && view.journal.last_move(view.account) < Some(used.at)
}

/// An account that spends at any time is billed no more than it went over, and what it went over is not forgotten.
fn check_totals(
    view: View,
    state: &Account,
    meters: &[&Meter],
    bills: &[(&Invoice, &Meter)],
    shown: &Value,
) -> Checked {
    let View { account, balance, .. } = view;
    let most_in_a_window = meters.iter().map(|meter| meter.limit).max().unwrap_or(0);
    let (mut least_billed, mut most_billed) = (0, 0);
    for (invoice, meter) in bills {
        let quantity = invoice.lines[0].quantity;
        ensure!(
            (1..=units(most_in_a_window, meter)).contains(&quantity),
            account,
            "{} bills {quantity} of {meter:?}",
            invoice.id
        );
        least_billed += (quantity - 1) * meter.unit + 1;
        most_billed += quantity * meter.unit;
    }
    let entries = || state.ledger.iter().filter(|entry| balance.has(entry));
    let uncovered = |entry: &Value| number(&entry["uncovered"]);
    // A refund lowers a bill only if it comes first.
    let most_used: i64 = entries().filter(|it| it["kind"] != "spend_refund").map(uncovered).sum();
    let is_unlimited = view.all_plans().iter().any(|plan| plan.unlimited);
    ensure!(least_billed <= most_used, account, "{balance} went {most_used} over, and {least_billed} were billed");
    ensure!(
        is_unlimited || most_used == 0 || has_had_overage(view),
        account,
        "nothing lets {balance} go {most_used} over"
    );

    // A hold's overage goes unbilled if its window is gone by its capture, and a deleted customer gets no invoice.
    let least_used: i64 = entries().filter(|it| it["source"]["hold"].is_null()).map(uncovered).sum();
    let customers = view.group().flat_map(View::subscriptions).map(|it| &view.truth.customers[&it.customer]);
    let is_billable = !is_unlimited && customers.into_iter().all(|customer| customer.deleted_at.is_none());
    let is_shown = view.with_access().is_empty() || (view.with_access().len() == 1 && !shown.is_null());
    let known = most_billed + number(&shown["used"]);
    ensure!(!is_billable || !is_shown || least_used <= known, account, "{balance} went {least_used} over, not {known}");
    Ok(())
}

fn has_had_overage(view: View) -> bool {
    view.all_plans().iter().any(|plan| plan.overage_price.is_some())
}

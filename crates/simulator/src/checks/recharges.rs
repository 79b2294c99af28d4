//! A recharge is paid once, and only when a call has left the balance low.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;
use tallyhook_sandbox::{CardBehavior, Customer, DisputeStatus, HOUR, Invoice, InvoiceStatus, Provider, Time};

use super::account::names;
use super::charges::issued_for;
use super::{number, time};
use crate::Checked;
use crate::balance::Balance;
use crate::catalog::Refill;
use crate::model::{View, month_of};
use crate::workload::{Account, Habit};
use crate::world::{World, account_id, account_number};

pub const MOST_A_MONTH: usize = 3;
const FAILURES_TO_SUSPEND: u32 = 3;

/// What the app knows of one balance's recharges.
#[derive(Debug, Default)]
pub struct Recharging {
    pub is_set: bool,
    /// When it was put, which ends a suspension and the rest after a failure.
    puts: Vec<Time>,
    /// The `webhook-id` of each `recharge.failed`.
    pub failures_heard: BTreeSet<String>,
    /// How many of its invoices are accounted for.
    invoices: usize,
    /// The failures in a row that calls at quiet points have met, and the time of the last.
    failures: (u32, Time),
}

impl Recharging {
    pub fn set(&mut self, now: Time) {
        self.puts.push(now);
        (self.is_set, self.failures) = (true, (0, 0));
    }
}

fn invoices<'a>(view: View<'a>, refill: &Refill) -> Vec<&'a Invoice> {
    issued_for(view.truth, view.account, &[&refill.price])
}

fn paid_in_month(invoices: &[&Invoice], month: Time) -> usize {
    invoices.iter().filter(|it| it.paid_at.map(month_of) == Some(month)).count()
}

impl World {
    fn refill(&self, balance: Balance) -> Option<Refill> {
        self.catalog.refills.iter().find(|refill| refill.balance == balance).cloned()
    }

    /// The recharge as the API shows it. It is null if none is set.
    pub fn read_recharge(&mut self, account: usize, balance: Balance) -> Checked<Value> {
        if !self.accounts[account].recharging[balance].is_set {
            return Ok(Value::Null);
        }
        self.get(account, &format!("/v1/accounts/{}/recharges/{balance}", account_id(account)))
    }

    pub(super) fn check_recharges(&mut self, account: usize, balance: Balance) -> Checked {
        let Some(refill) = self.refill(balance) else { return Ok(()) };
        let shown = self.read_recharge(account, balance)?;
        let notifies = self.notifies;
        let new = self.view(account, |view, state, _| {
            let (invoices, known) = (invoices(view, &refill), state.recharging[balance].invoices);
            let is_asked_for = state.habit == Habit::AtAnyTime || invoices.len() == known;
            ensure!(is_asked_for, account, "no call has started the recharge {}", invoices[known].id);
            check_each(view, state, &refill, &invoices)?;
            let used = paid_in_month(&invoices, month_of(view.now));
            ensure!(shown.is_null() || shown["used_this_month"] == used, account, "{used} were paid, not {shown}");
            check_failures(view, &state.recharging[balance], &invoices, &shown, notifies)?;
            state.recharging[balance].invoices = invoices.len();
            Ok(invoices[known..].iter().map(|invoice| invoice.status).collect::<Vec<_>>())
        })?;
        self.count_recharges(new);
        Ok(())
    }

    fn count_recharges(&mut self, statuses: impl IntoIterator<Item = InvoiceStatus>) {
        for status in statuses {
            let outcome = if status == InvoiceStatus::Paid { "a recharge is paid" } else { "a recharge is voided" };
            self.history.tally.count("Charges", outcome);
        }
    }

    /// Judges what a call at a quiet point has started. `before` is the recharge as it was, and `left` is what the
    /// call left available, if it is one that can start a recharge. Tells whether one was paid.
    pub fn check_recharge_after(
        &mut self,
        account: usize,
        balance: Balance,
        before: &Value,
        left: Option<i64>,
    ) -> Checked<bool> {
        let Some(refill) = self.refill(balance) else { return Ok(false) };
        let after = self.read_recharge(account, balance)?;
        let new = self.view(account, |view, state, _| {
            let (invoices, recharging) = (invoices(view, &refill), &mut state.recharging[balance]);
            let (earlier, new) = invoices.split_at(recharging.invoices);
            recharging.invoices = invoices.len();
            let credits = balance.of(&state.shown);
            let is_due = before["status"] == "on"
                && left.is_some_and(|left| left < refill.below)
                && number(&credits["debt"]) == 0
                && credits["unlimited"] != true
                && paid_in_month(earlier, month_of(view.now)) < MOST_A_MONTH
                && view.now >= recharging.failures.1 + HOUR;
            let ids: Vec<_> = new.iter().map(|invoice| &invoice.id).collect();
            ensure!(new.len() <= usize::from(is_due), account, "{left:?} {balance} and {before} started {ids:?}");
            let status = new.first().map(|invoice| invoice.status);
            // The hour after a failure that was not met at a quiet point may still be running.
            let may_rest = state.habit == Habit::AtAnyTime && !before["last_error"].is_null();
            if status == Some(InvoiceStatus::Paid) {
                recharging.failures.0 = 0;
            } else if is_due && !may_rest {
                let has_failed = !after["last_error"].is_null() && may_decline(view)
                    || after["last_error"] == "no_customer" && has_lost_its_customers(view);
                ensure!(has_failed, account, "{left:?} {balance} are left, and {after} has not paid");
                recharging.failures = (recharging.failures.0 + 1, view.now);
            }
            Ok(status)
        })?;
        self.count_recharges(new);
        Ok(new == Some(InvoiceStatus::Paid))
    }
}

/// Three failures in a row or a chargeback suspend it, and the app hears of each failure.
fn check_failures(
    view: View,
    recharging: &Recharging,
    invoices: &[&Invoice],
    shown: &Value,
    notifies: bool,
) -> Checked {
    let mut disputes = invoices.iter().flat_map(|it| &it.disputes).map(|id| &view.truth.disputes[id]);
    let is_charged_back = view.journal.last_move(view.account).is_none()
        && disputes.any(|it| {
            matches!(it.status, DisputeStatus::Open | DisputeStatus::Lost) && Some(&it.created) > recharging.puts.last()
        });
    let is_suspended = is_charged_back || recharging.failures.0 >= FAILURES_TO_SUSPEND;
    ensure!(shown["status"] != "on" || !is_suspended, view.account, "it must be suspended, not {shown}");
    let failed = invoices.iter().filter(|it| it.status == InvoiceStatus::Void && !it.failures.is_empty()).count();
    let heard = recharging.failures_heard.len();
    ensure!(!notifies || heard >= failed, view.account, "{failed} recharges have failed, and the app heard of {heard}");
    Ok(())
}

/// Each with the account that it was made for. A checkout makes a customer even if nobody ever pays it.
fn stripe_customers(view: View<'_>) -> impl Iterator<Item = (&Customer, usize)> {
    let at_stripe = view.truth.customers.all().iter().filter(|it| it.provider == Provider::Stripe);
    at_stripe.filter_map(move |it| {
        let named = || account_number(it.metadata.get("account_id")?.as_str()?);
        Some((it, view.journal.buyers.get(&it.id).copied().or_else(named)?))
    })
}

/// Whether an operator has linked all of its customers to another account since the recharge was set. A customer that
/// has only named the account in a Payment Link was never its own.
fn has_lost_its_customers(view: View) -> bool {
    let is_named_by_buyer = |customer: &Customer| {
        view.truth.checkouts.all().iter().any(|it| it.customer.as_ref() == Some(&customer.id) && it.reference.is_some())
    };
    stripe_customers(view).all(|(it, first)| match view.journal.links.get(&it.id) {
        Some(&linked) => linked != view.account,
        None => first != view.account || is_named_by_buyer(it),
    })
}

/// Whether any customer that the account may be charged through has no card, or one that does not pay.
fn may_decline(view: View) -> bool {
    let group = view.journal.group(view.account);
    let mut customers = stripe_customers(view).filter(|(_, account)| group.contains(account)).map(|(it, _)| it);
    let pays = |it: &Customer| {
        let mut methods = it.payment_methods.iter().map(|id| view.truth.payment_methods[id].behavior);
        it.card_works && it.deleted_at.is_none() && methods.len() > 0 && methods.all(|it| it == CardBehavior::Pays)
    };
    !customers.all(pays)
}

/// Each began after the one before it was granted, and after the balance had been low again.
fn check_each(view: View, state: &Account, refill: &Refill, invoices: &[&Invoice]) -> Checked {
    let ledger: Vec<_> = state.ledger.iter().filter(|entry| refill.balance.has(entry)).collect();
    let (mut granted, mut failed_at, mut months) = (None, None, BTreeMap::<Time, usize>::new());
    for invoice in invoices {
        let (id, status) = (&invoice.id, invoice.status);
        let is_finished = matches!(status, InvoiceStatus::Paid | InvoiceStatus::Void | InvoiceStatus::Uncollectible);
        ensure!(is_finished, view.account, "the recharge {id} is left {status:?}");
        ensure!(invoice.lines[0].quantity == 1, view.account, "{id} buys more than one pack");
        if let Some(failed_at) = failed_at {
            let is_put =
                state.recharging[refill.balance].puts.iter().any(|put| (failed_at..=invoice.created).contains(put));
            ensure!(
                is_put || invoice.created >= failed_at + HOUR,
                view.account,
                "{id} began within an hour of a failure"
            );
        }
        failed_at = invoice.failures.first().copied().filter(|_| status == InvoiceStatus::Void);
        if let Some(granted) = granted {
            let mut since = ledger[granted..].iter().take_while(|it| time(&it["created_at"]) <= invoice.finalized_at);
            let was_low = since.any(|entry: &&Value| number(&entry["balance_after"]) < refill.below);
            ensure!(was_low, view.account, "{id} began before the last recharge was granted and used");
        }
        if let Some(paid_at) = invoice.paid_at {
            granted = ledger.iter().position(|it| it["kind"] == "purchase" && names(invoice, &it["source"]["payment"]));
            let paid = months.entry(month_of(paid_at)).or_default();
            *paid += 1;
            ensure!(*paid <= MOST_A_MONTH, view.account, "{id} is one too many for its month");
        }
    }
    Ok(())
}

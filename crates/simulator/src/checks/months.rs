//! Every paid month yields its allowance exactly once over all accounts, and a move neither makes nor loses credits.
//!
//! This uses none of the model's windows. It looks only at the lines that were paid for and at the ledger.

use tallyhook_sandbox::{BillingReason, DAY, Invoice, Line, Subscription, Time, add_months, format_time};

use super::number;
use crate::Checked;
use crate::balance::Balance;
use crate::model::{View, months};
use crate::world::World;

/// What each payment has granted for each window, and what expired of it or was taken back, on any account.
const GRANTED: &str = "
    SELECT source ->> 'payment' AS payment, balance, effective_at, sum(iif(kind = 'allowance', amount, 0)) AS granted,
           sum(iif(kind = 'expiry', -amount, 0)) AS taken
    FROM ledger WHERE kind IN ('allowance', 'expiry') AND payment IS NOT NULL GROUP BY 1, 2, 3";

const UNBALANCED: &str = "
    SELECT source ->> 'subscription' AS subscription, balance, sum(amount) AS sum
    FROM ledger WHERE kind = 'transfer' GROUP BY 1, 2";

/// How long before a credit period a renewal can fall and wait for it: three days, and three more at a short month.
const MOST_DAYS_EARLY: i64 = 6;

struct Granted {
    payment: String,
    balance: Option<Balance>,
    effective_at: Time,
    amount: i64,
    taken: i64,
}

impl World {
    /// Call this only while no handover is under way.
    pub fn check_transfers(&mut self) -> Checked {
        let mut unbalanced = self.stage.sums(UNBALANCED, &["subscription", "balance"]);
        unbalanced.retain(|row| row["sum"] != 0);
        ensure!(unbalanced.is_empty(), None, "the transfers do not add up to 0: {}", unbalanced[0]);
        Ok(())
    }

    /// Only the latest window that has started is granted, so this looks at the month that is running.
    pub fn check_paid_months(&mut self) -> Checked {
        let rows = self.stage.sums(GRANTED, &["payment", "balance", "effective_at"]);
        let granted = rows.iter().map(|row| Granted {
            payment: row["payment"].as_str().unwrap_or_default().to_owned(),
            balance: row["balance"].as_str().and_then(Balance::named),
            effective_at: number(&row["effective_at"]),
            amount: number(&row["granted"]),
            taken: number(&row["taken"]),
        });
        let granted: Vec<_> = granted.collect();
        for account in self.accounts_in_use() {
            for &balance in self.catalog.balances() {
                let checked = self.view(account, |view, _, _| check_account(view.on(balance), &granted));
                for how in checked.inspect_err(|_| self.explain(account))? {
                    self.history.tally.count("Paid months checked", how);
                }
            }
        }
        Ok(())
    }
}

/// Tells how each month could be checked.
fn check_account(view: View, granted: &[Granted]) -> Checked<Vec<&'static str>> {
    let mut checked = Vec::new();
    for subscription in view.subscriptions() {
        for invoice in subscription.invoices.iter().map(|id| &view.truth.invoices[id]) {
            let Some(paid_at) = invoice.paid_at else { continue };
            let running: Vec<_> = invoice.lines.iter().filter_map(|it| Some((it, month_of(it, view.now)?))).collect();
            let Some(start) = running.iter().map(|&(_, start)| start).min() else { continue };
            let credits = |line: &Line| view.keys_at(&line.price, line.quantity, paid_at).credits;
            let own = || granted.iter().filter(|it| it.payment == invoice.id && it.balance == Some(view.balance));
            let found: i64 = own().filter(|it| it.effective_at >= start).map(|it| it.amount).sum();
            // A grant that was made smaller and then larger again has two entries for the same credits.
            let taken: i64 = own().map(|it| it.taken).sum();
            let most: i64 = invoice.lines.iter().map(|line| credits(line) * months_since(line, start, view.now)).sum();
            let is_one_month_early = |in_all: i64| {
                running.iter().any(|(line, _)| is_replaced(view, subscription, line))
                    && in_all <= running.iter().map(|(line, _)| credits(line) * months_by_next(line, view.now)).sum()
            };
            let (id, balance, month) = (&invoice.id, view.balance, format_time(start));
            ensure!(
                found - taken <= most || is_one_month_early(own().map(|it| it.amount - it.taken).sum()),
                view.account,
                "{id} paid for {most} {balance} from {month}, and granted {found}"
            );
            let owed = running.iter().filter(|(line, start)| is_owed(view, subscription, invoice, line, *start));
            let least: i64 = owed.map(|(line, _)| credits(line)).sum();
            ensure!(
                found >= least,
                view.account,
                "{id} paid for {least} {balance} from {month}, and granted only {found}"
            );
            checked.push(if least == most { "exactly once" } else { "at most once" });
        }
    }
    Ok(checked)
}

/// The start of the running month of a line that bills whole periods for money.
fn month_of(line: &Line, now: Time) -> Option<Time> {
    let (start, end) = line.period.filter(|&(_, end)| !line.proration && line.amount > 0 && now < end)?;
    (0..months(start, end).max(1)).map(|month| add_months(start, month)).take_while(|&month| month <= now).last()
}

/// How many of a line's months may have begun since `start`. A whole period has one, unless a shorter line's month
/// reaches into its next: from 29 February, a quarter's second month begins before a monthly line ends on 31 March.
/// A proration on the same invoice has other dates, so it may have a share of one month and then the next.
fn months_since(line: &Line, start: Time, now: Time) -> i64 {
    match line.period {
        _ if month_of(line, now).is_some() => {
            1 + i64::from(month_of(line, start) == Some(start) && month_of(line, now) > Some(start))
        }
        Some((_, end)) if !line.credit && end > start => 2,
        _ => 0,
    }
}

/// How many of a line's months have begun, and the next one if it has another. After a reset with no money returned,
/// the credit periods have new dates, so the next month of the old year can come early. It must never come twice.
fn months_by_next(line: &Line, now: Time) -> i64 {
    let (start, end) = line.period.unwrap_or_default();
    (0..months(start, end).max(1)).filter(|&month| add_months(start, month.saturating_sub(1)) <= now).map(|_| 1).sum()
}

/// Whether a later line has billed the same item.
fn is_replaced(view: View, subscription: &Subscription, line: &Line) -> bool {
    let mut lines = subscription.invoices.iter().flat_map(|id| &view.truth.invoices[id].lines);
    let start = |line: &Line| line.period.map(|(start, _)| start);
    lines.any(|it| it.item == line.item && it.amount != 0 && start(it) > start(line))
}

/// Whether nothing has happened for which the rules give less than the line's credits in the month from `month`.
fn is_owed(view: View, subscription: &Subscription, invoice: &Invoice, line: &Line, month: Time) -> bool {
    let start = line.period.map_or(0, |(start, _)| start);
    let invoices = || subscription.invoices.iter().map(|id| &view.truth.invoices[id]);
    let lines = || invoices().flat_map(|it| &it.lines).filter_map(|it| Some((it, it.period?.0)));
    let has_access = view.standing(subscription).access.is_some() && subscription.ended_at.is_none();
    let is_imported = view.group().any(|it| it.import().is_some_and(|import| import.as_of >= month));
    let may_deduct = month == start && may_deduct(view, subscription, start);
    let is_credited = lines().any(|(it, from)| it.item == line.item && it.credit && from >= start);
    // A later month is no larger than the price that the subscription has by then.
    let is_price_kept = view.journal.items_since(view.truth, subscription, start).iter().all(|items| {
        let has_line = items.iter().any(|it| it.price == line.price && it.quantity == line.quantity);
        has_line && view.journal.edit_times().all(|edit| Some(edit) < invoice.paid_at)
    });
    let is_cut = is_replaced(view, subscription, line) || is_credited || (month > start && !is_price_kept);
    let may_wait = month == start && may_wait_for_a_window(view, subscription, start);
    has_access && !is_imported && !is_reversed(invoice) && !may_deduct && !is_cut && !may_wait
}

/// After an unpaid reset, a renewal may fall a few days before a credit period, and its month then comes with that.
fn may_wait_for_a_window(view: View, subscription: &Subscription, start: Time) -> bool {
    let is_unpaid_reset = |invoice: &Invoice| {
        let is_reset = |line: &Line| !line.proration && line.period.is_some_and(|(from, _)| from < start);
        invoice.reason == BillingReason::SubscriptionUpdate
            && invoice.paid_at.is_none()
            && invoice.lines.iter().any(is_reset)
    };
    view.now < start + MOST_DAYS_EARLY * DAY
        && subscription.invoices.iter().any(|id| is_unpaid_reset(&view.truth.invoices[id]))
}

/// A restart deducts the unused time for which money was given back, or that was granted and never paid for.
/// What it cannot deduct, because its own plan is too small, passes on to a restart within its first month.
fn may_deduct(view: View, subscription: &Subscription, start: Time) -> bool {
    let invoices = || subscription.invoices.iter().map(|id| &view.truth.invoices[id]);
    let lines = || invoices().flat_map(|it| &it.lines).filter_map(|it| Some((it, it.period?.0)));
    let earlier_periods = || lines().filter(|&(it, from)| !it.proration && from < start && covers(it, start));
    earlier_periods().any(|(it, _)| it.amount == 0)
        || lines().any(|(it, from)| it.credit && (start - 366 * DAY..=start).contains(&from) && covers(it, start))
        || invoices().any(|it| is_reversed(it) && it.lines.iter().any(|line| covers(line, start)))
        || earlier_periods().any(|(_, from)| start < add_months(from, 1) && may_deduct(view, subscription, from))
}

fn is_reversed(invoice: &Invoice) -> bool {
    invoice.refunds.len() + invoice.disputes.len() + invoice.credit_notes.len() > 0
}

fn covers(line: &Line, time: Time) -> bool {
    line.period.is_some_and(|(start, end)| (start..end).contains(&time))
}

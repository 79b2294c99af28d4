//! What a subscription's payments have bought: the window in force, and the time that is paid for.
//!
//! The result depends on the set of payments, and not on the order in which they were heard of.

mod charges;
mod coverage;
mod dates;
mod sizes;
#[cfg(test)]
mod tests;
mod windows;

use self::dates::Calendar;
pub use self::sizes::Allowance;
use crate::facts::{Item, LineKind, Subscription};
use crate::records::PaymentRecord;
use crate::time::Time;
use crate::{BalanceName, Credits};

pub struct Timeline<'a> {
    calendar: Calendar<'a>,
    /// Now, or the last moment of the paid time if that has ended.
    last_paid_moment: Time,
    /// The start of the allowance in force, if a paid window has started.
    pub since: Option<Time>,
    /// That allowance began inside a paid period, so the price may have changed since it was billed.
    pub is_prepaid: bool,
    /// The start of the next window that is already paid for.
    pub next_window: Option<Time>,
    /// The end of the main item's time.
    pub paid_through: Option<Time>,
    /// What is paid for now, or was when the paid time ended.
    pub paid_items: Vec<Item>,
    /// Payments that had ended by this time cannot change the allowance, and need not be loaded again.
    pub horizon: Option<Time>,
}

impl<'a> Timeline<'a> {
    pub fn lay_out(subscription: &Subscription, payments: &[&'a PaymentRecord], time: Time) -> Self {
        let (begun, ahead): (Vec<_>, Vec<_>) =
            charges::in_order(payments).into_iter().partition(|charge| charge.start <= time);
        let calendar = Calendar::lay_out(subscription, &begun, time);
        let allowance = sizes::allowance(&calendar.windows, BalanceName::credits(), None);

        let main_end = subscription.main_item().and_then(|item| calendar.coverage.end_of_item(&item.id));
        let current_end = main_end.or(calendar.period_end);
        let last_paid_moment = current_end.map_or(time, |end| time.min(end.plus(-1)));
        let billed_ahead = || ahead.iter().filter(|charge| charge.kind == LineKind::Period);
        Self {
            next_window: calendar.upcoming.iter().copied().chain(billed_ahead().map(|charge| charge.start)).min(),
            paid_through: current_end.max(billed_ahead().map(charges::Charge::end).max()),
            paid_items: calendar.coverage.items_at(last_paid_moment).cloned().collect(),
            horizon: allowance.as_ref().map(|allowance| horizon(&calendar, &begun, allowance.since)),
            since: allowance.as_ref().map(|allowance| allowance.since),
            is_prepaid: allowance.is_some_and(|allowance| allowance.is_prepaid),
            calendar,
            last_paid_moment,
        }
    }

    /// The allowance in force for one balance. `cap` limits its size if it began inside a paid period.
    pub fn allowance(&self, balance: &BalanceName, cap: Option<Credits>) -> Option<Allowance> {
        sizes::allowance(&self.calendar.windows, balance, cap)
    }

    /// Whether the window in force is the subscription's trial.
    pub fn is_in_trial(&self) -> bool {
        self.calendar.windows.last().is_some_and(windows::Window::is_trial)
    }

    /// What is paid for as `paid_items` are, without the items whose payment has been reversed in full.
    /// Free time makes up for such a payment only once it has begun.
    pub fn standing_items(&self) -> impl Iterator<Item = &Item> {
        let stands = |item: &&Item| {
            let is_free = self.calendar.coverage.is_free_at(item, self.last_paid_moment);
            let mut purchases = self.calendar.purchases.iter().filter(|purchase| is_free || !purchase.is_free_time);
            let latest = purchases.rfind(|purchase| purchase.items.contains(item));
            latest.is_none_or(|purchase| !purchase.payment.is_reversed_in_full())
        };
        self.paid_items.iter().filter(stands)
    }

    /// The start of the latest paid line.
    pub fn last_change(&self) -> Option<Time> {
        self.calendar.last_change
    }

    /// The payments for the changes that the period had seen by the time that the allowance in force began.
    pub fn changes_before_the_window(&self) -> impl Iterator<Item = &'a PaymentRecord> {
        let changes = self.calendar.purchases.iter().filter(|purchase| purchase.is_proration);
        changes.filter(|change| Some(change.start) <= self.since).map(|change| change.payment)
    }

    pub fn latest_payment(&self) -> Option<&'a PaymentRecord> {
        self.calendar.purchases.last().map(|purchase| purchase.payment)
    }
}

/// One whole period from before the window is kept, because it tells a renewal from a restart. So is everything since
/// any paid line that reaches into the window, because a later payment may have cut that line short.
fn horizon(calendar: &Calendar<'_>, charges: &[charges::Charge<'_>], since: Time) -> Time {
    let period_before = calendar.period_starts.iter().rfind(|start| **start < since).copied().unwrap_or(Time::EPOCH);
    let paid = charges.iter().filter(|charge| matches!(charge.kind, LineKind::Period | LineKind::Proration));
    paid.filter(|charge| charge.end() > since).map(|charge| charge.start).fold(period_before, Time::min)
}

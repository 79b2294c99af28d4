//! How many credits each payment gives to the window in force, in one balance.

use super::windows::{Addition, Opening, PrepaidMonth, Purchase, Window};
use crate::amounts::Share;
use crate::facts::Item;
use crate::records::PaymentRecord;
use crate::time::Time;
use crate::{BalanceName, Credits, Key};

/// What one payment gives to the window in force.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Part {
    pub payment: Key,
    pub start: Time,
    pub amount: Credits,
    pub is_trial: bool,
}

/// The allowance of the window in force, with what it has kept from windows that it restarted.
#[derive(Clone, Debug, Default)]
pub struct Allowance {
    balance: BalanceName,
    /// The start of the first of those windows.
    pub since: Time,
    pub rollover: Credits,
    /// It began inside a paid period, so the price may have changed since that was billed.
    pub is_prepaid: bool,
    pub parts: Vec<Part>,
    /// The sizes that have been paid for, each with the time at which its money went back.
    levels: Vec<(Credits, Option<Time>)>,
}

/// `windows` are the window in force and those that it restarted. `cap` limits the first if it is a prepaid one.
pub fn allowance(windows: &[Window<'_>], balance: &BalanceName, cap: Option<Credits>) -> Option<Allowance> {
    let mut allowance = Allowance::default();
    let mut previous: Option<&Window<'_>> = None;
    for window in windows {
        match &window.opening {
            Opening::Trial(purchase) => allowance = Allowance::of_trial(purchase, balance),
            Opening::Period(purchase) => allowance = Allowance::of_period(purchase, balance),
            Opening::Prepaid(month) => allowance = Allowance::of_prepaid_month(month, balance, cap),
            Opening::PartWay(purchase) => {
                allowance = Allowance::empty(purchase, balance);
                allowance.top_up(window, purchase);
            }
            Opening::Restart { purchase, uncredited } => {
                allowance.restart(previous?, purchase, uncredited.credits_kept_at(purchase.start, balance));
            }
        }
        for addition in &window.additions {
            allowance.take(window, addition);
        }
        previous = Some(window);
    }
    previous.map(|_| allowance)
}

impl Allowance {
    fn empty(purchase: &Purchase<'_>, balance: &BalanceName) -> Self {
        let rollover = purchase.coverage.total_at(purchase.start, balance, |terms| terms.rollover);
        Self { balance: balance.clone(), since: purchase.start, rollover, ..Self::default() }
    }

    fn of_trial(purchase: &Purchase<'_>, balance: &BalanceName) -> Self {
        let (payment, start) = (purchase.payment.fact.key.clone(), purchase.start);
        let amount = purchase.coverage.total_at(start, balance, |terms| terms.trial_credits);
        Self { parts: vec![Part { payment, start, amount, is_trial: true }], ..Self::empty(purchase, balance) }
    }

    fn of_period(purchase: &Purchase<'_>, balance: &BalanceName) -> Self {
        let mut allowance = Self::empty(purchase, balance);
        allowance.begin_period(purchase, Credits::ZERO);
        allowance
    }

    /// Each payment gives what it added, so that a refund of one takes away no more and no less than that.
    /// For example, a year of 500 that was upgraded to 2,000 gives 500 from the first payment and 1,500 from the second.
    fn of_prepaid_month(month: &PrepaidMonth<'_>, balance: &BalanceName, cap: Option<Credits>) -> Self {
        let start = month.start;
        let size = month.coverage.credits_for_window(start, balance).min(cap.unwrap_or(Credits(i64::MAX)));
        let rollover = rollover_of(month, balance);
        let mut allowance =
            Self { balance: balance.clone(), since: start, rollover, is_prepaid: true, ..Self::default() };
        for purchase in month.purchases.iter().filter(|purchase| purchase.end > start) {
            let level = allowance.level_after(purchase, purchase.coverage.credits_for_window(start, balance).min(size));
            allowance.add(purchase.payment, start, level.above(allowance.largest_at(purchase.start)));
            allowance.levels.push((level, purchase.payment.reversed_in_full_at().filter(|_| purchase.is_proration)));
        }
        allowance
    }

    /// A restart keeps what is left, so the credits whose money it gives back are taken off the new allowance.
    /// For example, going from 500 to 2,000 halfway through a month adds 1,750, or 2,000 if nothing is given back.
    fn restart(&mut self, old: &Window<'_>, purchase: &Purchase<'_>, uncredited: Credits) {
        let credited = self.largest_at(purchase.start).above(uncredited);
        self.begin_period(purchase, credited.share_rounded_up(share_left(old, purchase.start)));
    }

    /// What was paid back counts as paid for in the new window, so a switch down and up again cannot grant it twice.
    fn begin_period(&mut self, purchase: &Purchase<'_>, paid_back: Credits) {
        let credits = self.covered_by(purchase);
        self.levels = vec![(credits.max(paid_back), None)];
        self.add(purchase.payment, purchase.start, credits.above(paid_back));
    }

    fn take(&mut self, window: &Window<'_>, addition: &Addition<'_>) {
        match addition {
            Addition::Proration(purchase) => self.top_up(window, purchase),
            Addition::Renewal { payment, start, items } => {
                let credits = self.credits_of(items);
                self.add(payment, *start, credits);
                self.levels.push((self.largest_at(*start) + credits, None));
            }
            Addition::Leftover(month) if was_granted_before(month, &self.balance, self.since) => {}
            Addition::Leftover(month) => {
                let start = window.start.max(self.since);
                for part in Self::of_prepaid_month(month, &self.balance, None).parts {
                    self.add_part(Part { start, ..part });
                }
            }
        }
    }

    /// An upgrade adds the difference to the largest size so far, for the share of the window that is left.
    fn top_up(&mut self, window: &Window<'_>, purchase: &Purchase<'_>) {
        let credits = self.level_after(purchase, self.covered_by(purchase));
        let more = credits.above(self.largest_at(purchase.start));
        self.add(purchase.payment, purchase.start, more.share_rounded_down(share_left(window, purchase.start)));
        self.levels.push((credits, purchase.payment.reversed_in_full_at()));
    }

    /// A purchase raises the size by no more than its own lines give. Otherwise a small add-on would bring back an
    /// upgrade that was refunded, since that is still among what is `covered`.
    fn level_after(&self, purchase: &Purchase<'_>, covered: Credits) -> Credits {
        let most = self.largest_at(purchase.start) + self.credits_of(&purchase.items);
        if self.levels.is_empty() { covered } else { covered.min(most) }
    }

    /// The credits of all that was covered once the purchase had taken effect.
    fn covered_by(&self, purchase: &Purchase<'_>) -> Credits {
        purchase.coverage.total_at(purchase.start, &self.balance, |terms| terms.credits)
    }

    fn credits_of(&self, items: &[&Item]) -> Credits {
        items.iter().map(|item| item.terms.of(&self.balance).credits).sum()
    }

    /// An upgrade whose money has gone back can be bought again. A change that was made before the refund keeps its
    /// size, so that a refund never makes another grant grow.
    fn largest_at(&self, time: Time) -> Credits {
        let standing = self.levels.iter().filter(|(_, lost_at)| lost_at.is_none_or(|lost_at| time < lost_at));
        standing.map(|(credits, _)| *credits).max().unwrap_or_default()
    }

    fn add(&mut self, payment: &PaymentRecord, start: Time, amount: Credits) {
        self.add_part(Part { payment: payment.fact.key.clone(), start, amount, is_trial: false });
    }

    fn add_part(&mut self, new: Part) {
        match self.parts.iter_mut().find(|part| part.payment == new.payment && part.start == new.start) {
            Some(part) => part.amount += new.amount,
            None if new.amount.is_positive() => self.parts.push(new),
            None => {}
        }
    }
}

/// A leftover month may have gone to a window that no payment shows: one of free time that has ended, or its own, if
/// the restart was heard of late. It must not be granted again.
fn was_granted_before(month: &PrepaidMonth<'_>, balance: &BalanceName, since: Time) -> bool {
    let mut grants = month.purchases.iter().flat_map(|purchase| purchase.payment.subscription_grants(balance));
    grants.any(|grant| grant.amount.is_positive() && (month.start..since).contains(&grant.starts_at))
}

fn share_left(window: &Window<'_>, time: Time) -> Share {
    Share::new(window.end.since(time), window.end.since(window.start))
}

/// The rollover is that of the latest purchase whose money has not gone back.
fn rollover_of(month: &PrepaidMonth<'_>, balance: &BalanceName) -> Credits {
    let covering = || month.purchases.iter().filter(|purchase| purchase.coverage.end() > Some(month.start));
    let latest = covering().rfind(|purchase| !purchase.payment.is_reversed_in_full()).or(covering().next_back());
    latest.map(|purchase| purchase.coverage.rollover_for_window(month.start, balance)).unwrap_or_default()
}

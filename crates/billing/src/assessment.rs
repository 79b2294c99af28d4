//! Where one subscription stands at one time.

use std::collections::BTreeSet;

use crate::access::{Access, Paid, Status};
use crate::facts::{Collection, Failure, Item, LineKind, Stamp, State, Subscription, same_prices};
use crate::grants::{InForce, WindowLimits};
use crate::records::{PaymentRecord, SubscriptionRecord};
use crate::standing::SubscriptionView;
use crate::terms::Terms;
use crate::time::{MINUTE, Time, Timestamp};
use crate::timeline::Timeline;
use crate::{BalanceName, Credits};

pub struct Assessment<'a> {
    pub record: &'a SubscriptionRecord,
    /// Those that were paid before it ended.
    pub payments: Vec<&'a PaymentRecord>,
    pub paid_too_late: Vec<&'a PaymentRecord>,
    pub timeline: Timeline<'a>,
    /// Each balance in which it may have credits, or be owed some.
    pub balances: BTreeSet<BalanceName>,
    pub in_force: Option<InForce>,
    pub failures: Vec<Failure>,
    pub access: Access,
    pub terms: Terms,
    /// Our time, or a test clock's if that is ahead.
    pub time: Time,
}

impl<'a> Assessment<'a> {
    /// `earlier` is the subscription as it stood until the time given with it. `is_new` tells whether a payment has only
    /// just been heard of.
    pub fn new(
        record: &'a SubscriptionRecord,
        earlier: Option<(&Subscription, Time)>,
        all_payments: Vec<&'a PaymentRecord>,
        is_new: impl Fn(&PaymentRecord) -> bool,
        now: Time,
        grace: i64,
    ) -> Self {
        let fact = &record.fact;
        let ended_at = fact.ended_at.filter(|_| fact.state == State::Canceled);
        let (paid_too_late, payments): (Vec<_>, Vec<_>) =
            all_payments.into_iter().partition(|payment| ended_at.is_some_and(|end| payment.fact.paid_at > end));
        // Under a provider's test clock, paid periods start ahead of our own time.
        let time = payments.iter().filter_map(|payment| payment.fact.begins()).fold(now, Time::max);
        let priced = |at: Time| earlier.filter(|(_, until)| at <= *until).map_or(fact, |(earlier, _)| earlier);
        let timeline = Timeline::lay_out(fact, &payments, time);
        let balances = balances_of(record, &payments);
        let has_late_change = timeline.changes_before_the_window().any(is_new);
        let in_force = window_in_force(&timeline, &balances, record.history.in_force.as_ref(), priced, has_late_change);
        let failures: Vec<Failure> =
            record.history.failures.iter().filter(|failure| !is_made_good(failure, fact, &payments)).cloned().collect();
        let paid = Paid {
            ever: fact.unbilled_until.is_some() || payments.iter().any(|payment| !only_gives_money_back(payment)),
            through: timeline.paid_through.or(fact.unbilled_until),
            failed_at: failures.iter().map(|failure| failure.at).min(),
        };
        let access = Access::of(fact, paid, time, grace);
        let on_last_paid_plan = access.on_last_paid_plan && !timeline.paid_items.is_empty();
        let items = if on_last_paid_plan { &timeline.paid_items } else { &fact.items };
        let terms = Terms::together(items.iter().map(|item| &item.terms));
        Self { record, payments, paid_too_late, timeline, balances, in_force, failures, access, terms, time }
    }

    pub fn fact(&self) -> &'a Subscription {
        &self.record.fact
    }

    pub fn has_access(&self) -> bool {
        self.access.status.has_access()
    }

    pub fn is_live(&self) -> bool {
        self.access.status != Status::Ended
    }

    /// The end of the time for which nothing more is owed.
    pub fn owes_from(&self) -> Option<Time> {
        self.timeline.paid_through.or(self.fact().unbilled_until)
    }

    /// When it lost its access for good, or will. One that was canceled for a failed payment keeps its paid time.
    pub fn ends_at(&self) -> Option<Time> {
        let fact = self.fact();
        fact.ended_at.map(|end| {
            self.timeline.paid_through.filter(|_| fact.canceled_for_payment).map_or(end, |paid| paid.max(end))
        })
    }

    /// Only a trial before the first payment counts. Later free time is the merchant's gift.
    pub fn has_had_a_trial(&self) -> bool {
        let first = self.payments.iter().filter(|payment| payment.fact.is_first());
        let began_with_one = first.flat_map(|payment| &payment.fact.lines).any(|line| line.kind == LineKind::Trial);
        began_with_one || (self.access.status == Status::Trialing && self.payments.is_empty())
    }

    /// Its first payment is known and was no trial, or that is still unpaid and its first window is later free time.
    pub fn began_without_a_trial(&self) -> bool {
        let mut lines = self.payments.iter().flat_map(|payment| &payment.fact.lines);
        let begins_free = self.record.history.in_force.is_none() && lines.any(|line| line.kind == LineKind::Trial);
        (begins_free || self.payments.iter().any(|payment| payment.fact.is_first())) && !self.has_had_a_trial()
    }

    pub fn horizon(&self) -> Time {
        let purchases = self.payments.iter().filter(|payment| !only_gives_money_back(payment));
        let latest = purchases.map(|payment| payment.fact.until().plus(-1)).max();
        self.timeline.horizon.or(latest).unwrap_or(Time::EPOCH)
    }

    /// When the clock alone will change its status or its allowance.
    pub fn changes_at(&self) -> Option<Time> {
        self.timeline.next_window.filter(|_| self.has_access()).into_iter().chain(self.access.changes_at).min()
    }

    /// The next paid window, or else the renewal that will pay for one.
    pub fn next_grant_at(&self) -> Option<Time> {
        let renews = matches!(self.access.status, Status::Active | Status::Trialing)
            && self.fact().collection != Collection::Paused;
        let renewal = self.owes_from().filter(|end| renews && *end > self.time);
        let next = self.timeline.next_window.or(renewal)?;
        let gives = self.has_access() && self.terms.has_credits();
        (gives && self.access.cancel_at.is_none_or(|end| next < end)).then_some(next)
    }

    /// When it next adds to the balance. That is in the past while a renewal is being collected.
    pub fn resets_at(&self, balance: &BalanceName) -> Option<Time> {
        let renewal = self.owes_from().filter(|_| self.fact().collection != Collection::Paused);
        let next = self.timeline.next_window.or(renewal)?;
        let gives = self.has_access() && self.terms.of(balance).credits.is_positive();
        (gives && self.access.cancel_at.is_none_or(|end| next < end)).then_some(next)
    }

    /// An unlimited plan counts only if it has been paid for, and the subscription has not left it since.
    /// `is_the_accounts_trial` says whether a trial of this subscription may count.
    pub fn is_unlimited(&self, balance: &BalanceName, is_the_accounts_trial: bool) -> bool {
        let still_has = |paid: &Item| self.terms.of(balance).unlimited || self.fact().item_at(&paid.price).is_some();
        let counts = |paid: &Item| match paid.terms.of(balance) {
            terms if self.timeline.is_in_trial() => terms.unlimited_in_trial && is_the_accounts_trial,
            terms => terms.unlimited,
        };
        self.has_access() && self.timeline.standing_items().any(|paid| counts(paid) && still_has(paid))
    }

    pub fn view(&self) -> SubscriptionView {
        let fact = self.fact();
        let item = fact.main_item();
        SubscriptionView {
            provider: fact.key.provider().into(),
            id: fact.key.id().into(),
            plan: self.terms.plan.clone(),
            status: self.access.status,
            has_access: self.has_access(),
            provider_status: fact.provider_status.clone(),
            price: item.map(|item| item.price.clone()).unwrap_or_default(),
            interval: fact.interval.unit.clone(),
            interval_count: fact.interval.count,
            quantity: item.map_or(1, |item| item.quantity),
            current_period_start: fact.period_start.map(Timestamp),
            current_period_end: fact.period_end.map(Timestamp),
            paid_through: self.timeline.paid_through.map(Timestamp),
            cancel_at: self.access.cancel_at.map(Timestamp),
            payment_failed_at: self.access.payment_failed_at.map(Timestamp),
            grace_until: self.access.grace_until.map(Timestamp),
            scheduled_change: fact.upcoming_change().cloned(),
            currency: fact.currency.clone(),
        }
    }
}

/// An invoice of nothing but credits counts as paid at the provider, though nobody has paid for anything.
fn only_gives_money_back(payment: &PaymentRecord) -> bool {
    let lines = &payment.fact.lines;
    !payment.fact.amount.is_positive() && !lines.is_empty() && lines.iter().all(|line| line.kind == LineKind::Credit)
}

/// Whether a failed attempt has stopped counting: its invoice or a later one is paid.
fn is_made_good(failure: &Failure, subscription: &Subscription, payments: &[&PaymentRecord]) -> bool {
    let paid = payments.iter().any(|paid| paid.fact.key == failure.invoice || paid.fact.billed_at > failure.billed_at);
    paid || (subscription.unpaid.is_none() && matches!(subscription.state, State::Active | State::Trialing))
}

fn balances_of(record: &SubscriptionRecord, payments: &[&PaymentRecord]) -> BTreeSet<BalanceName> {
    let items = payments.iter().flat_map(|payment| &payment.fact.lines).map(|line| &line.item);
    let named = items.chain(&record.fact.items).flat_map(|item| item.terms.balances.names());
    let granted = payments.iter().flat_map(|payment| &payment.grants).map(|grant| &grant.balance);
    let in_force = record.history.in_force.iter().flat_map(|window| window.limits.names());
    let all: BTreeSet<_> = named.chain(granted).chain(in_force).chain([BalanceName::credits()]).collect();
    all.into_iter().cloned().collect()
}

/// A window that begins inside a paid period is no larger than the price that the subscription has moved to by then.
/// That limit is fixed when the window is first put in force. A paid change from before the window that is heard of late
/// can raise it, because the limit may come from the price that the change replaced.
/// `priced` gives the subscription as it stood at a time.
///
/// A window's rollover never shrinks, because the credits that it has carried would then expire with the next return.
fn window_in_force<'s>(
    timeline: &Timeline<'_>,
    balances: &BTreeSet<BalanceName>,
    stored: Option<&InForce>,
    priced: impl Fn(Time) -> &'s Subscription,
    has_late_change: bool,
) -> Option<InForce> {
    let since = timeline.since?;
    let then = priced(since);
    let is_stale = then.stamp.is_some_and(|stamp| predates_last_change(stamp, timeline));
    let has_moved = timeline.is_prepaid && !is_stale && !same_prices(&then.items, &timeline.paid_items);
    let limits = |balance: &BalanceName| {
        let by_price = has_moved.then(|| credits_as_paid(&then.items, &timeline.paid_items, balance));
        let cap = match stored.filter(|stored| stored.since == since).map(|stored| stored.cap(balance)) {
            Some(fixed) if has_late_change => fixed.zip(by_price).map(|(fixed, by_price)| fixed.max(by_price)),
            Some(fixed) => fixed,
            None => by_price,
        };
        let rollover = timeline.allowance(balance, None).map(|allowance| allowance.rollover).unwrap_or_default();
        let carried = stored.filter(|stored| stored.since >= since).map(|stored| stored.of(balance).rollover);
        (balance.clone(), WindowLimits { rollover: rollover.max(carried.unwrap_or_default()), cap })
    };
    Some(InForce { since, limits: balances.iter().map(limits).collect() })
}

/// A paid upgrade can be heard of while the subscription still shows the price before it. Polar may touch the
/// subscription as the change begins and switches the price only once it is paid, so in that minute the order decides.
fn predates_last_change(version: Stamp, timeline: &Timeline<'_>) -> bool {
    let order = timeline.latest_payment().and_then(|payment| payment.fact.stamp);
    let slack = if order.is_some_and(|order| version.0 < order.0) { MINUTE } else { 0 };
    timeline.last_change().is_some_and(|change| version.changed_at() < change.plus(slack))
}

/// An item that is paid for counts with the credits that it was paid with, because an edit of its keys changes nothing.
fn credits_as_paid(items: &[Item], paid: &[Item], balance: &BalanceName) -> Credits {
    let as_paid = |item: &Item| paid.iter().find(|paid| paid.price == item.price && paid.quantity == item.quantity);
    items.iter().map(|item| as_paid(item).unwrap_or(item).terms.of(balance).credits).sum()
}

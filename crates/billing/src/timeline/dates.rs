//! Lays a subscription's charges out as windows. This decides when each window starts, and `sizes` how large it is.

use super::charges::Charge;
use super::coverage::{Coverage, SHORT_MONTH_SLACK};
use super::windows::{Addition, Opening, PrepaidMonth, Purchase, Window};
use crate::facts::{IntervalUnit, Item, Line, LineKind, Subscription};
use crate::records::PaymentRecord;
use crate::time::Time;

/// No provider bills a longer period, and a payload that claims one must not cost more to lay out.
const MAX_WINDOWS: i64 = 120;

/// A paid period as it stood when a change showed that a shorter one had taken its place, with no payment and no credit.
struct Superseded<'a> {
    coverage: Coverage<'a>,
    purchases: Vec<Purchase<'a>>,
    upcoming: Vec<Time>,
}

#[derive(Default)]
pub struct Calendar<'a> {
    /// The latest window that has started, after those that it restarted.
    pub windows: Vec<Window<'a>>,
    /// The starts of the windows that are paid for and still to come.
    pub upcoming: Vec<Time>,
    pub coverage: Coverage<'a>,
    /// Those of the current period.
    pub purchases: Vec<Purchase<'a>>,
    pub period_starts: Vec<Time>,
    pub period_end: Option<Time>,
    /// The start of the latest line that was paid for.
    pub last_change: Option<Time>,
    /// The day from which months are counted, so that 28 February is followed by 31 March.
    anchor: Time,
    leftovers: Vec<PrepaidMonth<'a>>,
    superseded: Option<Superseded<'a>>,
}

impl<'a> Calendar<'a> {
    /// `charges` are those that have begun by `time`, in order.
    pub fn lay_out(subscription: &Subscription, charges: &[Charge<'a>], time: Time) -> Self {
        let mut calendar = Self::default();
        for charge in charges {
            calendar.take(subscription, charge);
        }
        calendar.add_unbilled_free_time(subscription);
        calendar.wait_for_the_main_item(subscription);
        calendar.advance(time);
        calendar
    }

    fn take(&mut self, subscription: &Subscription, charge: &Charge<'a>) {
        let runs_beside_others = charge.kind == LineKind::Period && self.has_other_items(subscription, charge);
        // A window that would begin just as a whole new period does gives way to that period.
        let gives_way = charge.comes_with_a_period() && !runs_beside_others;
        self.advance(if gives_way { charge.start.plus(-1) } else { charge.start });

        let running = self.windows.last().filter(|window| charge.start < window.end);
        let (in_window, in_trial) = (running.is_some(), running.is_some_and(Window::is_trial));
        let is_covered = self.coverage.end() > Some(charge.start);
        if matches!(charge.kind, LineKind::Credit | LineKind::Proration) {
            self.set_aside_uncredited_time(charge);
        }
        match charge.kind {
            LineKind::Credit => return charge.lines.iter().for_each(|line| self.coverage.credit(line)),
            LineKind::Trial if in_trial => self.extend_trial(charge),
            LineKind::Trial if charge.payment.fact.is_first() => self.begin_trial(charge),
            LineKind::Trial if is_covered => {
                self.add_free_time(charge.payment, &items(charge), charge.start, charge.end());
            }
            LineKind::Period if runs_beside_others => self.renew_beside_others(charge),
            LineKind::Trial | LineKind::Period => self.begin_period(charge, in_window && !in_trial),
            LineKind::Proration if in_window && !in_trial => self.prorate(charge),
            LineKind::Proration => self.begin_part_way(subscription, charge),
        }
        self.period_end = self.coverage.end();
    }

    /// Whether the charge's items are due on their own, while another item's paid time keeps the period going.
    /// If one of them has paid time left too, the charge is a restart.
    fn has_other_items(&self, subscription: &Subscription, charge: &Charge<'_>) -> bool {
        let mut paid = self.coverage.clone();
        paid.end_free_time();
        let is_billed = |item: &Item| charge.lines.iter().any(|line| line.item.id == item.id);
        // A change may have swapped the other item for this one, which a renewal never does.
        let stays = |item: &Item| charge.payment.fact.is_renewal() || subscription.has_item(&item.id);
        paid.items_at(charge.start).any(stays) && !paid.items_at(charge.start).any(is_billed)
    }

    /// A change takes the place of all its item's time. What lies beyond the change's end is still owed, unless a later
    /// change reaches it.
    fn set_aside_uncredited_time(&mut self, change: &Charge<'a>) {
        let is_outlasted = change.lines.iter().any(|line| self.coverage.outlasts(line));
        if is_outlasted && self.superseded.is_none() && change.payment.fact.shows_credits() {
            let (coverage, purchases, upcoming) =
                (self.coverage.clone(), self.purchases.clone(), self.upcoming.clone());
            self.superseded = Some(Superseded { coverage, purchases, upcoming });
        }
        let Some(Superseded { coverage, .. }) = &mut self.superseded else { return };
        for line in &change.lines {
            if !coverage.outlasts(line) {
                coverage.credit(line);
            }
        }
    }

    /// The next period restarts the time that was set aside, unless it restarts other paid time.
    fn resume_uncredited_time(&mut self, start: Time) {
        let Some(old) = self.superseded.take().filter(|_| self.coverage.end_of_paid_time() <= Some(start)) else {
            return;
        };
        (self.coverage, self.purchases, self.upcoming) = (old.coverage, old.purchases, old.upcoming);
        let begun = self.windows.last().map(|window| window.start);
        self.upcoming.retain(|date| Some(*date) > begun);
    }

    fn begin_trial(&mut self, charge: &Charge<'a>) {
        let purchase = self.replace_period(charge);
        self.open(charge.start, charge.end(), Opening::Trial(purchase));
    }

    fn extend_trial(&mut self, charge: &Charge<'a>) {
        self.coverage.set_free_time(&items(charge), charge.start, charge.end());
        self.record(charge);
        if let Some(trial) = self.windows.last_mut() {
            trial.end = charge.end();
        }
    }

    fn begin_period(&mut self, charge: &Charge<'a>, is_restart: bool) {
        self.resume_uncredited_time(charge.start);
        // Where credits were not recorded, the unused time counts as paid back.
        let mut uncredited = Coverage::default();
        if charge.payment.fact.shows_credits() {
            uncredited = self.coverage.clone();
            self.keep_leftover_months();
        }
        let purchase = self.replace_period(charge);
        let months = charge.start.months_until(charge.end());
        self.upcoming = self.monthly_dates(charge.start, months).skip(1).collect();
        let opening = if is_restart { Opening::Restart { purchase, uncredited } } else { Opening::Period(purchase) };
        self.open(charge.start, self.upcoming.first().copied().unwrap_or(charge.end()), opening);
    }

    fn keep_leftover_months(&mut self) {
        self.coverage.end_free_time();
        if self.purchases.iter().all(|purchase| purchase.payment.fact.shows_credits()) {
            while let Some(month) = self.take_prepaid_month(Time::MAX) {
                self.leftovers.push(month);
            }
        }
    }

    fn replace_period(&mut self, charge: &Charge<'a>) -> Purchase<'a> {
        self.coverage = Coverage::default();
        self.coverage.add(&charge.lines);
        self.purchases.clear();
        self.upcoming.clear();
        self.anchor = charge.start;
        self.period_starts.push(charge.start);
        self.record(charge)
    }

    fn prorate(&mut self, charge: &Charge<'a>) {
        self.coverage.replace(&charge.lines);
        self.fit_dates_to_coverage(|old_end| old_end);
        let purchase = self.record(charge);
        self.add_to_window(Addition::Proration(purchase));
    }

    fn renew_beside_others(&mut self, charge: &Charge<'a>) {
        self.coverage.end_free_time();
        self.coverage.add(&charge.lines);
        self.fit_dates_to_coverage(|old_end| next_month_of(charge, old_end));
        self.record(charge);
        let items = charge.lines.iter().filter(|line| self.has_a_month_to_spare(line)).map(|line| &line.item).collect();
        self.add_to_window(Addition::Renewal { payment: charge.payment, start: charge.start, items });
    }

    /// Whether the line pays for more months than the windows to come will give. It does, unless an unpaid reset has put
    /// it just before a window, which then gives its first month.
    fn has_a_month_to_spare(&self, line: &Line) -> bool {
        let gives_a_month = |start: &&Time| self.coverage.items_for_window(**start).any(|item| item.id == line.item.id);
        let months_to_come = self.upcoming.iter().filter(gives_a_month).map(|_| 1).sum::<i64>();
        months_to_come < line.start.months_until(line.end).max(1)
    }

    fn add_to_window(&mut self, addition: Addition<'a>) {
        if let Some(window) = self.windows.last_mut() {
            window.additions.push(addition);
        }
    }

    /// The windows keep their dates, and stop where the period now ends. If that is later than it did, they go on from
    /// the date that `first_new_date` gives for the old end.
    fn fit_dates_to_coverage(&mut self, first_new_date: impl FnOnce(Time) -> Time) {
        let (Some(old_end), Some(end)) = (self.period_end, self.coverage.end()) else { return };
        self.upcoming.retain(|start| *start < end);
        if end > old_end {
            let first = first_new_date(old_end);
            let more = self.monthly_dates(first, first.months_until(end));
            self.upcoming.extend(more);
        }
    }

    /// Free time adds windows from where the paid time ends, and at least one.
    fn add_free_time(&mut self, payment: &'a PaymentRecord, items: &[&'a Item], start: Time, end: Time) {
        self.coverage.set_free_time(items, start, end);
        let (items, coverage) = (items.to_vec(), self.coverage.clone());
        self.purchases.push(Purchase { payment, start, end, is_proration: false, is_free_time: true, items, coverage });
        let free_from = self.coverage.end_of_paid_time().unwrap_or(self.anchor);
        self.upcoming.retain(|date| *date < free_from);
        let months = if free_from < end { free_from.months_until(end).max(1) } else { 0 };
        let dates = self.monthly_dates(free_from, months);
        let Some(window) = self.windows.last_mut() else { return };
        self.upcoming.extend(dates.filter(|date| *date > window.start));
        if window.start >= free_from {
            window.end = self.upcoming.first().copied().unwrap_or(end);
        }
    }

    /// Free time for which the provider makes no invoice is granted under the last payment, and is of the plan that
    /// was paid for. A change of plan costs nothing during it, and so must give nothing.
    fn add_unbilled_free_time(&mut self, subscription: &Subscription) {
        let (Some(end), Some(paid_until)) = (subscription.free_until, self.coverage.end_of_paid_time()) else { return };
        if let Some(last) = self.purchases.last().filter(|_| end > paid_until) {
            let paid_for: Vec<_> = self.coverage.items_at(paid_until.plus(-1)).collect();
            self.add_free_time(last.payment, &paid_for, paid_until, end);
        }
    }

    /// The month is counted back from the proration's end, so that it pays for its share of one.
    fn begin_part_way(&mut self, subscription: &Subscription, charge: &Charge<'a>) {
        let end = charge.end();
        self.coverage.end_free_time();
        self.coverage.forget_ended_by(charge.start);
        self.coverage.replace(&charge.lines);
        self.purchases.clear();
        self.anchor = end;
        let months = (1..=MAX_WINDOWS).take_while(|back| end.plus_months(-back) > charge.start).last().unwrap_or(0);
        self.upcoming = (1..=months).rev().map(|back| end.plus_months(-back)).collect();
        let mut start = end.plus_months(-months - 1);
        if months == 0 && matches!(subscription.interval.unit, IntervalUnit::Day | IntervalUnit::Week) {
            let one_interval = subscription.interval.after(end).since(end);
            start = start.max(end.plus(-one_interval)).min(charge.start);
        }
        let purchase = self.record(charge);
        self.open(start, self.upcoming.first().copied().unwrap_or(end), Opening::PartWay(purchase));
    }

    /// A yearly add-on must not replace the allowance of a monthly plan whose renewal is still being collected.
    fn wait_for_the_main_item(&mut self, subscription: &Subscription) {
        let Some(main) = subscription.main_item().filter(|item| self.coverage.end_of_item(&item.id).is_some()) else {
            return;
        };
        self.upcoming.retain(|start| self.coverage.items_for_window(*start).any(|item| item.id == main.id));
    }

    /// Opens each prepaid window that has started by `time`.
    fn advance(&mut self, time: Time) {
        while let Some(month) = self.take_prepaid_month(time) {
            self.open(month.start, month.end, Opening::Prepaid(month));
        }
    }

    /// Takes the next month that starts by `time`, passing over those whose money has been given back.
    fn take_prepaid_month(&mut self, time: Time) -> Option<PrepaidMonth<'a>> {
        while self.upcoming.first().is_some_and(|start| *start <= time) {
            let start = self.upcoming.remove(0);
            if self.coverage.items_for_window(start).next().is_some() {
                let end = self.upcoming.first().copied().or(self.coverage.end()).unwrap_or(start);
                return Some(PrepaidMonth {
                    start,
                    end,
                    purchases: self.purchases.clone(),
                    coverage: self.coverage.clone(),
                });
            }
        }
        None
    }

    /// A leftover month goes to the first window that starts within it.
    fn open(&mut self, start: Time, end: Time, opening: Opening<'a>) {
        let paid_from = if let Opening::PartWay(purchase) = &opening { purchase.start } else { start };
        let begun = self.leftovers.extract_if(.., |month| month.start <= paid_from);
        let additions = begun.filter(|month| paid_from < month.end).map(Addition::Leftover).collect();
        if !matches!(opening, Opening::Restart { .. }) {
            self.windows.clear();
        }
        self.windows.push(Window { start, end, opening, additions });
    }

    fn record(&mut self, charge: &Charge<'a>) -> Purchase<'a> {
        let purchase = Purchase {
            payment: charge.payment,
            start: charge.start,
            end: charge.end(),
            is_proration: charge.kind == LineKind::Proration,
            is_free_time: false,
            items: items(charge),
            coverage: self.coverage.clone(),
        };
        self.last_change = Some(charge.start);
        self.purchases.push(purchase.clone());
        purchase
    }

    /// The dates fall on the anchor's day if `first` does, and otherwise `first` becomes the anchor.
    fn monthly_dates(&mut self, first: Time, count: i64) -> impl Iterator<Item = Time> + use<> {
        if self.anchor.plus_months(self.anchor.months_until(first)) != first {
            self.anchor = first;
        }
        let (anchor, offset) = (self.anchor, self.anchor.months_until(first));
        (0..count.min(MAX_WINDOWS)).map(move |month| anchor.plus_months(offset + month))
    }
}

/// When the first month of a renewal begins that no window before `time` has given. That is `time` itself, unless an
/// unpaid reset has put the renewal on other dates than the windows.
fn next_month_of(renewal: &Charge<'_>, time: Time) -> Time {
    let mut later_months = (1..=MAX_WINDOWS).map(|months| renewal.start.plus_months(months));
    let next = later_months.find(|date| time.since(*date) <= SHORT_MONTH_SLACK);
    next.filter(|date| date.since(time) > SHORT_MONTH_SLACK).unwrap_or(time)
}

fn items<'a>(charge: &Charge<'a>) -> Vec<&'a Item> {
    charge.lines.iter().map(|line| &line.item).collect()
}

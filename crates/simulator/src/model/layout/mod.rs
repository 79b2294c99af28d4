//! A subscription's windows, as if every payment had been heard of in order.

mod prepaid;
mod results;

use std::collections::BTreeMap;

use tallyhook_sandbox::{DAY, Item, Subscription, Time, add_months};

use super::calendar::{is_monthly_date, monthly_dates, months, months_before};
use super::lines::{Kind, PaidLine};
use super::paid_time::PaidTime;
use super::payments::reversed_in_full_at;
use super::{Keys, Range, View, Window};

/// A payment within the current period: its first line, and all that was paid for once it had been made.
#[derive(Clone)]
struct Purchase {
    line: PaidLine,
    paid: PaidTime,
    /// The credits of its own lines.
    own: i64,
}

fn credits_of(lines: &[PaidLine]) -> i64 {
    lines.iter().map(|line| line.keys.credits).sum()
}

pub struct Layout<'a> {
    view: View<'a>,
    subscription: &'a Subscription,
    windows: Vec<Window>,
    /// The starts of the windows that are paid for and have not begun.
    upcoming: Vec<Time>,
    anchor: Time,
    paid: PaidTime,
    /// The end of the paid time, before any credit since the last purchase.
    period_end: Option<Time>,
    purchases: Vec<Purchase>,
    /// The later months of periods that were restarted without a credit.
    leftovers: Vec<Window>,
    /// The paid time, purchases and upcoming windows of a period that an unpaid one has cut short without a credit.
    superseded: Option<(PaidTime, Vec<Purchase>, Vec<Time>)>,
    /// Windows that a change did away with, but that may have begun before it was known.
    cut_off: Vec<Window>,
    /// The largest allowance that each payment has a part in.
    most: BTreeMap<String, i64>,
}

impl<'a> Layout<'a> {
    pub fn new(view: View<'a>, subscription: &'a Subscription) -> Self {
        let (windows, upcoming, purchases, leftovers, superseded, cut_off, paid, most) = Default::default();
        let (anchor, period_end) = (0, None);
        let mut layout = Self {
            view,
            subscription,
            windows,
            upcoming,
            anchor,
            paid,
            period_end,
            purchases,
            leftovers,
            superseded,
            cut_off,
            most,
        };
        let lines = view.paid_lines(subscription);
        for together in lines.chunk_by(|a, b| (a.start, &a.payment, a.kind) == (b.start, &b.payment, b.kind)) {
            let first = &together[0];
            // A window that would begin just as a whole new period does gives way to it.
            let is_whole = |it: &PaidLine| !matches!(it.kind, Kind::Credit | Kind::Proration);
            let begins_period =
                lines.iter().any(|it| (&it.payment, it.start) == (&first.payment, first.start) && is_whole(it));
            layout.advance(first.start - i64::from(begins_period && !layout.renews_beside_others(together)));
            let known = view.journal.known_by(first.paid_at).min(view.now);
            let expected = layout.later_windows(known, true);
            layout.take(together);
            let kept = layout.later_windows(known, true);
            layout.cut_off.extend(expected.into_iter().filter(|cut| kept.iter().all(|it| it.start != cut.start)));
        }
        layout.wait_for_the_main_item();
        layout.advance(view.now);
        layout
    }

    /// The old allowance stays while the plan's own renewal is unpaid, whatever an add-on has paid for.
    fn wait_for_the_main_item(&mut self) {
        if let Some(main) = self.main_item().filter(|item| self.paid.end_of(&item.id).is_some()) {
            self.upcoming.retain(|&start| self.paid.lines_for_window(start).any(|line| line.item == main.id));
        }
    }

    /// The first of the heaviest.
    fn main_item(&self) -> Option<&'a Item> {
        let items = self.subscription.items.iter().rev();
        items.max_by_key(|item| self.view.keys_at(&item.price, item.quantity, self.view.now).weight)
    }

    fn take(&mut self, lines: &[PaidLine]) {
        let first = &lines[0];
        let running = self.windows.last_mut().filter(|window| first.start < window.end);
        let (in_window, in_trial) = (running.is_some(), running.as_ref().is_some_and(|window| window.trial));
        if let Some(window) = running.filter(|_| first.kind != Kind::Credit) {
            window.uncap();
        }
        if matches!(first.kind, Kind::Credit | Kind::Proration) {
            self.set_aside(lines);
        }
        match first.kind {
            Kind::Credit => return lines.iter().for_each(|line| self.paid.credit(line)),
            Kind::Free if first.payment.is_empty() => return self.add_unbilled_free_time(first),
            Kind::Trial => self.begin_trial(lines),
            Kind::Free if in_trial => self.extend_trial(lines),
            Kind::Free if self.paid.end() > Some(first.start) => self.add_free_time(lines),
            Kind::Period if self.renews_beside_others(lines) => self.join(lines),
            Kind::Period | Kind::Free => self.begin_period(lines),
            Kind::Proration if in_window && !in_trial => self.prorate(lines),
            Kind::Proration => self.begin_part_way(lines),
        }
        self.period_end = self.paid.end();
    }

    fn set_aside(&mut self, change: &[PaidLine]) {
        if self.superseded.is_none() && change.iter().any(|line| self.paid.outlasts(line)) {
            self.superseded = Some((self.paid.clone(), self.purchases.clone(), self.upcoming.clone()));
        }
        if let Some((paid, ..)) = &mut self.superseded {
            let reaching: Vec<_> = change.iter().filter(|line| !paid.outlasts(line)).collect();
            for line in reaching {
                paid.credit(line);
            }
        }
    }

    fn record(&mut self, lines: &[PaidLine]) -> Keys {
        let end = lines.iter().map(|line| line.end).fold(0, Time::max);
        let line = PaidLine { end, ..lines[0].clone() };
        let keys = self.paid.keys_at(line.start);
        let own: i64 = lines.iter().map(|line| line.keys.credits.max(line.keys.trial_credits)).sum();
        // One invoice can pay for a period and for earlier prorations, whose months then share a window.
        *self.most.entry(line.payment.clone()).or_default() += keys.credits.max(own);
        self.purchases.push(Purchase { line, paid: self.paid.clone(), own: credits_of(lines) });
        keys
    }

    fn counts_until(&self, line: &PaidLine) -> Time {
        let lost_at = reversed_in_full_at(self.view.truth, &line.payment);
        lost_at.filter(|_| line.kind == Kind::Proration).unwrap_or(Time::MAX)
    }

    fn begin_trial(&mut self, lines: &[PaidLine]) {
        self.paid = PaidTime(lines.to_vec());
        let (first, credits) = (&lines[0], self.record(lines).trial_credits);
        let mut window = Window { trial: true, ..Window::new(first.start, first.end, 0) };
        window.add(&first.payment, first.start, Range::exactly(credits));
        self.windows.push(window);
    }

    fn extend_trial(&mut self, lines: &[PaidLine]) {
        self.paid.set_free_time(lines);
        self.record(lines);
        if let Some(trial) = self.windows.last_mut() {
            trial.end = lines[0].end;
        }
    }

    fn begin_period(&mut self, lines: &[PaidLine]) {
        let (payment, start) = (&lines[0].payment, lines[0].start);
        let is_paid = self.paid.at(start).any(|line| !matches!(line.kind, Kind::Trial | Kind::Free));
        if let Some(superseded) = self.superseded.take().filter(|_| !is_paid) {
            (self.paid, self.purchases, self.upcoming) = superseded;
            self.upcoming.retain(|&date| self.windows.iter().all(|window| window.start < date));
        }
        let cut_short = self.windows.last().filter(|old| start < old.end && !old.trial && !old.is_unbilled);
        let free_until_now = self.paid.0.iter().filter(|line| line.kind == Kind::Free && line.end == start);
        let kept = self.paid.at(start).chain(free_until_now).map(|line| line.keys.credits).sum();
        let paid_back = cut_short.map(|old| old.paid_back(start, kept));
        self.paid.end_free_time();
        self.leftovers.extend(self.later_windows(Time::MAX, false));
        // A month that began before this period was known may have been granted as a window of its own.
        let known = self.view.journal.known_by(lines[0].paid_at);
        self.leftovers.iter_mut().filter(|month| month.start <= known).for_each(Window::make_uncertain);

        (self.paid, self.purchases, self.anchor) = (PaidTime(lines.to_vec()), Vec::new(), start);
        let (keys, end) = (self.record(lines), self.paid.end().unwrap_or(start));
        self.upcoming = monthly_dates(start, start, months(start, end)).skip(1).collect();
        let mut window = Window::new(start, self.upcoming.first().copied().unwrap_or(end), keys.rollover);
        let credits = Range::exactly(keys.credits);
        window.add(payment, start, credits.above(paid_back.unwrap_or_default()));
        window.levels.push((credits.max(paid_back.unwrap_or_default()), Time::MAX));
        window.restart = paid_back.is_some();
        if window.restart {
            self.may_be_heard_first(&lines[0], keys.rollover);
        }
        self.open(window, start);
    }

    /// `start` is when its first payment's time begins.
    fn open(&mut self, mut window: Window, start: Time) {
        let mut begun: Vec<_> = self.leftovers.extract_if(.., |month| month.start <= start).collect();
        for part in begun.iter().filter(|month| start < month.end).flat_map(|month| &month.parts) {
            window.add(&part.payment, start, part.credits);
        }
        // Polar's free time may pass unseen, and its leftover months then go to the next window.
        if window.is_unbilled {
            begun.iter_mut().for_each(Window::make_uncertain);
            self.leftovers.extend(begun);
        }
        match self.windows.last_mut().filter(|old| window.restart && old.start == window.start) {
            Some(old) => {
                (old.end, old.levels) = (window.end, window.levels);
                old.parts.extend(window.parts);
            }
            None => self.windows.push(window),
        }
    }

    /// A change that is heard of before its window's own payment makes the carry, with its own `rollover`.
    fn may_be_heard_first(&mut self, change: &PaidLine, rollover: i64) {
        let Some(window) = self.windows.iter_mut().rfind(|it| !it.restart) else { return };
        let paid_at = window.parts.first().and_then(|part| self.view.truth.invoices[&part.payment].paid_at);
        if change.paid_at <= self.view.journal.known_by(paid_at.unwrap_or(0).max(window.start)) {
            window.rollover = window.rollover.or(Range::exactly(rollover));
        }
    }

    /// Whether these items are due on their own, while another item's paid time goes on.
    fn renews_beside_others(&self, lines: &[PaidLine]) -> bool {
        let paid = || self.paid.at(lines[0].start).filter(|it| !matches!(it.kind, Kind::Trial | Kind::Free));
        let is_billed = |it: &PaidLine| lines.iter().any(|line| line.item == it.item);
        lines[0].is_renewal && lines[0].kind == Kind::Period && paid().next().is_some() && !paid().any(is_billed)
    }

    fn join(&mut self, lines: &[PaidLine]) {
        self.paid.end_free_time();
        self.paid.replace(lines);
        self.fit_dates(Some(lines[0].start));
        self.record(lines);
        let given_at_once = lines.iter().filter(|line| !self.is_given_by_later_windows(line));
        let (first, credits) = (&lines[0], Range::exactly(given_at_once.map(|line| line.keys.credits).sum()));
        self.may_be_heard_first(first, first.keys.rollover);
        if let Some(window) = self.windows.last_mut() {
            window.add(&first.payment, first.start, credits);
            window.levels.push((window.largest(first.start) + credits, Time::MAX));
        }
    }

    /// A renewal that falls just before a window has all its months in the windows to come.
    fn is_given_by_later_windows(&self, line: &PaidLine) -> bool {
        let has_line = |&&start: &&Time| self.paid.lines_for_window(start).any(|it| it.item == line.item);
        self.upcoming.iter().filter(has_line).map(|_| 1).sum::<u32>() >= months(line.start, line.end).max(1)
    }

    fn prorate(&mut self, lines: &[PaidLine]) {
        self.paid.replace(lines);
        self.fit_dates(None);
        let (first, keys, counts_until) = (&lines[0], self.record(lines), self.counts_until(&lines[0]));
        self.may_be_heard_first(first, keys.rollover);
        if let Some(window) = self.windows.last_mut() {
            window.top_up(&first.payment, first.start, (keys.credits, credits_of(lines)), counts_until);
        }
    }

    /// With no paid period around it, a proration pays for its share of a month that is counted back from its end.
    fn begin_part_way(&mut self, lines: &[PaidLine]) {
        let PaidLine { ref payment, start, end, .. } = lines[0];
        self.paid.end_free_time();
        self.paid.0.retain(|line| line.end > start);
        self.paid.replace(lines);
        (self.purchases, self.anchor) = (Vec::new(), end);
        let whole = (0..120).take_while(|&n| months_before(end, n) > start).last().unwrap_or(0);
        self.upcoming = (1..=whole).rev().map(|n| months_before(end, n)).collect();
        let keys = self.record(lines);
        let mut window = Window::new(months_before(end, whole + 1), months_before(end, whole), keys.rollover);
        window.top_up(payment, start, (keys.credits, keys.credits), self.counts_until(&lines[0]));
        self.open(window, start);
    }

    /// The windows keep their dates, and go on or stop where the paid time now ends. After a renewal they go on
    /// with its own months, if those are more than a short month's three days from the old dates.
    fn fit_dates(&mut self, renewed_at: Option<Time>) {
        let (Some(old_end), Some(end)) = (self.period_end, self.paid.end()) else { return };
        self.upcoming.retain(|&start| start < end);
        if end > old_end {
            let mut own_months =
                renewed_at.into_iter().flat_map(|start| (1..).map(move |month| add_months(start, month)));
            let next = own_months.find(|&date| date >= old_end - 3 * DAY).filter(|&date| date > old_end + 3 * DAY);
            let first = next.unwrap_or(old_end);
            self.add_dates(first, months(first, end));
        }
    }

    /// A short month hides the billing day, so the dates keep to the anchor if `first` is one of its dates.
    fn add_dates(&mut self, first: Time, count: u32) {
        if first < self.anchor || !is_monthly_date(self.anchor, first) {
            self.anchor = first;
        }
        let begun = self.windows.last().map_or(0, |window| window.start);
        self.upcoming.extend(monthly_dates(self.anchor, first, count).filter(|&date| date > begun));
    }

    /// Free time has windows from where the paid time ends: as many as its months, and at least one.
    fn add_free_time(&mut self, lines: &[PaidLine]) {
        self.paid.end_free_time();
        let (from, end) = (self.paid.end().unwrap_or(self.anchor), lines[0].end);
        self.paid.set_free_time(lines);
        self.record(lines);
        self.upcoming.retain(|&date| date < from);
        self.add_dates(from, if from < end { months(from, end).max(1) } else { 0 });
        if let Some(window) = self.windows.last_mut().filter(|window| window.start >= from) {
            window.end = self.upcoming.first().copied().unwrap_or(end);
        }
    }

    /// Polar's free time is granted under the last payment. One that only extends a trial changes nothing.
    fn add_unbilled_free_time(&mut self, line: &PaidLine) {
        self.purchases.retain(|purchase| purchase.line.kind != Kind::Free);
        let Some(last) = self.purchases.last().filter(|last| last.line.kind != Kind::Trial) else { return };
        self.add_free_time(&[PaidLine { kind: Kind::Free, start: line.start, end: line.end, ..last.line.clone() }]);
    }

    fn advance(&mut self, time: Time) {
        for window in self.later_windows(time, true) {
            let start = window.start;
            self.open(window, start);
        }
        self.upcoming.retain(|&start| start > time);
    }
}

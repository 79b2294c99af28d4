//! What is left of the allowances: each subscription's and pass's with its carry, the free plan's, and an imported one.

use std::collections::BTreeMap;

use tallyhook_sandbox::{Invoice, Subscription, Time};

use super::calendar::month_of;
use super::payments::{had_undone_reversal, reversed_in_full, reversed_in_full_at};
use super::{Import, Imported, Pass, Range, View, Window};

/// Who funds an allowance, and the start of its window. That is the id of a subscription or a pass, or one of the two below.
pub type WindowId = (String, Time);

const FREE_PLAN: &str = "the free plan";
const IMPORT: &str = "the import";

/// The payment that gave some credits, and the time from which it did. It is the default if no payment gave them.
pub type Origin = (String, Time);

/// What is left of each payment's part, in the order of spending.
pub type Parts = Vec<(Origin, Range)>;

#[derive(Clone, Debug, Default)]
pub struct Allowances {
    /// What was taken while each window was in force.
    spent: BTreeMap<WindowId, BTreeMap<Origin, i64>>,
    /// The windows that were in force, with access, at a quiet point, and the first and last such points.
    seen: BTreeMap<WindowId, (Time, Time)>,
    /// What was taken in each window of each pass, for those that were in force at a quiet point.
    pass_windows: BTreeMap<String, BTreeMap<u32, i64>>,
    /// The trial pass, or the subscription whose trial was in force while it was the account's only one.
    trial: Option<String>,
    /// An imported allowance has been shared out or replaced.
    import_is_gone: bool,
}

impl Allowances {
    /// Call this at each quiet point.
    pub fn catch_up(&mut self, view: View) {
        let (trials, mut is_paid) = (view.trials(), false);
        for subscription in view.with_access() {
            if let Some(window) = view.windows(subscription).pop() {
                if window.trial && trials == 1 {
                    self.trial = Some(subscription.id.clone());
                }
                self.seen.entry((subscription.id.clone(), window.start)).or_insert((view.now, 0)).1 = view.now;
                is_paid = true;
            }
        }
        if let Some(pass) = view.trial_pass() {
            self.trial = Some(pass.id);
        }
        for pass in granting_passes(view) {
            self.pass_windows.entry(pass.id.clone()).or_default().entry(pass.window_at(view.now)).or_default();
            is_paid = true;
        }
        if let Some(import) = view.import() {
            let is_shared = view.subscriptions().iter().any(|it| view.was_running(import, it));
            let gets_free =
                view.journal.has_free_plan() && view.with_access().is_empty() && view.running_passes().is_empty();
            self.import_is_gone |= is_paid || is_shared || (gets_free && month_of(view.now) > import.as_of);
        }
    }

    /// A negative amount has come back.
    pub fn spend(&mut self, view: View, window: &WindowId, origin: &Origin, amount: i64) {
        let spent = match view.running_passes().into_iter().find(|pass| pass.id == window.0) {
            Some(pass) => {
                self.pass_windows.entry(pass.id.clone()).or_default().entry(pass.window_at(view.now)).or_default()
            }
            None => self.spent.entry(window.clone()).or_default().entry(origin.clone()).or_default(),
        };
        *spent += amount;
    }

    /// What was spent of a subscription's windows goes with it.
    pub fn hand_over(&mut self, subscription: &str, to: &mut Self) {
        to.spent.extend(self.spent.extract_if(.., |(id, _), _| id == subscription));
        to.seen.extend(self.seen.extract_if(.., |(id, _), _| id == subscription));
        if self.trial.as_deref() == Some(subscription) && to.trial.is_none() {
            to.trial.clone_from(&self.trial);
        }
    }

    /// Each allowance in force, the oldest window first, and what is left of it.
    pub fn in_force(&self, view: View) -> Vec<(WindowId, Parts)> {
        let paid = view.with_access().into_iter().filter_map(|subscription| {
            let windows = view.windows(subscription);
            let id = (subscription.id.clone(), windows.last()?.paid_from());
            let imported = view.journal.imported[view.balance].get(&subscription.id);
            let mut left = self.left_of(view, subscription, &windows, imported);
            if imported.is_some_and(|imported| !imported.is_certain) {
                let untouched = self.left_of(view, subscription, &windows, None);
                let filled = |parts: &Parts| parts.iter().filter(|(_, part)| part.high > 0).cloned().collect::<Parts>();
                if filled(&untouched) != filled(&left) {
                    left = vec![(Origin::default(), total(&left).or(total(&untouched)))];
                }
            }
            Some((id, left))
        });
        let passes = granting_passes(view).into_iter().map(|pass| {
            let left = pass.left(view, self.pass_windows.get(&pass.id).unwrap_or(&BTreeMap::new()));
            ((pass.id.clone(), pass.window_start(pass.window_at(view.now))), vec![(Origin::default(), left)])
        });
        let mut paid: Vec<_> = paid.chain(passes).collect();
        paid.sort_by_key(|&((_, start), _)| start);
        if !paid.is_empty() {
            return paid;
        }
        view.import().and_then(|import| self.unshared(view, import)).into_iter().chain(self.free(view)).collect()
    }

    fn left_of(
        &self,
        view: View,
        subscription: &Subscription,
        windows: &[Window],
        imported: Option<&Imported>,
    ) -> Parts {
        let as_of = imported.map(|it| it.import.as_of);
        let share = || imported.map(|it| (Origin::default(), it.share)).into_iter().collect();
        let (mut left, mut since, mut inherited): (Parts, _, _) = (share(), 0, Range::default());
        for (index, window) in windows.iter().enumerate() {
            if !window.restart {
                (since, inherited) = (window.paid_from(), Range::default());
            }
            if Some(window.paid_from()) <= as_of {
                left = share();
            } else if !window.restart {
                self.carry(view, subscription, &windows[..=index], imported, &mut left);
            }
            for part in window.parts.iter().filter(|part| Some(part.start) > as_of) {
                let credits = match (&self.trial, window.trial && view.trials() > 1) {
                    (Some(first), true) if *first == subscription.id => part.credits,
                    (Some(_), true) if view.journal.last_move(view.account).is_none() => Range::default(),
                    (_, true) => Range { low: 0, ..part.credits },
                    _ => part.credits,
                };
                left.push(((part.payment.clone(), part.start), credits));
            }
            if let Some(most) = window.overtaken {
                for (_, part) in &mut left {
                    part.low = 0;
                }
                left.push((Origin::default(), Range { low: 0, high: most }));
            }
            let until = windows.get(index + 1).map_or(Time::MAX, Window::paid_from);
            let spent = self.spent_during(&subscription.id, window.paid_from()..until);
            take_spent(view, spent, since, &mut inherited, &mut left);
        }
        left.retain(|((payment, _), _)| !reversed_in_full(view.truth, payment));
        left
    }

    /// Keeps of `left` what the last of `windows` has room for.
    fn carry(
        &self,
        view: View,
        subscription: &Subscription,
        windows: &[Window],
        imported: Option<&Imported>,
        left: &mut Parts,
    ) {
        let Some((window, earlier)) = windows.split_last() else { return };
        let (journal, id) = (view.journal, |window: &Window| (subscription.id.clone(), window.start));
        let before = earlier.last().filter(|before| !before.trial);
        // An import that comes after later windows have begun is carried straight into the latest of them.
        let precedes_import = imported.is_some_and(|it| window.start <= journal.known_by(it.import.asked_at));
        // A carry uses what was known. It is certain only after a window that was seen and left in peace.
        let seen = before.and_then(|before| self.seen.get(&id(before))).filter(|_| !precedes_import);
        let certain = seen.is_some_and(|&(_, seen)| {
            let unsure = seen..=self.seen.get(&id(window)).map_or(view.now, |&(first, _)| first);
            let mut invoices = subscription.invoices.iter().map(|id| &view.truth.invoices[id]);
            let first = earlier.iter().rposition(|it| !it.restart).unwrap_or(0);
            let mut tops = earlier[first..].iter().flat_map(|before| &before.parts);
            let stood = |paid: &Invoice| paid.paid_at <= Some(seen) && !had_undone_reversal(view.truth, paid, seen);
            !journal.disturbed(&subscription.id, &unsure)
                && tops.all(|part| stood(&view.truth.invoices[&part.payment]))
                && invoices.all(|invoice| invoice.failures.iter().all(|failed| !unsure.contains(failed)))
        });
        let most = if before.is_some() || imported.is_some() { window.rollover } else { Range::default() };
        let mut room = Range { low: if certain { most.low } else { 0 }, ..most };
        // Those that would be spent last are kept.
        for ((payment, _), part) in left.iter_mut().rev() {
            *part = part.min(room);
            // Credits that are reversed later have taken their room by then.
            let reversed_at = reversed_in_full_at(view.truth, payment);
            if reversed_at.is_none_or(|at| at > journal.known_before(window.start)) {
                room.low -= part.low;
            }
            if reversed_at.is_none() {
                room.high -= part.high;
            }
        }
        // What was carried stays, even if a payment heard of later makes the window before smaller.
        let troubled = before.is_some_and(|before| {
            let during = journal.known_before(before.start)..=journal.known_by(window.start);
            journal.disturbed(&subscription.id, &during)
        });
        // A window that was paid for only after the next had begun was never in force, so its limit took nothing.
        let payments = before.iter().flat_map(|it| &it.parts).filter_map(|it| view.truth.invoices.get(&it.payment));
        let was_skipped = payments.filter_map(|invoice| invoice.paid_at).min() >= Some(window.start);
        if (troubled || precedes_import || was_skipped) && !certain {
            left.insert(0, (Origin::default(), Range { low: 0, high: room.high }));
        }
        left.retain(|(_, part)| part.high > 0);
    }

    /// A late payment can move the dates of the windows. A spend then counts in the window that its credits are of.
    fn spent_during(&self, subscription: &str, window: std::ops::Range<Time>) -> BTreeMap<Origin, i64> {
        let mut sums = BTreeMap::new();
        for ((_, in_force), spent) in self.spent.iter().filter(|((id, _), _)| id == subscription) {
            for (origin, amount) in spent.iter().filter(|((_, start), _)| window.contains(start.max(in_force))) {
                *sums.entry(origin.clone()).or_default() += amount;
            }
        }
        sums
    }

    /// `credits` less what was spent of them, which may all be gone if a paid allowance has replaced them meanwhile.
    fn unpaid(&self, id: WindowId, credits: i64, may_be_replaced: bool) -> (WindowId, Parts) {
        let high = credits - self.spent.get(&id).into_iter().flat_map(BTreeMap::values).sum::<i64>();
        (id, vec![(Origin::default(), Range { low: if may_be_replaced { 0 } else { high }, high })])
    }

    /// This month's free credits, unless an import has counted them.
    fn free(&self, view: View) -> Option<(WindowId, Parts)> {
        let month = month_of(view.now);
        let known = view.journal.known_before(month);
        let mut subscriptions = view.group().flat_map(View::subscriptions);
        let subscribed = subscriptions.any(|it| view.access_ends(it).is_none_or(|end| end > known));
        let may_be_replaced = subscribed || view.may_have_had_pass(known);
        let is_owed = view.import().is_none_or(|import| import.as_of < month) && view.running_passes().is_empty();
        is_owed.then(|| self.unpaid((FREE_PLAN.into(), month), view.free_plan().credits, may_be_replaced))
    }

    /// An imported allowance that belongs to no subscription.
    fn unshared(&self, view: View, import: Import) -> Option<(WindowId, Parts)> {
        let may_be_replaced = !view.known_since(import).is_empty() || view.may_have_had_pass(import.as_of);
        let credits = import.allowance[view.balance];
        (!self.import_is_gone).then(|| self.unpaid((IMPORT.into(), import.as_of), credits, may_be_replaced))
    }
}

/// The running passes whose windows no import has counted.
fn granting_passes(view: View) -> Vec<Pass> {
    let mut passes = view.running_passes();
    passes.retain(|pass| !pass.is_imported(view, pass.window_at(view.now)));
    passes
}

/// A late payment can take the allowance that began at `since` over from those that granted it. What was spent stays
/// spent, and `inherited` is what the other payments must still make up for. They make up nothing for a payment whose
/// full reversal was heard of first.
fn take_spent(view: View, mut spent: BTreeMap<Origin, i64>, since: Time, inherited: &mut Range, left: &mut Parts) {
    for (origin, amount) in spent.iter().filter(|((_, start), _)| *start >= since) {
        let gives: i64 = left.iter().filter(|it| it.0 == *origin).map(|it| it.1.high).sum();
        let high = (amount - gives).max(0);
        let low = if reversed_in_full(view.truth, &origin.0) { 0 } else { high };
        *inherited = *inherited + Range { low, high };
    }
    for (origin, part) in left {
        let owed = spent.entry(origin.clone()).or_default();
        let own = part.high.min(*owed);
        let made_up = inherited.min(Range::exactly(part.high - own));
        *owed -= own;
        *inherited = inherited.above(Range::exactly(part.high - own));
        *part = part.above(Range::exactly(own) + made_up);
    }
}

pub fn total(parts: &Parts) -> Range {
    parts.iter().fold(Range::default(), |sum, &(_, part)| sum + part)
}

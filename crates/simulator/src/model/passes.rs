//! Passes, bought or given: when each runs, and what is left of its allowance.

use std::collections::BTreeMap;

use tallyhook_sandbox::{DAY, Invoice, Metadata, Time, add_months};

use super::calendar::months;
use super::keys::PassLength;
use super::payments::reversed_in_full;
use super::{Import, Keys, Range, View};

/// A pass that the app has given.
#[derive(Clone, Debug)]
pub struct Gift {
    pub id: String,
    /// The idempotency key of the request for it.
    pub key: String,
    pub account: usize,
    pub keys: Metadata,
    pub is_trial: bool,
    pub starts_at: Time,
    pub days: Option<i64>,
}

#[derive(Clone, Debug)]
pub struct Pass {
    /// A bought one goes by its invoice's id.
    pub id: String,
    pub kind: &'static str,
    pub keys: Keys,
    pub starts_at: Time,
    /// When it ends unless something cuts it short.
    pub ends_at: Option<Time>,
    /// For how long it has had to wait behind other passes.
    waited: i64,
    /// When the app ended it, or a subscription was seen to have ended a trial.
    cut_at: Option<Time>,
    is_reversed: bool,
    /// Its payment has had a reversal, or its dates depend on another pass. So they may have moved.
    pub is_unsteady: bool,
}

impl Pass {
    pub fn is_trial(&self) -> bool {
        self.kind == "trial"
    }

    fn is_over(&self, now: Time) -> bool {
        self.is_reversed || self.cut_at.is_some() || self.ends_at.is_some_and(|end| end <= now)
    }

    /// The number of the window in force, from 0.
    pub fn window_at(&self, now: Time) -> u32 {
        let count = if self.is_trial() { Some(1) } else { self.ends_at.map(|end| months(self.starts_at, end).max(1)) };
        let nearest = months(self.starts_at, now);
        let begun = nearest - u32::from(self.window_start(nearest) > now);
        begun.min(count.map_or(u32::MAX, |count| count - 1))
    }

    /// The latest window that it can have reached, had it started with its payment.
    pub fn last_possible_window(&self, now: Time) -> u32 {
        self.window_at(now + self.waited)
    }

    pub fn window_start(&self, window: u32) -> Time {
        add_months(self.starts_at, window)
    }

    /// Whether an import has counted a window. One that is as of the very second of a gift does not know of that.
    pub fn is_imported(&self, view: View, window: u32) -> bool {
        let Some(Import { as_of, .. }) = view.import() else { return false };
        self.window_start(window) <= as_of && (self.kind == "purchased" || self.starts_at < as_of)
    }

    pub fn window_size(&self) -> i64 {
        if self.is_trial() { self.keys.trial_credits } else { self.keys.credits }
    }

    pub fn is_unlimited(&self) -> bool {
        if self.is_trial() { self.keys.unlimited_in_trial } else { self.keys.unlimited }
    }

    /// What is left in the window in force. `spent` has each window that was in force at a quiet point. Any other was
    /// granted only if something looked at the account meanwhile.
    pub(super) fn left(&self, view: View, spent: &BTreeMap<u32, i64>) -> Range {
        let (current, size) = (self.window_at(view.now), self.window_size());
        let rollover = if self.is_trial() { 0 } else { self.keys.rollover };
        if self.is_unsteady && (rollover > 0 || spent.values().any(|&amount| amount > 0)) {
            return Range { low: 0, high: size + rollover };
        }
        (0..=current).filter(|&window| !self.is_imported(view, window)).fold(Range::default(), |left, window| {
            let is_granted = window == current || spent.contains_key(&window);
            // An import that is asked for after a window began finds a carry that was made without it.
            let is_sure = view.import().is_none_or(|it| self.window_start(window) > view.journal.known_by(it.asked_at));
            let carry = left.min(Range { low: if is_sure { rollover } else { 0 }, high: rollover });
            let granted = Range { low: if is_granted { size } else { 0 }, high: size };
            (carry + granted).above(Range::exactly(spent.get(&window).copied().unwrap_or(0)))
        })
    }
}

impl View<'_> {
    /// Every pass that the account has ever had.
    pub fn passes(self) -> Vec<Pass> {
        let gifts = self.journal.gifts.iter().filter(|gift| gift.account == self.account);
        self.bought_passes().into_iter().chain(gifts.map(|gift| self.given_pass(gift))).collect()
    }

    /// Those that have not ended, even if they have yet to start.
    pub fn open_passes(self) -> Vec<Pass> {
        self.passes().into_iter().filter(|pass| !pass.is_over(self.now)).collect()
    }

    pub fn running_passes(self) -> Vec<Pass> {
        self.open_passes().into_iter().filter(|pass| pass.starts_at <= self.now).collect()
    }

    /// Whether the Worker may have taken any pass of the account for running at some moment after `time`.
    pub(super) fn may_have_had_pass(self, time: Time) -> bool {
        let may_have_run =
            |pass: &Pass| pass.is_unsteady || pass.cut_at.into_iter().chain(pass.ends_at).all(|end| end > time);
        self.passes().iter().any(may_have_run)
    }

    pub fn trial_pass(self) -> Option<Pass> {
        let gift = self.journal.gifts.iter().find(|gift| gift.account == self.account && gift.is_trial)?;
        Some(self.given_pass(gift))
    }

    /// Whether the Worker may have taken a subscription for giving access while the trial pass ran.
    pub fn may_have_ended_trial(self, trial: &Pass) -> bool {
        let known = self.journal.known_before(trial.starts_at).max(self.journal.last_quiet_point());
        self.group().flat_map(Self::subscriptions).any(|it| self.access_ends(it).is_none_or(|end| end > known))
    }

    fn given_pass(self, gift: &Gift) -> Pass {
        Pass {
            id: gift.id.clone(),
            kind: if gift.is_trial { "trial" } else { "complimentary" },
            keys: Keys::read(&gift.keys, 1, self.balance),
            starts_at: gift.starts_at,
            ends_at: gift.days.map(|days| gift.starts_at + days * DAY),
            waited: 0,
            cut_at: self.journal.pass_ends.get(&gift.id).copied(),
            is_reversed: false,
            is_unsteady: false,
        }
    }

    /// Timed passes of one plan run one after another, in the order of payment.
    fn bought_passes(self) -> Vec<Pass> {
        let mut passes: Vec<Pass> = Vec::new();
        let mut free_from = BTreeMap::<String, Time>::new();
        let mut once: Vec<_> = self.invoices().filter(|it| it.subscription.is_none() && it.paid_at.is_some()).collect();
        once.sort_by_key(|invoice| invoice.paid_at);
        for mut pass in once.into_iter().filter_map(|invoice| self.pass_of(invoice)) {
            if let Some(PassLength::Days(days)) = pass.keys.pass {
                let free_from = free_from.entry(pass.keys.plan.clone()).or_default();
                // Any earlier one of its plan may have been in its way for a time, or the other way round.
                for earlier in passes.iter_mut().filter(|earlier| earlier.keys.plan == pass.keys.plan) {
                    (earlier.is_unsteady, pass.is_unsteady) = (true, true);
                }
                pass.waited = (*free_from - pass.starts_at).max(0);
                pass.starts_at += pass.waited;
                let end = pass.starts_at + days * DAY;
                pass.ends_at = Some(end);
                if !pass.is_reversed {
                    *free_from = pass.cut_at.map_or(end, |cut| cut.min(end)).max(*free_from);
                }
            }
            passes.push(pass);
        }
        passes
    }

    /// The pass that a payment bought, as if it were the only one.
    pub fn pass_of(self, invoice: &Invoice) -> Option<Pass> {
        let (starts_at, keys) = (invoice.paid_at?, self.one_time_keys(invoice)?);
        keys.pass.is_some().then(|| Pass {
            id: invoice.id.clone(),
            kind: "purchased",
            keys,
            starts_at,
            ends_at: None,
            waited: 0,
            cut_at: self.journal.pass_ends.get(&invoice.id).copied(),
            is_reversed: reversed_in_full(self.truth, &invoice.id),
            is_unsteady: invoice.refunds.len() + invoice.disputes.len() + invoice.credit_notes.len() > 0,
        })
    }
}

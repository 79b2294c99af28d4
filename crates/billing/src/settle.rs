//! The one function that turns an account's facts and the time into what must change.

use std::collections::{BTreeMap, BTreeSet};

use crate::alerts::{AlertKind, Condition};
use crate::assessment::Assessment;
use crate::balance_rules::{self, AllRules};
use crate::balances::PerBalance;
use crate::facts::{Benefit, Facts, Reversal};
use crate::funding::{Windows, daily, free_plan, import, pack, pass, subscription};
use crate::grants::{Funding, GrantKind, InForce, NewGrant};
use crate::operation::{Operation, Operations};
use crate::passes::{self, Pass, PassKind, PassRecord, ScheduledPass};
use crate::plans::Plans;
use crate::records::{AccountHistory, AccountRecord, Import, PaymentRecord, SubscriptionHistory, SubscriptionRecord};
use crate::snapshot::Snapshot;
use crate::standing::{Standing, SubscriptionView};
use crate::terms::Terms;
use crate::time::Time;
use crate::{AccountId, BalanceName, Key, PassId, conditions, entitlements};

#[derive(Clone, Debug)]
pub struct Policy {
    /// In seconds.
    pub grace: i64,
    pub free_plan: Terms,
}

/// Why an account is being settled.
#[derive(Clone, Copy, Debug)]
pub enum Occasion<'a> {
    /// A job, or a reading from the provider.
    Routine,
    /// The app is reading or spending, which is what earns a month of free credits and a day of daily ones.
    Use,
    Event {
        occurred_at: Time,
        delivered: bool,
    },
    Import(&'a Import),
    GivePass(&'a Pass),
    EndPass(&'a PassId),
}

/// What must be stored. Records appear only if they have changed.
#[derive(Clone, Debug, Default)]
pub struct Settlement {
    pub at: Time,
    pub standing: Standing,
    pub history: AccountHistory,
    pub windows: Windows,
    /// When the rules next change something by the clock alone.
    pub next_at: Option<Time>,
    /// When free credits are next owed. There is no such time while a subscription or a pass gives access.
    pub free_at: Option<Time>,
    /// When the daily allowances are next owed, if there are any.
    pub refill_at: Option<Time>,
    pub rules: AllRules,
    pub subscriptions: Vec<SubscriptionRecord>,
    pub payments: Vec<PaymentRecord>,
    pub reversals: Vec<Reversal>,
    pub benefits: Vec<Benefit>,
    pub passes: Vec<PassRecord>,
    pub operations: Operations,
    /// Those whose alert must be opened or closed.
    pub conditions: Vec<Condition>,
    /// Whether anything above differs from what is stored.
    pub changed: bool,
    /// Whether the app should be told.
    pub noteworthy: bool,
}

pub fn settle(
    account: &AccountId,
    stored: &Snapshot,
    facts: &Facts,
    occasion: Occasion<'_>,
    policy: &Policy,
    now: Time,
) -> Settlement {
    let before =
        stored.account.clone().unwrap_or_else(|| AccountRecord { free_at: Some(Time::EPOCH), ..Default::default() });
    let now = now.max(before.settled_at);
    let mut next = Settlement { at: now, history: before.history.clone().unwrap_or_default(), ..Settlement::default() };
    // Nothing ever changes a deleted account, whoever asks.
    if stored.is_deleted() {
        return next;
    }
    let mut known = stored.clone();
    known.absorb(facts);
    let ranked = assess(stored, &known, occasion, policy, now);
    let pass_records = updated_passes(&known, occasion, ranked.iter().any(Assessment::has_access), now);
    let passes = passes::schedule(pass_records.values(), now);

    next.expire_by_the_clock(&before);
    let new_shares = next.settle_import(&before, &known, &ranked, occasion);
    next.release_mistaken_trial(&ranked);
    for one in &ranked {
        next.settle_subscription(one, stored, &before, &new_shares);
    }
    for pass in &passes {
        next.settle_pass(*pass, stored, &known, &before);
    }
    next.standing = entitlements::standing(&ranked, &passes, known.benefits.values());
    next.settle_free_plan(&before, occasion, &policy.free_plan);
    next.settle_rules(&before, &ranked, &passes, &policy.free_plan);
    next.end_replaced_allowances(&before, &known, occasion);
    next.settle_daily(occasion);
    next.settle_packs(&known, facts, occasion);
    let changes = ranked.iter().map(Assessment::changes_at).chain(passes.iter().map(ScheduledPass::changes_at));
    next.next_at = changes.flatten().min();
    next.conditions = conditions::of_account(account, &next.standing, &ranked, facts);
    next.conditions.extend(known.payments.values().map(conditions::of_purchase));
    next.keep_differences(stored, &known, &before);
    next
}

/// One subscription as it stands, ended or not.
pub fn view(record: &SubscriptionRecord, payments: &[PaymentRecord], policy: &Policy, now: Time) -> SubscriptionView {
    let own = payments.iter().filter(|payment| payment.fact.subscription.as_ref() == Some(&record.fact.key));
    Assessment::new(record, None, own.collect(), |_| false, now, policy.grace).view()
}

/// Works out where each subscription stands, and puts the one that names the plan first.
fn assess<'a>(
    stored: &Snapshot,
    known: &'a Snapshot,
    occasion: Occasion<'_>,
    policy: &Policy,
    now: Time,
) -> Vec<Assessment<'a>> {
    // What was stored before a payment was heard of may be older than the change that it paid for.
    let stored_holds_until = match occasion {
        Occasion::Event { occurred_at, .. } if known.payments.len() == stored.payments.len() => Some(occurred_at),
        _ => None,
    };
    let mut payments = known.payments_by_subscription();
    let is_new = |payment: &PaymentRecord| stored.payment(&payment.fact.key).is_none();
    let assess_one = |(key, record): (&Key, &'a SubscriptionRecord)| {
        let earlier = stored.subscription(key).map(|earlier| &earlier.fact).zip(stored_holds_until);
        Assessment::new(record, earlier, payments.remove(key).unwrap_or_default(), is_new, now, policy.grace)
    };
    let mut all: Vec<_> = known.subscriptions.iter().map(assess_one).collect();
    entitlements::rank(&mut all);
    all
}

/// The account's passes, with one that is given or ended just now. A subscription that gives access ends a trial pass.
fn updated_passes(
    known: &Snapshot,
    occasion: Occasion<'_>,
    is_subscribed: bool,
    now: Time,
) -> BTreeMap<PassId, PassRecord> {
    let mut records = known.passes.clone();
    if let Occasion::GivePass(pass) = occasion {
        records.insert(pass.id.clone(), PassRecord::new(pass.clone()));
    }
    for (id, record) in &mut records {
        let is_asked = matches!(occasion, Occasion::EndPass(asked) if asked == id);
        if is_asked || (is_subscribed && record.pass.kind == PassKind::Trial) {
            record.ended_at.get_or_insert(now);
        }
    }
    records
}

/// The subscriptions that get a share of an imported allowance just now, each with the balance.
type NewShares = BTreeSet<(Key, BalanceName)>;

impl Settlement {
    /// Whether it makes a charge for the overage that has been used.
    pub fn bills_overage(&self) -> bool {
        self.operations.all().any(|operation| *operation == Operation::BillOverage)
    }

    fn expire_by_the_clock(&mut self, before: &AccountRecord) {
        let holds = before.first_hold_expiry.iter().filter(|(_, expiry)| **expiry <= self.at);
        let with_holds: BTreeSet<_> = holds.map(|(balance, _)| balance).collect();
        let mut balances = with_holds.clone();
        balances.extend(expiring_grants(before, self.at));
        for balance in balances {
            self.operations.add(balance, with_holds.contains(balance).then_some(Operation::ExpireHolds));
            self.operations.add(balance, [Operation::ExpireAll]);
        }
    }

    fn settle_import(
        &mut self,
        before: &AccountRecord,
        known: &Snapshot,
        ranked: &[Assessment<'_>],
        occasion: Occasion<'_>,
    ) -> NewShares {
        let mut window = before.windows.get(&Funding::Import).cloned();
        if let Occasion::Import(new) = occasion {
            self.history.import = Some(new.clone());
            import::begin(new, before.first_grant_expiry.keys(), &mut self.operations);
            window = import::window(new);
        }
        let Some(imported) = &self.history.import else { return NewShares::new() };
        for one in ranked {
            for balance in &one.balances {
                self.operations.add(balance, import::supersede(imported, one));
            }
        }
        let mut new_shares = NewShares::new();
        for balance in imported.balances.names() {
            let sharing =
                import::share(imported, balance, matches!(occasion, Occasion::Import(_)), &known.imported, ranked);
            self.operations.add(balance, sharing.operations);
            new_shares.extend(sharing.receivers.into_iter().map(|key| (key, balance.clone())));
        }
        self.windows.extend(window.filter(|_| new_shares.is_empty()).map(|window| (Funding::Import, window)));
        new_shares
    }

    fn trial_subscription(&self) -> Option<&Key> {
        self.history.trial.as_ref()?.subscription()
    }

    /// Free time that is heard of before the payment that came first looks like a trial, until that payment is known.
    fn release_mistaken_trial(&mut self, ranked: &[Assessment<'_>]) {
        let holder = ranked.iter().find(|one| self.trial_subscription() == Some(&one.fact().key));
        if !self.history.trial_granted && holder.is_some_and(Assessment::began_without_a_trial) {
            self.history.trial = None;
        }
    }

    fn settle_subscription(
        &mut self,
        one: &Assessment<'_>,
        stored: &Snapshot,
        before: &AccountRecord,
        new_shares: &NewShares,
    ) {
        let key = &one.fact().key;
        let funding = Funding::Subscription(key.clone());
        if self.history.trial.is_none() && one.has_had_a_trial() {
            self.history.trial = Some(funding.clone());
        }
        let imported_until = one.record.history.imported_until.max(self.history.imported_until());
        let shares = stored.imported.iter().filter(|grant| grant.funding.as_ref() == Some(&funding));
        let funder = subscription::Funder {
            assessment: one,
            was_spendable: before.windows.contains_key(&funding),
            shares: shares.map(|grant| &grant.balance).collect(),
            new_shares: new_shares.iter().filter(|(receiver, _)| receiver == key).map(|(_, balance)| balance).collect(),
            may_grant_trial: self.trial_subscription() == Some(key) && !self.history.trial_granted,
            imported_until,
        };
        let window = funder.settle(&mut self.operations);
        let grants_trial =
            |operation: &_| matches!(operation, Operation::Grant(NewGrant { kind: GrantKind::Trial, .. }));
        self.history.trial_granted |= funder.may_grant_trial && self.operations.all().any(grants_trial);
        self.windows.extend(window.clone().map(|window| (funding, window)));

        let in_force = window.or_else(|| one.record.history.in_force.clone());
        let history = SubscriptionHistory { failures: one.failures.clone(), in_force, imported_until };
        let record = SubscriptionRecord { live: one.is_live(), horizon: one.horizon(), history, ..one.record.clone() };
        if stored.subscription(key) != Some(&record) {
            self.subscriptions.push(record);
        }
    }

    fn settle_pass(
        &mut self,
        scheduled: ScheduledPass<'_>,
        stored: &Snapshot,
        known: &Snapshot,
        before: &AccountRecord,
    ) {
        let (was, pass) = (scheduled.record, scheduled.pass());
        let funding = Funding::Pass(pass.id.clone());
        if pass.kind == PassKind::Trial && self.history.trial.is_none() {
            (self.history.trial, self.history.trial_granted) = (Some(funding.clone()), true);
        }
        // A pass that is given in the very second of an import is not in its figures.
        let is_counted = |as_of: &Time| pass.kind == PassKind::Purchased || pass.made_at < *as_of;
        let imported_until = was.imported_until.max(self.history.imported_until().filter(is_counted));
        let payment = pass.payment().and_then(|key| known.payment(key));
        let funder =
            pass::Funder { scheduled, payment, was_spendable: before.windows.contains_key(&funding), imported_until };
        let window = funder.settle(&mut self.operations);
        if let Some(in_force) = window.as_ref().map(|window| window.in_force.clone()) {
            // Until the pass grants a window of its own, the imported allowance stands in for it.
            if Some(in_force.since) > imported_until {
                self.windows.remove(&Funding::Import);
            }
            self.windows.insert(funding, in_force);
        }
        let record = PassRecord { window: window.or_else(|| was.window.clone()), imported_until, ..was.clone() };
        if stored.passes.get(&pass.id) != Some(&record) {
            self.passes.push(record);
        }
    }

    /// A paid allowance replaces the free one, and either replaces an imported one that belongs to no subscription.
    fn settle_free_plan(&mut self, before: &AccountRecord, occasion: Occasion<'_>, plan: &Terms) {
        let (last, is_use) = (before.windows.get(&Funding::FreePlan), matches!(occasion, Occasion::Use));
        if self.windows.keys().any(|funding| funding.subscription().is_some()) {
            self.windows.remove(&Funding::Import);
        }
        if !self.windows.keys().any(Funding::can_be_withheld) {
            let kept = free_plan::kept_window(last.cloned(), &self.history);
            let has_lapsed = is_use && free_plan::has_lapsed(plan, &self.history, self.at);
            self.windows.extend(kept.filter(|_| !has_lapsed).map(|window| (Funding::FreePlan, window)));
        }
        if self.standing.plan.is_some() {
            return;
        }
        if is_use
            && let Some(window) = free_plan::begin_month(plan, last, &mut self.history, self.at, &mut self.operations)
        {
            self.windows.remove(&Funding::Import);
            self.windows.insert(Funding::FreePlan, window);
        }
        self.free_at = Some(free_plan::next_due(&self.history));
    }

    /// Works out the rules of each balance, and bills the overage of each window that has ended.
    fn settle_rules(
        &mut self,
        before: &AccountRecord,
        ranked: &[Assessment<'_>],
        passes: &[ScheduledPass<'_>],
        free_plan: &Terms,
    ) {
        let since = |one: &Assessment<'_>| {
            self.windows.get(&Funding::Subscription(one.fact().key.clone())).map(|window| window.since)
        };
        self.rules = match entitlements::shown_plan(ranked, passes) {
            None => balance_rules::of_free_plan(free_plan),
            Some(shown) => Plans {
                subscriptions: ranked.iter().filter(|one| one.has_access()).map(|one| (one, since(one))).collect(),
                passes: passes.iter().copied().filter(|pass| !pass.has_ended()).collect(),
                shown,
                trial: self.trial_subscription(),
            }
            .rules(&before.rules),
        };
        for (balance, last) in
            before.rules.iter().filter_map(|(balance, rules)| Some((balance, rules.overage.as_ref()?)))
        {
            let next = self.rules.get(balance).and_then(|rules| rules.overage.as_ref());
            self.operations
                .add(balance, next.is_none_or(|next| !last.goes_on_in(next)).then_some(Operation::BillOverage));
        }
    }

    /// Ends each allowance that was in force or has just been imported, and is not in force now. The account's
    /// subscriptions and passes see to their own, and so do the daily allowances.
    fn end_replaced_allowances(&mut self, before: &AccountRecord, known: &Snapshot, occasion: Occasion<'_>) {
        let imported = if let Occasion::Import(new) = occasion { import::window(new) } else { None };
        for (funding, window) in before.windows.iter().chain(imported.iter().map(|window| (&Funding::Import, window))) {
            let sees_to_its_own = match funding {
                Funding::Subscription(key) => known.subscription(key).is_some(),
                Funding::Pass(id) => known.passes.contains_key(id),
                Funding::Daily => true,
                Funding::FreePlan | Funding::Import => false,
            };
            if !sees_to_its_own && !self.windows.contains_key(funding) {
                for balance in window.limits.names() {
                    self.operations.add(balance, [Operation::Expire { funding: funding.clone(), window: None }]);
                }
            }
        }
    }

    fn settle_daily(&mut self, occasion: Occasion<'_>) {
        let sizes = self.rules.iter().map(|(balance, rules)| (balance.clone(), rules.daily_credits)).collect();
        let is_use = matches!(occasion, Occasion::Use);
        let fill = daily::settle(self.history.daily.as_ref(), sizes, is_use, self.at, &mut self.operations);
        let has_daily = self.rules.values().any(|rules| rules.daily_credits.is_positive());
        self.refill_at = has_daily.then(|| daily::next_due(fill.as_ref()));
        let window = fill.as_ref().map(|fill| InForce { since: fill.day, limits: PerBalance::default() });
        self.windows.extend(window.map(|window| (Funding::Daily, window)));
        self.history.daily = fill;
    }

    fn settle_packs(&mut self, known: &Snapshot, facts: &Facts, occasion: Occasion<'_>) {
        let is_announced = facts.announces_purchase && matches!(occasion, Occasion::Event { delivered: true, .. });
        let announced = facts.payments.first().filter(|_| is_announced).map(|payment| &payment.key);
        for (key, payment) in &known.payments {
            let subscription = payment.fact.subscription.as_ref().and_then(|key| known.subscription(key));
            let imported_until =
                subscription.and_then(|record| record.history.imported_until).max(self.history.imported_until());
            // An import replaces the packs before it, so their reversals take nothing, granted or not.
            if !payment.is_imported(imported_until) {
                let first_ran_at =
                    if announced == Some(key) { Time::EPOCH } else { known.first_ran_at.unwrap_or(self.at) };
                pack::settle(payment, first_ran_at, self.at, &mut self.operations);
            }
        }
    }

    fn keep_differences(&mut self, stored: &Snapshot, known: &Snapshot, before: &AccountRecord) {
        for (key, payment) in &known.payments {
            let was = stored.payment(key);
            if was.is_none_or(|was| was.fact != payment.fact) {
                self.payments.push(payment.clone());
            }
            let is_new = |reversal: &&Reversal| was.is_none_or(|was| !was.reversals.contains(reversal));
            self.reversals.extend(payment.reversals.iter().filter(is_new).cloned());
        }
        let changed_benefits =
            known.benefits.values().filter(|benefit| stored.benefits.get(&benefit.key) != Some(benefit));
        self.benefits = changed_benefits.cloned().collect();
        let open: BTreeSet<_> = stored.alerts.iter().map(|(kind, subject)| (*kind, subject.as_str())).collect();
        let was = before.standing.clone().unwrap_or_default();
        let has_other_duplicates = self.standing.duplicates().len() != was.duplicates().len();
        self.conditions.retain(|one| {
            let is_outdated = one.kind == AlertKind::DuplicateSubscription && has_other_duplicates;
            is_outdated || open.contains(&(one.kind, one.subject.as_str())) != one.message.is_some()
        });

        self.noteworthy = self.is_news(before) || self.standing.differs_in_access(&was);
        let same_records = self.subscriptions.is_empty()
            && self.payments.is_empty()
            && self.reversals.is_empty()
            && self.benefits.is_empty()
            && self.passes.is_empty();
        let same_account = self.standing == was
            && self.history == before.history.clone().unwrap_or_default()
            && self.windows == before.windows
            && self.rules == before.rules
            && (self.next_at, self.free_at, self.refill_at) == (before.next_at, before.free_at, before.refill_at)
            && before.due_at.is_none_or(|due| due > self.at);
        self.changed = !(same_records && same_account && self.operations.is_empty() && self.conditions.is_empty());
    }

    /// Whether the balances change in a way that the app could not foresee. An expired hold and a daily fill are no news.
    fn is_news(&self, before: &AccountRecord) -> bool {
        use Operation::{ExpireAll, ExpireHolds, FillDaily};
        let is_foreseen = |operation: &Operation| matches!(operation, ExpireHolds | ExpireAll | FillDaily { .. });
        let unlimited = |all: &AllRules| -> Vec<_> {
            all.iter().filter(|(_, rules)| rules.unlimited).map(|(balance, _)| balance.clone()).collect()
        };
        expiring_grants(before, self.at).next().is_some()
            || !self.operations.all().all(is_foreseen)
            || (self.standing.plan.is_some() && unlimited(&self.rules) != unlimited(&before.rules))
    }
}

/// The balances in which a bonus or a pack has reached its expiry.
fn expiring_grants(before: &AccountRecord, now: Time) -> impl Iterator<Item = &BalanceName> {
    let expiring =
        before.first_grant_expiry.iter().filter(move |(_, expiry)| expiry.is_some_and(|expiry| expiry <= now));
    expiring.map(|(balance, _)| balance)
}

//! What the plans in force give a balance beside their allowances: daily credits, no limit, and overage.

use tallyhook_sandbox::{Subscription, SubscriptionStatus};

use super::layout::Layout;
use super::payments::reversed_in_full;
use super::{Keys, Kind, View};

impl<'a> View<'a> {
    /// The plans that give access, or else the free one.
    fn plans(self) -> Vec<Keys> {
        let subscribed = self.subscriptions().into_iter().filter_map(|it| self.standing(it).access);
        let plans: Vec<_> = subscribed.chain(self.running_passes().into_iter().map(|pass| pass.keys)).collect();
        if plans.is_empty() { vec![self.free_plan()] } else { plans }
    }

    pub fn daily_size(self) -> i64 {
        self.plans().iter().map(|plan| plan.daily).max().unwrap_or(0)
    }

    /// Every plan that the account can ever have had, whatever the Worker knew.
    pub fn all_plans(self) -> Vec<Keys> {
        let subscribed = self.group().flat_map(Self::subscriptions).flat_map(|it| self.plans_of(it));
        let passes = self.passes().into_iter().map(|pass| pass.keys);
        subscribed.chain(passes).chain([self.free_plan()]).collect()
    }

    /// A change that was dropped and then paid all the same was never among the items, yet it is the last paid plan.
    fn plans_of(self, subscription: &Subscription) -> Vec<Keys> {
        let invoices = subscription.invoices.iter().map(|id| &self.truth.invoices[id]);
        let paid_late = invoices.filter(|it| it.closed_at.is_some() && it.paid_at.is_some()).flat_map(|it| &it.lines);
        let mut plans = Vec::new();
        for items in self.journal.items_since(self.truth, subscription, 0) {
            plans.push(self.keys_of_items(items, self.now));
            plans.extend(paid_late.clone().map(|line| {
                let others = items.iter().filter(|item| line.item.as_ref() != Some(&item.id));
                let billed = others.map(|item| (&item.price, item.quantity)).chain([(&line.price, line.quantity)]);
                Keys::unite(billed.map(|(price, quantity)| self.keys_at(price, quantity, self.now)))
            }));
        }
        plans
    }

    /// None if that depends on which of two trials was heard of first.
    pub fn is_unlimited(self) -> Option<bool> {
        let (subscriptions, passes) = (self.with_access(), self.running_passes());
        if subscriptions.is_empty() && passes.is_empty() {
            return Some(self.free_plan().unlimited);
        }
        let answers = subscriptions.into_iter().map(|it| self.gives_unlimited(it));
        let answers: Vec<_> = answers.chain(passes.iter().map(|pass| Some(pass.is_unlimited()))).collect();
        if answers.contains(&Some(true)) { Some(true) } else { answers.into_iter().min().flatten() }
    }

    /// Its plan must be unlimited, and so must one that it has paid for.
    fn gives_unlimited(self, subscription: &'a Subscription) -> Option<bool> {
        if self.standing(subscription).access.is_none_or(|plan| !plan.unlimited) {
            return Some(false);
        }
        let lines = Layout::new(self, subscription).last_paid_lines();
        if self.windows(subscription).last().is_some_and(|window| window.trial) {
            return (self.trials() == 1).then(|| lines.iter().any(|line| line.keys.unlimited_in_trial));
        }
        let stands = |payment: &str| !reversed_in_full(self.truth, payment);
        Some(lines.iter().any(|line| line.keys.unlimited && line.kind != Kind::Trial && stands(&line.payment)))
    }

    /// The subscriptions with access whose plans have overage, each with the price that it is billed at.
    pub fn overage_plans(self) -> Vec<(&'a Subscription, String)> {
        self.subscriptions().into_iter().filter_map(|it| Some((it, self.standing(it).access?.overage_price?))).collect()
    }

    /// Whether a subscription has changed to a plan without overage in its window. It keeps the count until that ends,
    /// and no other subscription has overage meanwhile.
    pub fn may_count_dropped_overage(self) -> bool {
        let has_none =
            |it: &&'a Subscription| self.standing(it).access.is_some_and(|plan| plan.overage_price.is_none());
        self.subscriptions().into_iter().filter(has_none).any(|subscription| {
            let start = self.windows(subscription).iter().rfind(|it| !it.restart).map_or(0, |it| it.start);
            let since = self.journal.known_before(start);
            let items = self.journal.items_since(self.truth, subscription, since);
            // During a grace period its plan was the last paid one, whatever its items were.
            let paid = self.paid_lines(subscription).into_iter().filter(|line| line.end > since).map(|line| line.keys);
            let mut plans = items.iter().map(|items| self.keys_of_items(items, self.now)).chain(paid);
            plans.any(|plan| plan.overage_price.is_some())
        })
    }

    pub fn may_go_over(self, subscription: &'a Subscription) -> bool {
        self.standing(subscription).status == "active" && subscription.status == SubscriptionStatus::Active
    }
}

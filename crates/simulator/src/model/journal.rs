//! What the model needs to know, and the providers' records do not keep.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::RangeInclusive;

use tallyhook_sandbox::{Item, Metadata, Product, Subscription, Time, Truth};

use super::{Gift, Import, Imported};
use crate::balance::ByBalance;
use crate::world::partner;

#[derive(Debug, Default)]
pub struct Journal {
    /// The account for which each customer first bought.
    pub buyers: BTreeMap<String, usize>,
    /// The account to which an operator last linked a customer.
    pub links: BTreeMap<String, usize>,
    /// Where each subscription, one-time payment and benefit was at the last quiet point, if its pair has had a move.
    pub owners: BTreeMap<String, usize>,
    /// Those of them that the database did not have then.
    pub unrecorded: BTreeSet<String>,
    /// The subscriptions that were bought without naming an account.
    pub unnamed: BTreeSet<String>,
    pub imports: BTreeMap<usize, Import>,
    /// By subscription.
    pub imported: ByBalance<BTreeMap<String, Imported>>,
    pub gifts: Vec<Gift>,
    /// When each pass was ended before its time.
    pub pass_ends: BTreeMap<String, Time>,
    /// When a trial's end was set on each Polar subscription, and to what.
    pub unbilled_free_time: BTreeMap<String, Vec<(Time, Time)>>,
    /// When every event was in and every account was read.
    pub quiet_points: Vec<Time>,
    pub free_plan: Metadata,
    /// When something was last sent from each account to its partner, or back.
    last_moves: BTreeMap<usize, Time>,
    /// Each product's edits: when they were made, and its metadata until then.
    edits: BTreeMap<String, Vec<(Time, Metadata)>>,
    /// Each subscription's items from each time on, in the order of the sandbox's table.
    items: Vec<Vec<(Time, Vec<Item>)>>,
    /// When anything but a plain renewal happened to a subscription or its payments.
    disturbances: BTreeMap<String, Vec<Time>>,
}

impl Journal {
    pub fn note_items(&mut self, truth: &Truth, now: Time) {
        self.items.resize(truth.subscriptions.all().len(), Vec::new());
        for (subscription, history) in truth.subscriptions.all().iter().zip(&mut self.items) {
            if history.last().is_none_or(|(_, items)| *items != subscription.items) {
                history.push((now, subscription.items.clone()));
            }
        }
    }

    pub fn note_disturbance(&mut self, subscription: &str, now: Time) {
        self.disturbances.entry(subscription.to_owned()).or_default().push(now);
    }

    pub fn note_move(&mut self, account: usize, now: Time) {
        self.last_moves.extend([(account, now), (partner(account), now)]);
    }

    pub fn note_edit(&mut self, product: &str, before: Metadata, now: Time) {
        self.edits.entry(product.to_owned()).or_default().push((now, before));
    }

    pub fn last_move(&self, account: usize) -> Option<Time> {
        self.last_moves.get(&account).copied()
    }

    /// The accounts among which an account's subscriptions may have been: itself, and after a move its partner.
    pub fn group(&self, account: usize) -> Vec<usize> {
        [account].into_iter().chain(self.last_move(account).map(|_| partner(account))).collect()
    }

    /// The account of a customer's subscription, one-time payment or benefit.
    pub fn owner(&self, id: &str, customer: &str) -> Option<usize> {
        self.owners.get(id).or_else(|| self.buyers.get(customer)).copied()
    }

    pub fn last_quiet_point(&self) -> Time {
        self.quiet_points.last().copied().unwrap_or(0)
    }

    /// The latest quiet point before `time`: everything up to it was known.
    pub fn known_before(&self, time: Time) -> Time {
        self.quiet_points.iter().copied().rfind(|&point| point < time).unwrap_or(0)
    }

    /// The first quiet point from `time` on: by then, what happened at `time` was known.
    pub fn known_by(&self, time: Time) -> Time {
        self.quiet_points.iter().copied().find(|&point| point >= time).unwrap_or(Time::MAX)
    }

    pub fn metadata_at<'a>(&'a self, product: &'a Product, time: Time) -> &'a Metadata {
        let later_edit = self.edits.get(&product.id).and_then(|edits| edits.iter().find(|(at, _)| *at > time));
        later_edit.map_or(&product.metadata, |(_, before)| before)
    }

    pub fn has_free_plan(&self) -> bool {
        !self.free_plan.is_empty()
    }

    /// When the keys of any product were edited.
    pub fn edit_times(&self) -> impl Iterator<Item = Time> {
        self.edits.values().flatten().map(|&(at, _)| at)
    }

    /// Each set of items that a subscription has had since `time`.
    pub fn items_since(&self, truth: &Truth, subscription: &Subscription, time: Time) -> Vec<&[Item]> {
        let position = truth.subscriptions.all().iter().position(|it| it.id == subscription.id);
        let history = position.and_then(|position| self.items.get(position)).map_or(&[][..], Vec::as_slice);
        let first = history.iter().rposition(|&(from, _)| from <= time).unwrap_or(0);
        history[first..].iter().map(|(_, items)| &items[..]).collect()
    }

    pub fn disturbed(&self, subscription: &str, during: &RangeInclusive<Time>) -> bool {
        self.disturbances.get(subscription).is_some_and(|times| times.iter().any(|time| during.contains(time)))
    }
}

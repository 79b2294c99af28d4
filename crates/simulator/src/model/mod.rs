//! What each account must hold, worked out from the providers' own records and what the app was told.
//!
//! It shares no code with the product, and it never sees an event. Where the rules make a result depend on what was
//! known at the time, it answers with a [`Range`].

mod access;
mod allowance;
mod calendar;
mod explain;
mod imports;
mod journal;
mod keys;
mod layout;
mod lines;
mod paid_time;
mod passes;
mod payments;
mod terms;
mod wallet;
mod window;

use tallyhook_sandbox::{Item, Subscription, Time, Truth};

pub use access::Entitlements;
pub use calendar::{month_of, months};
pub use imports::{Import, Imported};
pub use journal::Journal;
pub use keys::Keys;
pub use lines::Kind;
pub use passes::{Gift, Pass};
pub use wallet::{Credits, Draws, Wallet};
pub use window::Window;

use crate::balance::Balance;

/// Both ends count.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Range {
    pub low: i64,
    pub high: i64,
}

impl Range {
    pub fn exactly(value: i64) -> Self {
        Self { low: value, high: value }
    }

    /// The smallest range that holds both.
    fn or(self, other: Self) -> Self {
        Self { low: self.low.min(other.low), high: self.high.max(other.high) }
    }

    fn min(self, other: Self) -> Self {
        Self { low: self.low.min(other.low), high: self.high.min(other.high) }
    }

    fn max(self, other: Self) -> Self {
        Self { low: self.low.max(other.low), high: self.high.max(other.high) }
    }

    /// By how much it is larger than `other`, if at all.
    fn above(self, other: Self) -> Self {
        Self { low: (self.low - other.high).max(0), high: (self.high - other.low).max(0) }
    }

    /// `rising` must never give less for a larger value.
    fn map(self, rising: impl Fn(i64) -> i64) -> Self {
        Self { low: rising(self.low), high: rising(self.high) }
    }

    pub fn is_exact(self) -> bool {
        self.low == self.high
    }

    pub fn holds(self, value: i64) -> bool {
        (self.low..=self.high).contains(&value)
    }
}

impl std::ops::Add for Range {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { low: self.low + other.low, high: self.high + other.high }
    }
}

/// One balance of one account at one moment. Plans, access and dates are the same for every balance.
#[derive(Clone, Copy)]
pub struct View<'a> {
    pub truth: &'a Truth,
    pub journal: &'a Journal,
    pub account: usize,
    pub balance: Balance,
    pub now: Time,
}

impl<'a> View<'a> {
    pub fn on(self, balance: Balance) -> Self {
        Self { balance, ..self }
    }

    /// The account and, if anything has moved between the two, its partner.
    pub fn group(self) -> impl Iterator<Item = Self> {
        self.journal.group(self.account).into_iter().map(move |account| Self { account, ..self })
    }

    fn owns(self, id: &str, customer: &str) -> bool {
        self.journal.owner(id, customer) == Some(self.account)
    }

    /// Those for our products, oldest first.
    pub fn subscriptions(self) -> Vec<&'a Subscription> {
        let all = self.truth.subscriptions.all().iter();
        all.filter(|it| self.owns(&it.id, &it.customer) && self.is_ours(it)).collect()
    }

    pub fn is_ours(self, subscription: &Subscription) -> bool {
        self.current_keys(subscription).ours
    }

    fn current_keys(self, subscription: &Subscription) -> Keys {
        self.keys_of_items(&subscription.items, self.now)
    }

    /// What a price promised at a time.
    pub fn keys_at(self, price: &str, quantity: i64, time: Time) -> Keys {
        let product = &self.truth.products[&self.truth.prices[price].product];
        let keys = Keys::read(self.journal.metadata_at(product, time), quantity, self.balance);
        if keys.plan.is_empty() { Keys { plan: product.id.clone(), ..keys } } else { keys }
    }

    pub fn keys_of_items(self, items: &[Item], time: Time) -> Keys {
        Keys::unite(items.iter().map(|item| self.keys_at(&item.price, item.quantity, time)))
    }

    pub fn free_plan(self) -> Keys {
        Keys { plan: "free".into(), ..Keys::read(&self.journal.free_plan, 1, self.balance) }
    }

    /// How many trials are or may have been the account's: subscriptions that began with one, and trial passes.
    pub fn trials(self) -> usize {
        let passes = self.group().filter_map(Self::trial_pass).count();
        passes + self.group().flat_map(Self::subscriptions).filter(|it| self.may_count_as_trial(it)).count()
    }
}

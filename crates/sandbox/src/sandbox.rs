//! The state, its ids and its clock.

use std::{
    collections::{BTreeMap, BTreeSet},
    mem::replace,
};

use crate::{
    Benefit, BenefitGrant, Checkout, CreditNote, Customer, Dispute, Endpoint, Event, Invoice, PaymentMethod, Price,
    Product, Provider, Refund, Settings, Subscription, Table, Time, api::Meter, billing::Portal, merchant, polar,
    stripe,
};

/// Every object of both providers.
#[derive(Clone, Debug, Default)]
pub struct Truth {
    pub products: Table<Product>,
    pub prices: Table<Price>,
    pub benefits: Table<Benefit>,
    pub benefit_grants: Table<BenefitGrant>,
    pub customers: Table<Customer>,
    pub payment_methods: Table<PaymentMethod>,
    pub checkouts: Table<Checkout>,
    pub subscriptions: Table<Subscription>,
    pub invoices: Table<Invoice>,
    pub refunds: Table<Refund>,
    pub disputes: Table<Dispute>,
    pub credit_notes: Table<CreditNote>,
    pub endpoints: Vec<Endpoint>,
}

/// Timers are never withdrawn: each checks that it still applies. Those of one instant fire in this order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Timer {
    ScheduledEnd,
    Lapse,
    Retry,
    Overdue,
    PeriodEnd,
    Collect,
    AutoAdvance,
    CheckoutExpiry,
}

type Timers = BTreeSet<(Time, Timer, String)>;

/// A time of its own, with what will fall due in it. Each test clock has one.
#[derive(Clone, Debug, Default)]
pub(crate) struct Timeline {
    pub now: Time,
    timers: Timers,
}

impl Timeline {
    pub fn starting_at(now: Time) -> Self {
        Self { now, timers: Timers::new() }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Sandbox {
    pub settings: Settings,
    pub(crate) now: Time,
    pub(crate) truth: Truth,
    pub(crate) portals: Table<Portal>,
    pub(crate) outbox: Vec<Event>,
    pub(crate) meter: Meter,
    pub(crate) stripe: stripe::State,
    pub(crate) polar: polar::State,
    pub(crate) merchant: merchant::State,
    serials: BTreeMap<Provider, u64>,
    timers: Timers,
    /// The sandbox's own time, while `now` is a test clock's.
    real_now: Option<Time>,
}

impl Sandbox {
    pub fn new(now: Time) -> Self {
        let mut sandbox = Self { now, ..Self::default() };
        sandbox.add_first_endpoints();
        sandbox
    }

    pub fn now(&self) -> Time {
        self.now
    }

    pub fn truth(&self) -> &Truth {
        &self.truth
    }

    /// Empties the outbox, oldest first.
    pub fn take_events(&mut self) -> Vec<Event> {
        std::mem::take(&mut self.outbox)
    }

    /// The next time at which something may happen by itself.
    pub fn next_due(&self) -> Option<Time> {
        self.timers.first().map(|&(time, ..)| time)
    }

    /// Moves the clock forward. An earlier time changes nothing.
    pub fn advance_to(&mut self, time: Time) {
        let time = time.max(self.now);
        self.run_polar_jobs();
        while self.next_due().is_some_and(|due| due <= time)
            && let Some((due, timer, id)) = self.timers.pop_first()
        {
            self.now = self.now.max(due);
            match timer {
                Timer::ScheduledEnd => self.end_if_scheduled(&id),
                Timer::Lapse => self.lapse(&id),
                Timer::Retry => self.retry_if_due(&id),
                Timer::Overdue => self.fall_overdue(&id),
                Timer::PeriodEnd => self.end_period(&id),
                Timer::Collect => self.collect(&id),
                Timer::AutoAdvance => self.advance_one_off(&id),
                Timer::CheckoutExpiry => self.expire_if_open(&id),
            }
            self.run_polar_jobs();
        }
        self.now = time;
    }

    /// Does whatever the last change left due at this instant.
    pub(crate) fn catch_up(&mut self) {
        self.advance_to(self.now);
    }

    /// The time that an event gets, which no test clock changes.
    pub(crate) fn real_now(&self) -> Time {
        self.real_now.unwrap_or(self.now)
    }

    /// Runs `work` with another timeline in the place of the sandbox's, and gives that back as `work` has left it.
    pub(crate) fn on_timeline<T>(&mut self, other: Timeline, work: impl FnOnce(&mut Self) -> T) -> (T, Timeline) {
        let own = self.swap_timeline(other);
        self.real_now = Some(own.now);
        let result = work(self);
        self.catch_up();
        self.real_now = None;
        (result, self.swap_timeline(own))
    }

    fn swap_timeline(&mut self, Timeline { now, timers }: Timeline) -> Timeline {
        Timeline { now: replace(&mut self.now, now), timers: replace(&mut self.timers, timers) }
    }

    pub(crate) fn schedule(&mut self, time: Time, timer: Timer, id: &str) {
        self.timers.insert((time, timer, id.to_owned()));
    }

    pub(crate) fn ids_given(&self) -> u64 {
        self.serials.values().sum()
    }

    /// The next Stripe id with this prefix, or the next Polar UUID.
    pub(crate) fn new_id(&mut self, provider: Provider, prefix: &str) -> String {
        let serial = self.serials.entry(provider).or_default();
        *serial += 1;
        match provider {
            Provider::Stripe => format!("{prefix}_{serial:08}"),
            Provider::Polar => format!("5a4db0c5-0000-4000-8000-{serial:012}"),
        }
    }
}

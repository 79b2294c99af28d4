//! Stripe's routes for the merchant, and the work that Stripe does after it has answered.

mod cards;
mod catalog;
mod clocks;
mod customers;
mod schedules;
mod subscriptions;

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use crate::{
    DisputeStatus, Sandbox, Table, Time,
    api::Call,
    stripe::{Answer, Listing, Params},
};

/// Work is done this many calls after it was asked for. Counting calls keeps the sandbox deterministic, and makes a
/// caller poll even while the sandbox's clock stands still.
const CALLS_UNTIL_DONE: u64 = 3;

#[derive(Clone, Debug, Default)]
pub(crate) struct State {
    clocks: Table<clocks::TestClock>,
    /// The test cards that dispute every charge.
    disputing_cards: BTreeSet<String>,
    /// The customers whose card disputes every charge, each with the payments that need no new dispute.
    disputers: BTreeMap<String, BTreeSet<String>>,
    /// The subscriptions whose schedule was made through the API, each with the end of its last phase.
    schedules: BTreeMap<String, Time>,
    /// Each job with the number of the call before which it is done.
    jobs: VecDeque<(u64, Job)>,
}

#[derive(Clone, Debug)]
enum Job {
    AdvanceClock(String),
    OpenDispute { payment: String },
    DecideDispute(String, DisputeStatus),
}

impl Sandbox {
    /// Answers a Stripe call at the time of the test clock that its object is on, if it is on one.
    pub(crate) fn route_on_clock(&mut self, call: &Call, params: &Params) -> Answer {
        self.run_due_jobs();
        let clock = self.clock_of_call(call, params)?;
        let answer = self.on_clock(clock.as_deref(), |sandbox| sandbox.route_merchant(call, params));
        self.dispute_new_payments();
        answer
    }

    fn route_merchant(&mut self, call: &Call, params: &Params) -> Answer {
        match (call.method, call.route) {
            ("POST", ["products"]) => self.create_stripe_product(params),
            ("POST", ["products", id]) => self.update_stripe_product(id, params),
            ("DELETE", ["products", id]) => self.delete_stripe_product(id, params),
            ("POST", ["prices"]) => self.create_stripe_price(params),
            ("POST", ["prices", id]) => self.update_stripe_price(id, params),
            ("POST", ["customers"]) if params.has("test_clock") => self.create_customer_on_clock(params),
            ("POST", ["customers", id]) => self.update_stripe_customer(id, params),
            ("DELETE", ["customers", id]) => self.delete_stripe_customer(id, params),
            ("POST", ["payment_methods", token, "attach"]) => self.attach_card(token, params),
            ("POST", ["subscriptions"]) => self.create_stripe_subscription(params),
            ("POST", ["subscriptions", id]) if params.has("items[") => self.change_stripe_item(id, params),
            ("POST", ["subscription_schedules"]) => self.create_schedule(params),
            ("POST", ["subscription_schedules", id]) => self.update_schedule(id, params),
            ("POST", ["invoices", id, "pay"]) => self.pay_stripe_invoice(id, params),
            ("POST", ["disputes", id]) => self.answer_dispute(id, params),
            ("GET", ["test_helpers", "test_clocks"]) => {
                self.list_clocks(&Listing { params, url: call.path, is_sorted: true })
            }
            ("POST", ["test_helpers", "test_clocks"]) => self.create_clock(params),
            ("GET", ["test_helpers", "test_clocks", id]) => self.retrieve_clock(id, params),
            ("POST", ["test_helpers", "test_clocks", id, "advance"]) => self.start_advance(id, params),
            ("DELETE", ["test_helpers", "test_clocks", id]) => self.delete_clock(id, params),
            _ => self.route_stripe(call, params),
        }
    }

    fn do_later(&mut self, job: Job) {
        self.merchant.jobs.push_back((self.calls().stripe + CALLS_UNTIL_DONE, job));
    }

    fn run_due_jobs(&mut self) {
        while self.merchant.jobs.front().is_some_and(|(due, _)| *due <= self.calls().stripe)
            && let Some((_, job)) = self.merchant.jobs.pop_front()
        {
            // An action may have disputed the payment or decided the dispute meanwhile, and then there is nothing to do.
            match job {
                Job::AdvanceClock(id) => self.finish_advance(&id),
                Job::OpenDispute { payment } => drop(self.dispute(&payment, DisputeStatus::Open, None)),
                Job::DecideDispute(id, status) => drop(self.update_dispute(&id, status)),
            }
        }
    }

    /// The object as a `GET` would show it.
    fn shown(&self, kind: &str, id: &str) -> Answer {
        self.retrieve(kind, id, &Params::default())
    }
}

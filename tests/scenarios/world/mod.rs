//! A Worker, both providers and a clock, as a scenario sees them.

mod api;
mod audit;
mod orders;
mod provider;
mod query_plans;
mod runs;

use std::ops::DerefMut;

pub use api::{Reply, Shows, request};
pub use provider::{keys, purchase};
pub use runs::*;
pub use serde_json::{Value, json};
use tallyhook::store::layout::shard_of;
pub use tallyhook_sandbox::*;
pub use tallyhook_testkit::{
    ADMIN_KEY, ANNUAL_CRON, API_KEY, Backend, Commit, EXPIRY_CRON, NOTIFY_SECRET, Native, Outside, Place, RETRY_CRON,
    Usage,
};
use tallyhook_testkit::{Machine, Sqlite, Workerd};

/// April has 30 days, so half of the first month is 15.
pub const START: &str = "2027-04-01T09:00:00Z";
pub const MINUTE: i64 = 60;

enum Runtime {
    Native(Box<Native>),
    Workerd(Workerd),
}

pub struct World {
    pub setup: Setup,
    /// Whom purchases, `shows` and the account's routes are about.
    pub account: String,
    runtime: Runtime,
    delivery: Delivery,
    /// For each step so far, an order of its events for each state that they can leave.
    endings: Vec<Vec<orders::Order>>,
    most: Usage,
    keys_used: u32,
}

impl World {
    fn new(setup: Setup, delivery: Delivery, in_workerd: bool, shards: u16) -> Self {
        let mut sandbox = Sandbox::new(setup.start.unwrap_or(time(START)));
        sandbox.settings.stripe_shape = setup.shape;
        let runtime = if in_workerd {
            Runtime::Workerd(Workerd::new(sandbox))
        } else {
            Runtime::Native(Box::new(Native::new(Machine::new(sandbox, Sqlite::reused(), 1))))
        };
        let mut world = Self {
            setup,
            account: "ada".into(),
            runtime,
            delivery,
            endings: Vec::new(),
            most: Usage::default(),
            keys_used: 0,
        };
        if shards > 0 {
            world.worker().bind_shards(shards);
            // A deploy ends with the set-up check, which is when the shards first hear of the layout.
            world.admin_get("/shards").ok();
            world.take_usage();
        }
        world
    }

    pub fn worker(&mut self) -> &mut dyn Backend {
        match &mut self.runtime {
            Runtime::Native(native) => native.as_mut(),
            Runtime::Workerd(workerd) => workerd,
        }
    }

    /// Only in a scenario that runs `natively`.
    pub fn native(&mut self) -> &mut Native {
        let Runtime::Native(native) = &mut self.runtime else { panic!("this scenario cannot run in workerd") };
        native
    }

    pub fn outside(&mut self) -> Box<dyn DerefMut<Target = Outside> + '_> {
        self.worker().outside()
    }

    pub fn has_shards(&mut self) -> bool {
        self.worker().shard_count() > 0
    }

    /// The queue message of a job that works on accounts, for the database that has this account.
    pub fn job(&mut self, name: &str) -> String {
        let count = self.worker().shard_count();
        if count == 0 { name.into() } else { format!("{name}:{}", shard_of(&self.account, count)) }
    }

    pub fn is_polar(&self) -> bool {
        self.setup.provider == Provider::Polar
    }

    pub fn set(&mut self, setting: &str, value: &str) {
        self.worker().set(setting, Some(value));
    }

    pub fn sql(&mut self, sql: &str) -> Vec<Value> {
        self.worker().sql(sql, &[])
    }

    /// Runs a scheduled job, and the queue messages that it sends.
    pub fn cron(&mut self, cron: &str) {
        self.worker().cron(cron);
        self.worker().drain_queue();
    }

    /// The round trips and fetches that `work` causes.
    pub fn cost<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> (u64, u64) {
        self.take_usage();
        work(self);
        let used = self.take_usage();
        (used.round_trips, used.fetches)
    }

    fn take_usage(&mut self) -> Usage {
        let (total, most) = self.worker().take_usage();
        self.most = self.most.combine(most, u64::max);
        total
    }

    pub fn now(&mut self) -> Time {
        self.worker().now() / 1000
    }

    /// Lets time pass. Events and queue messages arrive as they fall due, and no scheduled job runs.
    pub fn wait(&mut self, seconds: i64) {
        let end = self.now() + seconds;
        loop {
            self.deliver();
            let message = self.worker().drain_queue().map(|due| (due + 999) / 1000);
            if self.now() >= end {
                return;
            }
            let event = self.outside().sandbox.next_due();
            let next = [message, event].into_iter().flatten().fold(end, Time::min).max(self.now() + 1);
            self.worker().advance_to(next * 1000);
        }
    }

    pub fn wait_until(&mut self, moment: &str) {
        let seconds = time(moment) - self.now();
        assert!(seconds >= 0, "{moment} is over");
        self.wait(seconds);
    }

    /// Moves the clock, and nothing arrives.
    pub fn skip(&mut self, seconds: i64) {
        let end = self.now() + seconds;
        self.worker().advance_to(end * 1000);
    }
}

/// An RFC 3339 time, or a date at the hour of [`START`].
pub fn time(text: &str) -> Time {
    parse_time(text).or_else(|| parse_time(&format!("{text}T09:00:00Z"))).unwrap_or_else(|| panic!("no time: {text}"))
}

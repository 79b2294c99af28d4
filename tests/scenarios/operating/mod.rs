//! Self-repair, and the operator's routes.

mod alerts;
mod catching_up;
mod chat;
pub mod deleting;
mod diagnosing;
mod duplicates;
mod erasing;
mod exact_ids;
mod for_nothing;
mod health;
mod imports;
mod internal_errors;
mod looking;
pub mod mending;
mod moving;
mod outbox;
mod previews;
mod reconciling;
mod searching;

use std::cell::Cell;
use std::rc::Rc;

use tallyhook_testkit::{Call, Fault, InOrder, Request, Waiting};

use crate::world::*;

pub const FAULTS: [Fault; 5] = [Fault::Kill, Fault::FailBefore, Fault::FailAfter, Fault::Status(429), Fault::Lose];

/// One fault, at one port call of the work that is done under it.
pub struct Mishap {
    fault: Fault,
    step: u32,
    happened: Rc<Cell<bool>>,
}

impl Mishap {
    pub fn during(&self, w: &mut World, work: impl FnOnce(&mut World)) {
        let (fault, step, happened, mut steps) = (self.fault, self.step, self.happened.clone(), 0..);
        w.native().director = Box::new(move |ready: &[Waiting]| {
            let applies = match fault {
                Fault::Status(_) => matches!(ready[0].call, Call::Fetch { .. }),
                Fault::Lose => matches!(ready[0].call, Call::Enqueue { .. }),
                _ => true,
            };
            let now = applies && !ready[0].is_answered() && steps.next() == Some(step);
            happened.set(happened.get() || now);
            (0, now.then_some(fault))
        });
        work(w);
        w.native().director = Box::new(InOrder);
    }

    /// Whoever sent the request never sees the reply.
    pub fn request(&self, w: &mut World, request: Request) {
        self.during(w, |w| drop(w.worker().send(vec![request])));
    }
}

impl Drop for Mishap {
    fn drop(&mut self) {
        if std::thread::panicking() {
            eprintln!("{:?} at step {}", self.fault, self.step);
        }
    }
}

/// Plays the scenario with each fault at each port call, until the work ends without meeting it.
/// Dying just after one call leaves the same as dying before the next.
pub fn at_every_step(setups: &[Setup], faults: &[Fault], scenario: impl Fn(&mut World, &Mishap)) {
    for (&setup, &fault) in setups.iter().flat_map(|setup| faults.iter().map(move |fault| (setup, fault))) {
        for step in 0.. {
            let mishap = Mishap { fault, step, happened: Rc::default() };
            natively(&[setup], |w| scenario(w, &mishap));
            if !mishap.happened.get() {
                break;
            }
        }
    }
}

impl World {
    pub fn provider_name(&self) -> &'static str {
        if self.is_polar() { "polar" } else { "stripe" }
    }

    /// Makes every call to the provider get this status.
    pub fn provider_answers(&mut self, status: Option<u16>) {
        self.outside().outage = status.map(|status| (format!("/{}/", self.provider_name()), status));
    }

    pub fn endpoint_is_on(&mut self, enabled: bool) {
        self.unheard(Action::SetEndpoint { provider: self.setup.provider, enabled });
    }

    /// Links a customer to the account.
    pub fn link(&mut self, customer: &str) -> Reply {
        let body = json!({"provider": self.provider_name(), "customer": customer, "account_id": self.account});
        self.admin_post("/links", body)
    }

    /// Lets time pass with every cron running.
    fn run_for(&mut self, seconds: i64) {
        const QUARTER: i64 = 15 * MINUTE;
        let start = self.now();
        for quarter in start / QUARTER + 1..=(start + seconds) / QUARTER {
            let left = quarter * QUARTER - self.now();
            self.wait(left);
            if quarter * QUARTER % DAY == 0 {
                self.cron(ANNUAL_CRON);
                self.cron(EXPIRY_CRON);
            }
            self.cron(RETRY_CRON);
        }
    }

    /// Moves the clock, and runs each cron once.
    pub fn crons_after(&mut self, seconds: i64) {
        self.skip(seconds);
        for cron in [ANNUAL_CRON, EXPIRY_CRON, RETRY_CRON] {
            self.cron(cron);
        }
    }

    /// The items of one of the operator's lists.
    fn listed(&mut self, route: &str) -> Vec<Value> {
        serde_json::from_value(self.admin_get(route).ok()["data"].take()).unwrap()
    }

    /// The events that the filters of an alert or a problem list.
    fn selected(&mut self, filters: &Value) -> Vec<Value> {
        let pairs = filters.as_object().unwrap().keys().map(|name| format!("{name}={}", filters.text(name)));
        self.listed(&format!("/events?{}", pairs.collect::<Vec<_>>().join("&")))
    }

    fn start_reconciliation(&mut self, body: Value) -> String {
        format!("/reconciliations/{}", self.admin_post("/reconciliations", body).ok().text("id"))
    }

    /// Runs one to its end, and gives its findings.
    #[track_caller]
    pub fn reconcile(&mut self, body: Value) -> Vec<Value> {
        let run = self.start_reconciliation(body);
        self.worker().drain_queue();
        serde_json::from_value(self.admin_get(&run).ok().shows("status=done")["findings"].clone()).unwrap()
    }

    pub fn as_account<T>(&mut self, account: &str, work: impl FnOnce(&mut Self) -> T) -> T {
        let usual = std::mem::replace(&mut self.account, account.into());
        let result = work(self);
        self.account = usual;
        result
    }
}

//! The same history, heard in order and out of order, ends the same.
//!
//! A second Worker hears each event once, at the moment that it happens, and nothing ever fails for it. It only reads
//! from the providers, so it can borrow the first Worker's sandbox. Accounts that never spend are compared.

use std::collections::BTreeSet;
use std::mem::swap;

use serde_json::{Value, json};
use tallyhook_sandbox::{Sandbox, Subscription};
use tallyhook_testkit::{Backend, Machine, Native, Request, Sqlite};

use super::{list, number};
use crate::balance::Balance;
use crate::model::{Kind, View, months};
use crate::workload::{Call, Habit, Life, request};
use crate::world::{World, account_id, partner};
use crate::{Checked, Tally};

pub struct InOrder(Native);

impl InOrder {
    pub fn new(sandbox: Sandbox, database: Sqlite) -> Self {
        let mut backend = Native::new(Machine::new(sandbox, database, 0));
        backend.bind_queue(false);
        Self(backend)
    }

    pub fn set(&mut self, setting: &str, value: &str) {
        self.0.set(setting, Some(value));
    }
}

impl World {
    pub fn is_compared(&self, account: usize) -> bool {
        self.in_order.is_some() && self.accounts[account].habit == Habit::Never
    }

    /// Sends a request to the Worker that hears everything in order, and gives the body of its answer.
    pub fn send_in_order(&mut self, request: Request) -> Value {
        let Some(InOrder(backend)) = &mut self.in_order else { return Value::Null };
        let (now, mut outside) = (self.stage.now(), self.stage.outside());
        swap(&mut outside.sandbox, &mut backend.machine.outside.sandbox);
        backend.advance_to(now);
        let response = backend.send(vec![request]).remove(0).unwrap_or_default();
        swap(&mut outside.sandbox, &mut backend.machine.outside.sandbox);
        backend.machine.logs.clear();
        let (usage, _) = backend.take_usage();
        for (port, calls) in [("database", usage.round_trips), ("network", usage.fetches)] {
            self.history.tally.count_many(Tally::STEPS, port, calls);
            self.history.tally.count_many("Steps by cause", "the same history in order", calls);
        }
        serde_json::from_slice(response.body()).unwrap_or_default()
    }

    /// Repeats a call that has succeeded.
    pub fn repeat_in_order(&mut self, account: usize, call: &Call) {
        if self.is_compared(account) {
            let request = self.request(account, call);
            self.send_in_order(request);
        }
    }

    /// A link applies only so many of the events that it wakes. That Worker runs no jobs, so the rest are replayed.
    pub fn finish_in_order(&mut self) {
        const MOST_REPLAYS: usize = 20;
        let replay = |body: &Value| request("/v1/admin/replays", None, Some(body));
        for _ in 0..MOST_REPLAYS {
            let preview = self.send_in_order(replay(&json!({"status": "pending"})));
            if preview["count"] == 0 {
                return;
            }
            self.send_in_order(replay(&json!({"status": "pending", "confirm": preview["token"]})));
        }
    }

    pub fn check_order(&mut self, account: usize) -> Checked {
        // What is sold to an account while it is being deleted depends on which of the two comes first.
        if !self.is_compared(account) || self.accounts[partner(account)].life != Life::InUse {
            return Ok(());
        }
        let in_order = self.send_in_order(request(&format!("/v1/accounts/{}", account_id(account)), None, None));
        self.catalog.balances().iter().try_for_each(|&balance| self.compare(account, balance, &in_order))
    }

    fn compare(&mut self, account: usize, balance: Balance, in_order: &Value) -> Checked {
        let has_moved = self.journal.last_move(account).is_some();
        let bought = |shown: &Value| {
            list(&shown["passes"]).iter().filter(|it| it["kind"] == "purchased").cloned().collect::<Vec<_>>()
        };
        let exception = if has_moved && bought(in_order) != bought(&self.accounts[account].shown) {
            Some(PASS_WHILE_MOVING)
        } else if has_moved && self.follows_another_first_account(account, in_order) {
            Some(MOVED_UNHEARD)
        } else {
            self.view(account, |view, _, _| timing_exception(view.on(balance)))
        };
        self.history.tally.count("Compared with the same history in order", exception.unwrap_or("in full"));
        if matches!(exception, Some(ENDED_WHILE_MOVING | PASS_WHILE_MOVING | MOVED_UNHEARD)) {
            return Ok(());
        }
        let gist = |shown: &Value| {
            let fields = ["id", "plan", "status", "price", "quantity", "paid_through", "cancel_at", "grace_until"];
            json!({
                "plan": shown["plan"],
                "subscriptions": live_subscriptions(shown).map(|it| fields.map(|name| &it[name])).collect::<Vec<_>>(),
                // A pack stays with the account that its customer had when it was heard of.
                "purchased": (!has_moved).then(|| number(&balance.of(shown)["purchased"])),
                "allowance": exception.is_none().then(|| number(&balance.of(shown)["allowance"])),
            })
        };
        let (expected, found) = (gist(in_order), gist(&self.accounts[account].shown));
        ensure!(expected == found, account, "in order {balance} ends as {expected}, and out of order as {found}");
        Ok(())
    }

    /// Whether only one Worker shows a subscription that names no account, and the two saw its customer with different
    /// accounts first.
    fn follows_another_first_account(&mut self, account: usize, in_order: &Value) -> bool {
        let ids = |shown| live_subscriptions(shown).filter_map(|it| it["id"].as_str()).collect::<BTreeSet<_>>();
        let (expected, found) = (ids(in_order), ids(&self.accounts[account].shown));
        let differing: Vec<String> = expected.symmetric_difference(&found).map(|&id| id.to_owned()).collect();
        differing.iter().filter(|id| self.journal.unnamed.contains(*id)).any(|id| {
            let customer = self.stage.outside().sandbox.truth().subscriptions[id].customer.clone();
            let link = format!("SELECT account_id FROM customers WHERE key LIKE '%:{customer}'");
            self.in_order.as_mut().is_some_and(|InOrder(backend)| backend.sql(&link, &[]) != self.stage.sql(&link))
        })
    }
}

fn live_subscriptions(shown: &Value) -> impl Iterator<Item = &Value> {
    let subscriptions = list(&shown["other_subscriptions"]).iter().chain([&shown["subscription"]]);
    subscriptions.filter(|it| !it.is_null() && it["status"] != "ended")
}

const MOVED_UNHEARD: &str = "but for a customer that was first seen after a move";
const ENDED_WHILE_MOVING: &str = "but for an end during a move";
const PASS_WHILE_MOVING: &str = "but for a pass bought during a move";

/// The entry in "What depends on timing" in `docs/rules.md` by which this account's allowance may differ.
fn timing_exception(view: View) -> Option<&'static str> {
    let with_access = view.with_access();
    let any = |test: fn(View, &Subscription) -> bool| with_access.iter().any(|it| test(view, it));
    let has_moved = view.journal.last_move(view.account).is_some();
    let has_paid_window = any(|view, it| !view.paid_lines(it).is_empty());
    let exceptions = [
        (ENDED_WHILE_MOVING, has_moved && view.group().flat_map(View::with_access).any(|it| it.ended_at.is_some())),
        ("but for a rollover", any(|view, it| view.paid_lines(it).iter().any(|line| line.keys.rollover > 0))),
        ("but for a rollover", view.running_passes().iter().any(|pass| pass.keys.rollover > 0)),
        ("but for a later window's size", any(has_changed_within_a_long_period)),
        ("but for a trial's size", any(has_uncertain_trial)),
        (
            "but for free or imported credits",
            !has_paid_window && (view.journal.has_free_plan() || view.import().is_some()),
        ),
        ("but for an import during a move", has_moved && view.group().any(|it| it.import().is_some())),
    ];
    exceptions.into_iter().find_map(|(name, applies)| applies.then_some(name))
}

/// Whether a period of several months, which reaches into the latest one, has seen another price or a restart.
fn has_changed_within_a_long_period(view: View, subscription: &Subscription) -> bool {
    let lines = view.paid_lines(subscription);
    let latest = lines.iter().map(|line| line.start).max().unwrap_or(0);
    lines.iter().filter(|long| months(long.start, long.end) > 1 && long.end > latest).any(|long| {
        let is_cut = lines.iter().any(|it| it.item == long.item && it.start > long.start && it.kind != Kind::Free);
        is_cut || view.journal.items_since(view.truth, subscription, long.start).len() > 1
    })
}

/// Whether it is in a trial that has changed its plan, or that is not the only one of its account.
fn has_uncertain_trial(view: View, subscription: &Subscription) -> bool {
    let has_changed = view.journal.items_since(view.truth, subscription, 0).len() > 1;
    view.paid_lines(subscription).iter().all(|line| matches!(line.kind, Kind::Trial | Kind::Free))
        && (has_changed || view.trials() > 1)
}

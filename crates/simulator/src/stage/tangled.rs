//! The native Worker, with its invocations interleaved at every port call and its ports failing.

use std::collections::{BTreeMap, BTreeSet};
use std::mem::take;
use std::ops::DerefMut;
use std::sync::Arc;

use serde_json::Value;
use tallyhook_sandbox::{HOUR, Sandbox};
use tallyhook_testkit::{Call, Fault, Machine, Outside, Place, Response, Sqlite, Start, spread};

use super::audit::Auditor;
use super::{Cause, Stage, Ticket, moves};
use crate::dice::Dice;
use crate::{Checked, History, Tally};

const MESSAGE: Cause = Cause { kind: "queue messages", account: None };

pub struct Tangled {
    machine: Machine,
    dice: Dice,
    auditor: Auditor,
    fault_rate: u32,
    isolates: [Arc<tallyhook::Memory>; 2],
    causes: BTreeMap<Ticket, Cause>,
    unanswered: BTreeSet<Ticket>,
    replies: Vec<(Ticket, Option<Response>)>,
    /// An invocation that is held back while any other can move, so that what it has read goes stale.
    stalled: Option<Ticket>,
    /// Until then, and while there are faults, Stripe takes no writes to invoices.
    invoicing_is_down_until: i64,
    /// The accounts start in the directory, and move to the shards during the history.
    moves_to_shards: bool,
}

impl Tangled {
    pub fn new(sandbox: Sandbox, database: Sqlite, shards: Vec<Sqlite>, seed: u64) -> Self {
        let (mut machine, mut dice) = (Machine::new(sandbox, database, seed), Dice::new(!seed));
        let moves_to_shards = !shards.is_empty() && dice.percent(35);
        if !shards.is_empty() {
            machine.bind_shards(shards);
        }
        if moves_to_shards {
            moves::prepare(&machine);
        }
        Self {
            machine,
            dice,
            moves_to_shards,
            auditor: Auditor::default(),
            fault_rate: 0,
            isolates: Default::default(),
            causes: BTreeMap::new(),
            unanswered: BTreeSet::new(),
            replies: Vec::new(),
            stalled: None,
            invoicing_is_down_until: 0,
        }
    }

    fn choose(&mut self) -> usize {
        let ready = self.machine.ready();
        let mut position = self.dice.below(ready.len());
        if self.dice.percent(6) {
            self.stalled = Some(ready[position].invocation);
        }
        if Some(ready[position].invocation) == self.stalled {
            position = ready.iter().position(|it| Some(it.invocation) != self.stalled).unwrap_or(position);
        }
        position
    }

    fn fault(&mut self, position: usize) -> Option<(Fault, &'static str)> {
        let waiting = &self.machine.ready()[position];
        if self.fault_rate > 0 && !waiting.is_answered() && writes_invoice(&waiting.call) {
            if self.machine.now() < self.invoicing_is_down_until {
                return Some((Fault::Status(500), "invoicing is down"));
            }
            // The Worker does not learn what came of this call until Stripe has forgotten its idempotency key.
            if self.dice.percent(4) {
                self.invoicing_is_down_until = self.machine.now() + self.dice.within(25..=40) * HOUR * 1000;
                return Some((Fault::FailAfter, "a reply is lost for over a day"));
            }
        }
        if !self.dice.percent(self.fault_rate) {
            return None;
        }
        if waiting.is_answered() {
            return self.dice.percent(25).then_some((Fault::Kill, "killed after a call"));
        }
        let kill = (Fault::Kill, "killed before a call");
        Some(match waiting.call {
            Call::Batch(_) => self.dice.one_of([
                (Fault::FailBefore, "D1 fails before the commit"),
                (Fault::FailAfter, "D1 fails after the commit"),
                kill,
            ]),
            Call::Fetch { .. } | Call::GetObject { .. } | Call::PutObject { .. } => self.dice.one_of([
                (Fault::FailBefore, "a fetch times out, not carried out"),
                (Fault::FailAfter, "a fetch times out, carried out"),
                (Fault::Status(429), "a fetch gets 429"),
                (Fault::Status(500), "a fetch gets 500"),
                kill,
            ]),
            Call::Enqueue { .. } | Call::Sleep(_) => self.dice.one_of([
                (Fault::Lose, "a queue message is lost"),
                (Fault::FailBefore, "a queue send fails"),
                (Fault::FailAfter, "a queue send fails, yet is sent"),
            ]),
        })
    }

    fn step(&mut self, history: &mut History) -> Checked {
        let position = self.choose();
        let fault = self.fault(position);
        let (waiting, now) = (&self.machine.ready()[position], self.machine.now() / 1000);
        let (invocation, cause) = (waiting.invocation, self.causes[&waiting.invocation]);
        if let Some((_, name)) = fault {
            history.tally.count("Faults", name);
            history.note(now, cause.account, format!("#{invocation} {name}"));
        }
        let (mut named, place) = (Vec::new(), waiting.place);
        if !waiting.is_answered() && !matches!(fault, Some((Fault::Kill, _))) {
            let port = match &waiting.call {
                Call::Batch(statements) => {
                    named = Auditor::accounts_named(statements);
                    if place == Place::Directory { "database" } else { "shards" }
                }
                Call::Fetch { .. } | Call::GetObject { .. } | Call::PutObject { .. } => "network",
                Call::Enqueue { .. } | Call::Sleep(_) => "queue",
            };
            history.tally.count(Tally::STEPS, port);
            history.tally.count("Steps by cause", cause.kind);
            if history.verbose {
                history.note(now, cause.account, format!("#{invocation} {}", describe(&waiting.call, place)));
            }
        }
        if let Some(error) = waiting.error().filter(|error| error.contains("D1_ERROR")) {
            history.note(now, cause.account, format!("#{invocation} {error}"));
            let guarded = error.contains("UNIQUE constraint") || error.contains("CHECK constraint failed: guard_");
            ensure!(guarded, cause.account, "a batch broke the schema: {error}");
        }
        let changes = self.machine.database_at(place).connection.total_changes();
        self.machine.step(position, fault.map(|(fault, _)| fault));
        if self.machine.database_at(place).connection.total_changes() != changes {
            for account in named.into_iter().filter(|account| moves::is_home(&self.machine, place, *account)) {
                self.auditor.check(&self.machine.database_at(place).connection, account)?;
            }
        }
        let verbose = history.verbose;
        for line in self.machine.logs.drain(..).filter(|_| verbose) {
            history.note(now, cause.account, format!("#{invocation} logs {line}"));
        }
        Ok(())
    }

    fn collect(&mut self) -> Checked {
        for (ticket, response) in self.machine.replies.drain(..) {
            self.unanswered.remove(&ticket);
            self.replies.push((ticket, Some(response)));
        }
        for finished in self.machine.finished.drain(..) {
            let (ticket, usage) = (finished.invocation, finished.usage);
            self.causes.remove(&ticket);
            self.replies.extend(self.unanswered.remove(&ticket).then_some((ticket, None)));
            ensure!(
                usage.is_within_budget(!self.machine.shards.is_empty()),
                None,
                "#{ticket} passed its budget: {usage:?}"
            );
        }
        Ok(())
    }
}

fn writes_invoice(call: &Call) -> bool {
    matches!(call, Call::Fetch { request, .. } if request.method() != "GET" && request.uri().path().contains("/v1/invoice"))
}

fn describe(call: &Call, place: Place) -> String {
    match call {
        Call::Batch(statements) => {
            let names = statements.iter().filter_map(|it| it.name.split('/').next_back());
            format!("{place:?}: {}", names.collect::<Vec<_>>().join(" "))
        }
        Call::Fetch { request, .. } => format!("{} {}", request.method(), request.uri()),
        other => format!("{other:?}"),
    }
}

impl Stage for Tangled {
    fn outside(&mut self) -> Box<dyn DerefMut<Target = Outside> + '_> {
        Box::new(&mut self.machine.outside)
    }

    fn now(&self) -> i64 {
        self.machine.now()
    }

    fn advance_to(&mut self, time: i64) {
        self.machine.advance_to(time);
    }

    fn set(&mut self, setting: &str, value: &str) {
        self.machine.settings.insert(setting.into(), value.into());
    }

    fn bind_queue(&mut self, bound: bool) {
        self.machine.has_queue = bound;
    }

    fn set_fault_rate(&mut self, percent: u32) {
        self.fault_rate = percent;
    }

    fn start(&mut self, start: Start, cause: Cause) -> Ticket {
        let isolate = &mut self.isolates[self.dice.below(2)];
        if self.dice.percent(1) {
            *isolate = Arc::default();
        }
        self.machine.memory = isolate.clone();
        let is_request = matches!(start, Start::Request(_));
        let ticket = self.machine.start(start);
        self.causes.insert(ticket, cause);
        self.unanswered.extend(is_request.then_some(ticket));
        ticket
    }

    fn work(&mut self, most: usize, history: &mut History) -> Checked<bool> {
        // Its accounts are refused meanwhile, which the app expects only while there are faults.
        let may_move = self.moves_to_shards && self.fault_rate > 0 && self.machine.running() > 0;
        if may_move && self.dice.percent(2) && moves::begin_step(&self.machine, &mut self.dice) {
            history.tally.count("Shards", "a step of the move begins");
            history.note(self.now() / 1000, None, "a step of the move to shards begins".into());
            self.start(Start::Message(moves::JOB.into()), MESSAGE);
        }
        for _ in 0..most {
            while let Some(message) = self.machine.take_due_message() {
                if self.dice.percent(self.fault_rate) {
                    history.tally.count("Faults", "a queue message comes twice");
                    self.start(Start::Message(message.clone()), MESSAGE);
                }
                self.start(Start::Message(message), MESSAGE);
            }
            if !self.machine.ready().is_empty() {
                self.step(history)?;
            } else if let Some(due) = self.machine.next_timer() {
                self.machine.advance_to(due);
            } else if self.moves_to_shards && moves::is_in_a_step(&self.machine) {
                self.start(Start::Message(moves::JOB.into()), MESSAGE);
            } else {
                break;
            }
        }
        self.collect()?;
        Ok(self.machine.running() == 0 && !(self.moves_to_shards && moves::is_in_a_step(&self.machine)))
    }

    fn take_replies(&mut self) -> Vec<(Ticket, Option<Response>)> {
        take(&mut self.replies)
    }

    fn next_message(&self) -> Option<i64> {
        self.machine.messages.iter().map(|message| message.due).min()
    }

    fn sql(&mut self, sql: &str) -> Vec<Value> {
        spread::run(sql, self.machine.shard_count(), &mut |place, sql, _| {
            self.machine.database_at(place).query(sql, &[])
        })
    }
}

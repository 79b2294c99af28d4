//! Drives the real routes, flows and SQL through years of disorder, from one seed.
//!
//! - `workload` decides what buyers, banks and the app do, and `world` and `events` when it reaches the Worker, if ever.
//! - `stage` runs the Worker, interleaves its port calls and makes them fail.
//! - `model` says what each account must hold, and `checks` compares.

/// Fails the history unless the condition holds.
macro_rules! ensure {
    ($condition:expr, $account:expr, $($message:tt)+) => {
        let holds: bool = $condition;
        if !holds {
            return Err($crate::Violation { account: $account.into(), message: format!($($message)+) });
        }
    };
}

mod balance;
mod catalog;
mod checks;
mod dice;
mod events;
mod history;
mod model;
mod quiet;
mod stage;
mod workload;
mod world;

use std::fmt;
use std::panic::{AssertUnwindSafe, catch_unwind};

use serde_json::Value;
use tallyhook_sandbox::{Sandbox, Time};
use tallyhook_testkit::{Backend, Sqlite};

use checks::InOrder;
use dice::Dice;
pub use history::{History, Tally};
use stage::{Sequential, Stage, Tangled};
use world::World;

/// A broken promise, and the account that it concerns.
#[derive(Debug)]
pub struct Violation {
    pub account: Option<usize>,
    pub message: String,
}

type Checked<T = ()> = Result<T, Violation>;

#[derive(Debug)]
pub struct Outcome {
    pub seed: u64,
    pub history: History,
    /// Each account and its ledger at the end.
    pub result: Checked<Vec<Value>>,
}

/// One history, with concurrent requests and failing ports. A `verbose` one also records each port call and log line.
///
/// `database` is called for each Worker: some histories are also told, in order, to a second one.
/// That one has no `shards`, so it also shows that both layouts come to the same.
pub fn simulate(seed: u64, database: impl Fn() -> Sqlite, shards: u16, verbose: bool) -> Outcome {
    let shards = (0..shards).map(|_| database()).collect();
    play(seed, verbose, &database, |sandbox| Box::new(Tangled::new(sandbox, database(), shards, seed)))
}

/// One history, a request at a time and with sound ports, so that it comes out the same on every back end.
pub fn replay<B: Backend + 'static>(seed: u64, backend: impl FnOnce(Sandbox) -> B) -> Outcome {
    play(seed, false, &Sqlite::default, |sandbox| Box::new(Sequential::new(backend(sandbox))))
}

fn play(
    seed: u64,
    verbose: bool,
    database: &dyn Fn() -> Sqlite,
    stage: impl FnOnce(Sandbox) -> Box<dyn Stage>,
) -> Outcome {
    let mut dice = Dice::new(seed);
    let start: Time = dice.start_time();
    let in_order = dice.percent(40).then(|| InOrder::new(Sandbox::new(start), database()));
    let mut world = World::new(stage(Sandbox::new(start)), in_order, dice, verbose);
    let result = catch_unwind(AssertUnwindSafe(|| world.play())).unwrap_or_else(|panic| {
        let message = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
        Err(Violation { account: None, message: format!("a panic: {}", message.unwrap_or_default()) })
    });
    Outcome { seed, history: world.history, result }
}

impl fmt::Display for Outcome {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let Err(Violation { account, message }) = &self.result else {
            return write!(out, "{}Seed {} passed.", self.history.tell(None), self.seed);
        };
        let whose = account.map(|account| format!(" for {}", world::account_id(account))).unwrap_or_default();
        writeln!(out, "{}Seed {} failed{whose}: {message}", self.history.tell(*account), self.seed)?;
        write!(out, "Run it again with: npm run simulate -- --seed {}, and the same --shards if any", self.seed)
    }
}

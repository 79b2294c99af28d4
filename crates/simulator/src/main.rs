//! `npm run simulate`.

use std::process::ExitCode;
use std::sync::Mutex;
use std::thread;
use std::time::Instant;

use tallyhook_simulator::{Outcome, Tally, simulate};
use tallyhook_testkit::Sqlite;

/// With the system's allocator, a fifth of a run is spent on getting and freeing memory.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

const USAGE: &str = "\
Usage: npm run simulate -- [options]
  --steps N      Run histories until N port calls have been made (default 100000)
  --from S       Start at this seed (default 1)
  --jobs N       Play N histories at a time, each on its own thread (default 1)
  --shards N     Keep the accounts in N shards. Some histories start on one database, and move
  --keep-going   List each failing seed in one line, instead of stopping at the first
  --seed S       Run this one history, and print it
  --verbose      Also print each port call and each line of the Worker's log";

const MILLION: u64 = 1_000_000;

#[derive(Default)]
struct Options {
    steps: Option<u64>,
    from: Option<u64>,
    jobs: Option<u64>,
    seed: Option<u64>,
    shards: u16,
    keep_going: bool,
    verbose: bool,
}

fn options() -> Option<Options> {
    let (mut options, mut arguments) = (Options::default(), std::env::args().skip(1));
    while let Some(name) = arguments.next() {
        let mut number = || arguments.next()?.replace([',', '_'], "").parse::<u64>().ok();
        match name.as_str() {
            "--steps" => options.steps = Some(number().filter(|&steps| steps > 0)?),
            "--from" => options.from = Some(number()?),
            "--jobs" => options.jobs = Some(number().filter(|&jobs| jobs > 0)?),
            "--seed" => options.seed = Some(number()?),
            "--shards" => options.shards = number()?.try_into().ok().filter(|&shards| shards <= 256)?,
            "--keep-going" => options.keep_going = true,
            "--verbose" => options.verbose = true,
            _ => return None,
        }
    }
    Some(options)
}

/// What the threads share. They take seeds in turn and finish what they start, so the seeds played have no gap.
#[derive(Default)]
struct Run {
    next_seed: u64,
    tally: Tally,
    failures: Vec<Outcome>,
}

/// Plays one history after another, until there have been enough steps or one has failed.
fn play_seeds(run: &Mutex<Run>, options: &Options) {
    let lock = || run.lock().expect("a history catches its own panics");
    loop {
        let seed = {
            let mut run = lock();
            let has_failed = !run.failures.is_empty() && !options.keep_going;
            if has_failed || run.tally.steps() >= options.steps.unwrap_or(100_000) {
                return;
            }
            run.next_seed += 1;
            run.next_seed - 1
        };
        let outcome = simulate(seed, Sqlite::default, options.shards, options.verbose);
        let mut run = lock();
        let millions_before = run.tally.steps() / MILLION;
        run.tally.add(&outcome.history.tally);
        if run.tally.steps() / MILLION > millions_before {
            eprintln!("{} steps so far, at seed {seed}", run.tally.steps());
        }
        if let Err(violation) = &outcome.result {
            if options.keep_going {
                println!("Seed {seed} failed: {}", violation.message);
            }
            run.failures.push(outcome);
        }
    }
}

fn main() -> ExitCode {
    let Some(options) = options() else {
        eprintln!("{USAGE}");
        return ExitCode::from(2);
    };
    if let Some(seed) = options.seed {
        let outcome = simulate(seed, Sqlite::default, options.shards, options.verbose);
        println!("{}\n{outcome}", outcome.history.tally);
        return ExitCode::from(u8::from(outcome.result.is_err()));
    }
    let (started, first) = (Instant::now(), options.from.unwrap_or(1));
    let run = Mutex::new(Run { next_seed: first, ..Run::default() });
    thread::scope(|scope| {
        for _ in 0..options.jobs.unwrap_or(1) {
            scope.spawn(|| play_seeds(&run, &options));
        }
    });
    let Run { next_seed, tally, failures } = run.into_inner().expect("a history catches its own panics");
    if let Some(outcome) = failures.iter().min_by_key(|outcome| outcome.seed).filter(|_| !options.keep_going) {
        println!("{outcome}");
        return ExitCode::FAILURE;
    }
    let (steps, millis) = (tally.steps(), started.elapsed().as_millis().max(1));
    let (last, seconds, rate) = (next_seed - 1, millis / 1000, u128::from(steps) * 1000 / millis);
    println!("{tally}");
    println!("Seeds {first} to {last}: {steps} steps in {seconds} s, {rate} a second, {} failed.", failures.len());
    ExitCode::from(u8::from(!failures.is_empty()))
}

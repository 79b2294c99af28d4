//! The short form of the simulator.

use tallyhook_simulator::{Tally, replay, simulate};
use tallyhook_testkit::{Backend, Machine, Native, Sqlite, Workerd};

#[test]
fn histories_end_as_the_model_says() {
    let mut tally = Tally::default();
    for seed in 1..=4 {
        let outcome = simulate(seed, Sqlite::default, 0, false);
        assert!(outcome.result.is_ok(), "{outcome}");
        tally.add(&outcome.history.tally);
    }
    for (group, name) in [
        ("Balances checked", "exactly"),
        ("Charges", "overage is billed"),
        ("Events", "dropped for good"),
        ("Reports checked", "usage"),
        ("Events", "notifications received"),
        ("Faults", "D1 fails after the commit"),
        ("Faults", "killed after a call"),
        ("Answers to a click on buy", "checkout"),
    ] {
        assert!(tally.get(group, name) > 0, "these histories never reach {group}: {name}");
    }
}

#[test]
fn histories_on_shards_end_as_the_model_says() {
    let mut tally = Tally::default();
    for seed in 1..=3 {
        let outcome = simulate(seed, Sqlite::default, 3, false);
        assert!(outcome.result.is_ok(), "{outcome}");
        tally.add(&outcome.history.tally);
    }
    assert!(tally.get("Shards", "a step of the move begins") > 0);
}

#[test]
fn a_seed_gives_the_same_history_down_to_each_port_call() {
    let [first, second] = [5, 5].map(|seed| simulate(seed, Sqlite::default, 0, true));
    assert!(first.history.tally.steps() > 1000);
    let (told, told_again) = (first.to_string(), second.to_string());
    assert_eq!(told.lines().zip(told_again.lines()).find(|(a, b)| a != b), None);
    assert_eq!(first.history.tally, second.history.tally);
    assert_eq!(first.result.unwrap(), second.result.unwrap());
}

#[test]
#[ignore = "it needs the built Worker, and `npm test` runs it"]
fn workerd_ends_a_history_as_the_native_build_does() {
    for (seed, shards) in [(1, 0), (2, 0), (3, 0), (2, 3)] {
        let native = replay(seed, |sandbox| Native::new(Machine::new(sandbox, Sqlite::default(), seed)));
        assert!(native.result.is_ok(), "{native}");
        let workerd = replay(seed, |sandbox| {
            let mut workerd = Workerd::new(sandbox);
            if shards > 0 {
                workerd.bind_shards(shards);
            }
            workerd
        });
        assert!(workerd.result.is_ok(), "{workerd}");
        assert_eq!(native.result.unwrap(), workerd.result.unwrap(), "seed {seed} with {shards} shards");
    }
}

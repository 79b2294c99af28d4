//! The ways to run a scenario. With `TALLYHOOK_WORKERD=1` it runs once in workerd for each set-up.
//! With `TALLYHOOK_SHARDS=3` its accounts live in three shards.

use tallyhook_sandbox::{BillingMode, Provider, Shape, Time};
use tallyhook_testkit::{Workerd, wanted_shards};

use super::World;
use super::orders::Order;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Setup {
    pub provider: Provider,
    pub shape: Shape,
    pub mode: BillingMode,
    /// When the clock starts, if not at the usual time.
    pub start: Option<Time>,
}

const NEW: Setup = Setup { provider: Provider::Stripe, shape: Shape::Endive, mode: BillingMode::Flexible, start: None };
const OLD: Setup = Setup { shape: Shape::Acacia, mode: BillingMode::Classic, ..NEW };
const NEW_CLASSIC: Setup = Setup { mode: BillingMode::Classic, ..NEW };
const OLD_FLEXIBLE: Setup = Setup { shape: Shape::Acacia, ..NEW };
const AT_POLAR: Setup = Setup { provider: Provider::Polar, ..NEW };

pub const STRIPE: &[Setup] = &[NEW];
pub const POLAR: &[Setup] = &[AT_POLAR];
pub const BOTH: &[Setup] = &[NEW, AT_POLAR];
/// Stripe's events before and after 2025-03-31.
pub const SHAPES: &[Setup] = &[NEW, OLD];
pub const ALL: &[Setup] = &[NEW, OLD, AT_POLAR];
pub const FLEXIBLE: &[Setup] = &[NEW, OLD_FLEXIBLE];
/// Where a change of interval restarts the billing period.
pub const CLASSIC_AND_POLAR: &[Setup] = &[NEW_CLASSIC, OLD, AT_POLAR];
/// Each shape in each billing mode.
pub const MODES: &[Setup] = &[NEW, OLD, NEW_CLASSIC, OLD_FLEXIBLE];
pub const MODES_AND_POLAR: &[Setup] = &[NEW, OLD, NEW_CLASSIC, OLD_FLEXIBLE, AT_POLAR];

/// How the events of each step arrive.
#[derive(Clone, Debug)]
pub(super) enum Delivery {
    InOrder,
    /// In order, after trying every order to find the states that they can leave.
    Exploring,
    /// In the given order for each step, and then all again.
    Chosen(Vec<Order>),
    /// Two copies of each at once, interleaved by this seed.
    AtOnce(u64),
}

/// With each step's events in the order in which they were sent.
pub fn once(setups: &[Setup], scenario: impl Fn(&mut World)) {
    for &setup in setups {
        play(setup, Delivery::InOrder, Workerd::is_wanted(), &scenario);
    }
}

/// For a scenario that needs the native machine. The run in workerd skips a test whose name ends in `_natively`.
pub fn natively(setups: &[Setup], scenario: impl Fn(&mut World)) {
    for &setup in setups {
        play(setup, Delivery::InOrder, false, &scenario);
    }
}

/// Finds every state that some order of a step's events leaves, and plays the scenario on from each of them.
/// Then plays it with each step's events racing.
pub fn every_order(setups: &[Setup], scenario: impl Fn(&mut World)) {
    const RACES: u64 = 2;
    if Workerd::is_wanted() {
        return once(setups, scenario);
    }
    for &setup in setups {
        // The order of events is a matter of the rules, which both layouts share. Races are a matter of the layout.
        if wanted_shards() > 0 {
            play(setup, Delivery::InOrder, false, &scenario);
            play(setup, Delivery::AtOnce(0), false, &scenario);
            continue;
        }
        let steps = play(setup, Delivery::Exploring, false, &scenario);
        for run in 0..steps.iter().map(Vec::len).max().unwrap_or(0) {
            let orders = steps.iter().map(|endings| endings[run % endings.len()].clone()).collect();
            play(setup, Delivery::Chosen(orders), false, &scenario);
        }
        for seed in 0..RACES {
            play(setup, Delivery::AtOnce(seed), false, &scenario);
        }
    }
}

fn play(setup: Setup, delivery: Delivery, in_workerd: bool, scenario: &dyn Fn(&mut World)) -> Vec<Vec<Order>> {
    play_on(World::new(setup, delivery, in_workerd, wanted_shards()), scenario)
}

/// For a scenario that is about one layout: its round trips, its tables, or the move from it. 0 is one database.
pub fn with_shards(shards: u16, setups: &[Setup], scenario: impl Fn(&mut World)) {
    for &setup in setups {
        play_on(World::new(setup, Delivery::InOrder, Workerd::is_wanted(), shards), &scenario);
    }
}

/// The same for one that needs the native machine.
pub fn with_shards_natively(shards: u16, setups: &[Setup], scenario: impl Fn(&mut World)) {
    for &setup in setups {
        play_on(World::new(setup, Delivery::InOrder, false, shards), &scenario);
    }
}

fn play_on(mut world: World, scenario: &dyn Fn(&mut World)) -> Vec<Vec<Order>> {
    scenario(&mut world);
    world.audit();
    std::mem::take(&mut world.endings)
}

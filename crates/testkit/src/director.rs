//! Who goes next, and what goes wrong.

use crate::{InvocationId, Waiting};

/// What a port call meets. On a call whose effect is over, only `Kill` and `FailAfter` mean anything.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    /// An error with no effect. A fetch waits for its time-out first.
    FailBefore,
    /// The effect, and then the same error.
    FailAfter,
    /// A fetch gets this status, with no effect.
    Status(u16),
    /// A queue message is accepted and never delivered.
    Lose,
    /// The invocation dies here, with all that it spawned.
    Kill,
}

pub trait Director {
    /// Picks one of the calls that can move on, by its position. There is at least one.
    fn choose(&mut self, ready: &[Waiting]) -> (usize, Option<Fault>);
}

impl<F: FnMut(&[Waiting]) -> (usize, Option<Fault>)> Director for F {
    fn choose(&mut self, ready: &[Waiting]) -> (usize, Option<Fault>) {
        self(ready)
    }
}

/// The call that has waited longest goes next, so invocations move in lockstep.
pub struct InOrder;

impl Director for InOrder {
    fn choose(&mut self, _: &[Waiting]) -> (usize, Option<Fault>) {
        (0, None)
    }
}

pub struct Shuffled(fastrand::Rng);

impl Shuffled {
    pub fn new(seed: u64) -> Self {
        Self(fastrand::Rng::with_seed(seed))
    }
}

impl Director for Shuffled {
    fn choose(&mut self, ready: &[Waiting]) -> (usize, Option<Fault>) {
        (self.0.usize(..ready.len()), None)
    }
}

/// The first invocation makes so many moves, and then waits while any other can move. So what it has read goes stale.
pub struct Overtaken {
    moves: u32,
    first: Option<InvocationId>,
}

impl Overtaken {
    pub fn after(moves: u32) -> Self {
        Self { moves, first: None }
    }
}

impl Director for Overtaken {
    fn choose(&mut self, ready: &[Waiting]) -> (usize, Option<Fault>) {
        let first = *self.first.get_or_insert(ready[0].invocation);
        let has_moves_left = self.moves > 0;
        self.moves = self.moves.saturating_sub(1);
        (ready.iter().position(|waiting| (waiting.invocation == first) == has_moves_left).unwrap_or(0), None)
    }
}

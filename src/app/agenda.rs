//! The jobs that an invocation finds work for.

use billing::time::Time;

use crate::ports::Place;

/// What the costliest step may need, with a few calls left over to hand the rest to the queue.
pub const STEP_CALLS: u32 = 16;

/// A job with a place works on the accounts that live there.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Job {
    /// Settles the accounts that have something due.
    Sweep(Place),
    Retry,
    CatchUp(&'static str),
    /// Makes the charges of recharges and overage.
    Collect(Place),
    Notify(Place),
    Reconcile,
    /// Brings the totals of the lists and reports up to date.
    Totals(Place),
    /// Erases old payloads.
    Purge,
    /// Moves old ledger entries to the archive.
    Archive(Place),
    /// Opens and closes the alerts that are about the whole.
    Watch,
    /// Sends alerts to the chat.
    Announce,
    /// Finishes the step of the move to shards that has been begun.
    Move,
}

impl Job {
    /// Names are stored, and are sent to the queue.
    pub fn name(self) -> String {
        let (name, place) = match self {
            Self::CatchUp(provider) => return format!("catch_up:{provider}"),
            Self::Sweep(place) => ("sweep", place),
            Self::Collect(place) => ("collect", place),
            Self::Notify(place) => ("notify", place),
            Self::Totals(place) => ("totals", place),
            Self::Archive(place) => ("archive", place),
            other => return format!("{other:?}").to_lowercase(),
        };
        match place {
            Place::Directory => name.into(),
            Place::Shard(shard) => format!("{name}:{shard}"),
        }
    }
}

/// The jobs that this invocation has found work for, and when.
#[derive(Default)]
pub struct Agenda(Vec<(Job, Time)>);

impl Agenda {
    /// A job that is wanted twice is due at the earlier time.
    pub fn add(&mut self, job: Job, at: Time) {
        match self.0.iter_mut().find(|(wanted, _)| *wanted == job) {
            Some((_, wanted_at)) => *wanted_at = at.min(*wanted_at),
            None => self.0.push((job, at)),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn into_jobs(self) -> impl Iterator<Item = (Job, Time)> {
        self.0.into_iter()
    }

    /// Takes the first job that is due and that `allowed` picks.
    pub fn take_due(&mut self, now: Time, allowed: impl Fn(Job) -> bool) -> Option<Job> {
        let place = self.0.iter().position(|(job, at)| *at <= now && allowed(*job))?;
        Some(self.0.remove(place).0)
    }
}

//! The jobs that an invocation finds work for.

use billing::time::Time;

/// What the costliest step may need, with a few calls left over to hand the rest to the queue.
pub const STEP_CALLS: u32 = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Job {
    /// Settles the accounts that have something due.
    Sweep,
    Retry,
    CatchUp(&'static str),
    /// Makes the charges of recharges and overage.
    Collect,
    Notify,
    Reconcile,
    /// Brings the totals of the lists and reports up to date.
    Totals,
    /// Erases old payloads.
    Purge,
    /// Moves old ledger entries to the archive.
    Archive,
    /// Opens and closes the alerts that are about the whole.
    Watch,
    /// Sends alerts to the chat.
    Announce,
}

impl Job {
    pub fn name(self) -> String {
        match self {
            Self::CatchUp(provider) => format!("catch_up:{provider}"),
            other => format!("{other:?}").to_lowercase(),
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

//! Counts of events, and when the crons last ran.

use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use crate::directory::stats;
use crate::operating::inspect;
use crate::wire::convert;
use crate::wire::timestamp::Timestamp;

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Span {
    /// 14 if left out.
    #[param(minimum = 1, maximum = 90)]
    pub days: Option<i64>,
}

#[derive(Serialize, ToSchema)]
pub struct Stats {
    /// Over all of `days`.
    events: EventCounts,
    /// Oldest first, by `occurred_at`.
    days: Vec<Day>,
    /// The events that are failed or dead now, however old.
    failures: Vec<FailureCount>,
    database_bytes: u64,
    crons: Vec<Cron>,
    /// The events that are not finished now, however old.
    open: OpenEvents,
    /// The latest time in which the 15-minute cron left no trace. After a restore, it is the period that was lost.
    #[schema(required)]
    last_gap: Option<Gap>,
}

#[derive(Serialize, ToSchema)]
pub struct OpenEvents {
    pending: i64,
    failed: i64,
    dead: i64,
    unmatched: i64,
}

#[derive(Serialize, ToSchema)]
pub struct Gap {
    from: Timestamp,
    to: Timestamp,
}

impl From<inspect::Stats> for Stats {
    fn from(stats: inspect::Stats) -> Self {
        let stats::OpenEvents { pending, failed, dead, unmatched } = stats.open;
        Self {
            events: stats.events.into(),
            days: convert(stats.days),
            failures: convert(stats.failures),
            database_bytes: stats.database_bytes,
            crons: convert(stats.crons),
            open: OpenEvents { pending, failed, dead, unmatched },
            last_gap: stats.last_gap.map(|gap| Gap { from: gap.from.into(), to: gap.to.into() }),
        }
    }
}

#[derive(Serialize, ToSchema)]
pub struct EventCounts {
    pending: i64,
    done: i64,
    ignored: i64,
    unmatched: i64,
    failed: i64,
    dead: i64,
}

impl From<inspect::EventCounts> for EventCounts {
    fn from(counts: inspect::EventCounts) -> Self {
        Self {
            pending: counts.pending,
            done: counts.done,
            ignored: counts.ignored,
            unmatched: counts.unmatched,
            failed: counts.failed,
            dead: counts.dead,
        }
    }
}

#[derive(Serialize, ToSchema)]
pub struct Day {
    /// A UTC date.
    day: String,
    #[serde(flatten)]
    events: EventCounts,
}

impl From<inspect::Day> for Day {
    fn from(day: inspect::Day) -> Self {
        Self { day: day.day, events: day.events.into() }
    }
}

#[derive(Serialize, ToSchema)]
pub struct Cron {
    cron: &'static str,
    #[schema(required)]
    last_ran_at: Option<Timestamp>,
}

impl From<inspect::Cron> for Cron {
    fn from(cron: inspect::Cron) -> Self {
        Self { cron: cron.cron, last_ran_at: cron.last_ran_at.map(Into::into) }
    }
}

#[derive(Serialize, ToSchema)]
pub struct FailureCount {
    provider: String,
    #[serde(rename = "type")]
    kind: String,
    count: i64,
    #[schema(required)]
    last_error: Option<String>,
}

impl From<stats::FailureCount> for FailureCount {
    fn from(count: stats::FailureCount) -> Self {
        Self { provider: count.provider, kind: count.kind, count: count.count, last_error: count.last_error }
    }
}

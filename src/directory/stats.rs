//! Counts, for the overview and for the alerts.

use std::collections::BTreeMap;

use billing::time::Time;
use serde::Deserialize;

use super::sql;
use crate::directory::events::EventStatus;
use crate::store::Query;

#[derive(Debug, Deserialize)]
pub struct DayCount {
    pub day: Time,
    pub status: EventStatus,
    pub count: i64,
}

#[derive(Debug, Deserialize)]
pub struct OpenEvents {
    pub pending: i64,
    pub failed: i64,
    pub dead: i64,
    pub unmatched: i64,
}

#[derive(Debug, Deserialize)]
pub struct FailureCount {
    pub provider: String,
    pub kind: String,
    pub count: i64,
    pub last_error: Option<String>,
}

#[derive(Debug, Deserialize)]
pub struct HealthCounts {
    /// Events that have been unfinished for five minutes.
    pub stuck: i64,
    pub dead: i64,
    pub newest_dead: Option<i64>,
    pub unmatched_payments: i64,
    pub newest_unmatched_payment: Option<i64>,
    /// The last day's events that are stuck or dead.
    pub unapplied: i64,
    pub received: i64,
    pub failing_notifications: i64,
    pub first_ran_at: Option<Time>,
    pub heartbeats: BTreeMap<String, Time>,
}

pub fn days(since: Time) -> Query<DayCount> {
    statement!(sql::StatsDays { since }).into()
}

pub fn failures() -> Query<FailureCount> {
    statement!(sql::StatsFailures {}).into()
}

pub fn health(now: Time) -> Query<HealthCounts> {
    statement!(sql::StatsHealth { now }).into()
}

pub fn open() -> Query<OpenEvents> {
    statement!(sql::StatsOpen {}).into()
}

pub fn heartbeats() -> Query<BTreeMap<String, Time>> {
    statement!(sql::StatsHeartbeats {}).into()
}

/// How one provider's webhooks fare.
#[derive(Debug, Deserialize)]
pub struct Deliveries {
    /// The newest event that a webhook has brought in the last 30 days.
    pub last_event_at: Option<Time>,
    /// The events since then, which only catching up has found.
    pub undelivered: i64,
}

pub fn deliveries(provider: &str, now: Time) -> Query<Deliveries> {
    statement!(sql::StatsDeliveries { provider, now }).into()
}

#[derive(Debug, Deserialize)]
pub struct ShardHealth {
    pub failing_notifications: i64,
    /// Its accounts up to this id live there.
    pub arrived_through: String,
    pub is_being_restored: bool,
}

pub fn shard() -> Query<ShardHealth> {
    statement!(sql::StatsShard {}).into()
}

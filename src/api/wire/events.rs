//! Events, their attempts and their replays.

use billing::time::Time;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use utoipa::{IntoParams, ToSchema};

use crate::directory::event_lists::Filter;
use crate::directory::{event_lists, events};
use crate::inbox::replay;
use crate::operating::alerts;
use crate::wire::convert;
use crate::wire::timestamp::Timestamp;

#[derive(Serialize, ToSchema)]
pub struct Received {
    pub received: bool,
}

macro_rules! filters {
    ($(#[$attribute:meta])* $name:ident { $($more:tt)* }) => {
        $(#[$attribute])*
        pub struct $name {
            id: Option<String>,
            status: Option<EventStatus>,
            provider: Option<String>,
            /// A whole type, or else words that the type must have.
            pub r#type: Option<String>,
            /// The events that an alert counts.
            set: Option<EventSet>,
            /// The provider's id of the object that the event carries.
            object: Option<String>,
            account_id: Option<String>,
            /// By `occurred_at`, and inclusive.
            since: Option<Timestamp>,
            /// By `occurred_at`, and inclusive.
            until: Option<Timestamp>,
            $($more)*
        }

        impl $name {
            /// `kinds` are the types that `type` stands for.
            pub fn filter(&self, kinds: Option<Vec<String>>, now: Time) -> Filter<'_> {
                Filter {
                    id: self.id.as_deref().map(str::trim),
                    status: self.status.map(Into::into),
                    provider: self.provider.as_deref().map(str::trim),
                    kinds,
                    set: self.set.map(|set| (set.into(), now)),
                    object: self.object.as_deref().map(str::trim),
                    account: self.account_id.as_deref(),
                    since: self.since.map(Timestamp::time),
                    until: self.until.map(Timestamp::time),
                    ..Filter::default()
                }
            }
        }
    };
}

filters! {
    #[derive(Deserialize, IntoParams)]
    #[into_params(parameter_in = Query)]
    EventFilters {}
}

filters! {
    #[derive(Deserialize, ToSchema)]
    #[serde(deny_unknown_fields)]
    ReplayRequest {
        /// The `token` of the listing. Without it nothing is run.
        pub confirm: Option<String>,
    }
}

#[derive(Serialize, ToSchema)]
pub struct Event {
    provider: String,
    id: String,
    #[serde(rename = "type")]
    kind: String,
    status: EventStatus,
    #[schema(required)]
    account_id: Option<String>,
    #[schema(required)]
    customer: Option<String>,
    #[schema(required)]
    object: Option<String>,
    attempts: i64,
    #[schema(required)]
    last_error: Option<String>,
    #[schema(required)]
    ignored_reason: Option<String>,
    occurred_at: Timestamp,
    received_at: Timestamp,
}

impl From<event_lists::Event> for Event {
    fn from(event: event_lists::Event) -> Self {
        Self {
            provider: event.provider,
            id: event.id,
            kind: event.kind,
            status: event.status.into(),
            account_id: event.account_id.map(Into::into),
            customer: event.customer,
            object: event.object,
            attempts: event.attempts,
            last_error: event.last_error,
            ignored_reason: event.ignored_reason,
            occurred_at: event.occurred_at.into(),
            received_at: event.received_at.into(),
        }
    }
}

mirror! {
    #[derive(Deserialize)]
    pub enum EventStatus from events::EventStatus {
        Pending,
        Done,
        Ignored,
        Unmatched,
        /// It will be retried.
        Failed,
        /// Still failing after 24 hours and at least 8 attempts.
        Dead,
    }
}

impl From<EventStatus> for events::EventStatus {
    fn from(status: EventStatus) -> Self {
        match status {
            EventStatus::Pending => Self::Pending,
            EventStatus::Done => Self::Done,
            EventStatus::Ignored => Self::Ignored,
            EventStatus::Unmatched => Self::Unmatched,
            EventStatus::Failed => Self::Failed,
            EventStatus::Dead => Self::Dead,
        }
    }
}

mirror! {
    #[derive(Deserialize)]
    pub enum EventSet from event_lists::EventSet {
        /// Unfinished for five minutes.
        Stuck,
        /// Failed or dead.
        Failing,
        /// Of the last day, and stuck or dead.
        Unapplied,
        /// Paid, with no account for five minutes, and still with a payload.
        UnmatchedPayments,
        /// Found only by the backfill, an hour old, and newer than the provider's last webhook.
        Undelivered,
    }
}

impl From<EventSet> for event_lists::EventSet {
    fn from(set: EventSet) -> Self {
        match set {
            EventSet::Stuck => Self::Stuck,
            EventSet::Failing => Self::Failing,
            EventSet::Unapplied => Self::Unapplied,
            EventSet::UnmatchedPayments => Self::UnmatchedPayments,
            EventSet::Undelivered => Self::Undelivered,
        }
    }
}

/// The filters that list exactly the events which were counted.
#[derive(Serialize, ToSchema)]
pub struct EventSelection {
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    status: Option<EventStatus>,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    provider: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    set: Option<EventSet>,
}

impl From<alerts::EventSelection> for EventSelection {
    fn from(selection: alerts::EventSelection) -> Self {
        Self {
            status: selection.status.map(Into::into),
            provider: selection.provider,
            set: selection.set.map(Into::into),
        }
    }
}

#[derive(Serialize, ToSchema)]
pub struct EventDetail {
    #[serde(flatten)]
    event: Event,
    /// Null once it has been erased.
    #[schema(required, value_type = Option<HashMap<String, serde_json::Value>>)]
    payload: Option<Box<RawValue>>,
    attempt_log: Vec<LoggedAttempt>,
}

impl From<event_lists::StoredEvent> for EventDetail {
    fn from(stored: event_lists::StoredEvent) -> Self {
        Self {
            event: stored.event.into(),
            payload: stored.payload.and_then(|payload| RawValue::from_string(payload).ok()),
            attempt_log: convert(stored.attempt_log),
        }
    }
}

#[derive(Serialize, ToSchema)]
pub struct LoggedAttempt {
    number: i64,
    started_at: Timestamp,
    #[schema(required)]
    ended_at: Option<Timestamp>,
    /// Null while it runs, or if it died.
    #[schema(required)]
    result: Option<EventStatus>,
    #[schema(required)]
    error_code: Option<String>,
    #[schema(required)]
    message: Option<String>,
    #[schema(required)]
    worker_version: Option<String>,
}

impl From<event_lists::LoggedAttempt> for LoggedAttempt {
    fn from(attempt: event_lists::LoggedAttempt) -> Self {
        Self {
            number: attempt.number,
            started_at: attempt.started_at.into(),
            ended_at: attempt.ended_at.map(Into::into),
            result: attempt.result.map(Into::into),
            error_code: attempt.error_code,
            message: attempt.message,
            worker_version: attempt.worker_version,
        }
    }
}

#[derive(Serialize, ToSchema)]
pub struct Replay {
    count: usize,
    /// The newest 200, as they were before the replay.
    events: Vec<Event>,
    /// To pass as `confirm`.
    token: String,
    replayed: bool,
}

impl From<replay::Replay> for Replay {
    fn from(replay: replay::Replay) -> Self {
        Self { count: replay.count, events: convert(replay.events), token: replay.token, replayed: replay.replayed }
    }
}

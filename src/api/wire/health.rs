//! Whether all is well.

use serde::Serialize;
use utoipa::ToSchema;

use super::alerts::Alert;
use super::events::EventSelection;
use super::setup::Setup;
use crate::operating::health;
use crate::wire::convert;
use crate::wire::timestamp::Timestamp;

#[derive(Serialize, ToSchema)]
pub struct Health {
    /// That of the worst problem.
    status: HealthStatus,
    /// The worst is first. At most the newest 50 alerts are among them.
    problems: Vec<HealthProblem>,
    setup: Setup,
    webhooks: Vec<LastWebhook>,
}

impl From<health::Health> for Health {
    fn from(health: health::Health) -> Self {
        let last = |&(provider, at): &(_, Option<billing::time::Time>)| LastWebhook {
            provider,
            last_event_at: at.map(Into::into),
        };
        Self {
            status: health.status().into(),
            webhooks: health.webhooks.iter().map(last).collect(),
            problems: convert(health.problems),
            setup: health.setup.into(),
        }
    }
}

#[derive(Serialize, ToSchema)]
pub struct HealthProblem {
    kind: HealthProblemKind,
    status: HealthStatus,
    message: String,
    #[schema(required)]
    alert: Option<Alert>,
    /// Null unless it counts events.
    #[schema(required)]
    events: Option<EventSelection>,
}

impl From<health::Problem> for HealthProblem {
    fn from(problem: health::Problem) -> Self {
        Self {
            kind: problem.kind.into(),
            status: problem.status.into(),
            message: problem.message,
            alert: problem.alert.map(Into::into),
            events: problem.events.map(Into::into),
        }
    }
}

#[derive(Serialize, ToSchema)]
pub struct LastWebhook {
    provider: &'static str,
    /// When the newest event happened that a webhook has brought. Null if there was none in the last 30 days.
    #[schema(required)]
    last_event_at: Option<Timestamp>,
}

mirror! {
    pub enum HealthStatus from health::HealthStatus {
        Healthy,
        Warning,
        Failing,
    }
}

mirror! {
    pub enum HealthProblemKind from health::ProblemKind {
        Alert,
        Setup,
        DeadEvents,
        UnmatchedEvents,
        NoWebhooks,
    }
}

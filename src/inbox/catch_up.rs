//! Finds the events that were never delivered, and stores them for the retry job to apply.

use billing::alerts::{AlertKind, Condition};
use billing::time::{HOUR, MINUTE, Time};
use serde::{Deserialize, Serialize};

use crate::App;
use crate::app::agenda::Job;
use crate::app::provider_for;
use crate::directory::jobs::JobState;
use crate::directory::{alerts, events, jobs};
use crate::error::{Result, unless_lost};
use crate::inbox::endpoints::our_endpoints;
use crate::inbox::receive::new_event;
use crate::providers::Provider;
use crate::store::Batch;

/// Every third run of the 15-minute cron. That is some 2,000 of the 10,000 reads a month that Stripe always allows.
const INTERVAL: i64 = 40 * MINUTE;
/// An event may be listed some time after it happened.
const OVERLAP: i64 = HOUR;
const FAILURES_BEFORE_ALERT: u32 = 4;

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct CatchUpState {
    /// When the last whole pass began.
    caught_up_to: Option<Time>,
    pass_began: Option<Time>,
    cursor: Option<String>,
    failures: u32,
}

impl CatchUpState {
    fn of(job: &JobState) -> Self {
        job.state.as_deref().and_then(|text| serde_json::from_str(text).ok()).unwrap_or_default()
    }

    /// What happened before Tallyhook first ran is for reconciliation, which knows what not to grant.
    fn unchecked_since(&self, first_ran_at: Option<Time>) -> Option<Time> {
        self.caught_up_to.map(|time| time.plus(-OVERLAP)).max(first_ran_at)
    }
}

/// Returns the time from which the provider may have events that are not stored here.
pub async fn unchecked_since(app: &App, provider: &'static str) -> Result<Time> {
    let job = app.store.one(jobs::state(&Job::CatchUp(provider).name())).await?;
    Ok(CatchUpState::of(&job).unchecked_since(job.first_ran_at).unwrap_or(app.now()))
}

pub async fn step(app: &App, name: &'static str) -> Result<()> {
    let (provider, job_name) = (provider_for(app, Some(name))?, Job::CatchUp(name).name());
    let job = app.store.one(jobs::state(&job_name)).await?;
    let now = app.now();
    if job.due_at > now {
        return Ok(());
    }
    let mut state = CatchUpState::of(&job);
    let mut batch = Batch::default();
    if state.pass_began.is_none() {
        check_endpoint(app, provider, &mut batch).await;
    }
    let began = *state.pass_began.get_or_insert(now);
    let since = state.unchecked_since(job.first_ran_at).unwrap_or(now);
    let mut stored = vec![];
    let (due_at, trouble) = match provider.missed(since, state.cursor.as_deref()).await {
        Ok(page) => {
            for missed in page.items.iter().rev().filter(|missed| missed.envelope.ignored.is_none()) {
                let reports = missed.reports.as_ref().map(|(key, stamp)| (key, *stamp));
                let event = new_event(name, &missed.envelope, &missed.payload, reports);
                stored.push(events::recover(&mut batch, &event, now));
            }
            if let Some(versions) = provider.capabilities().version_retirement {
                let condition = Condition::new(AlertKind::ApiVersionRetiring, name, versions.retirement_warning());
                batch.add(alerts::set(&condition, None, now));
            }
            let more = page.next.is_some();
            state = if more {
                CatchUpState { cursor: page.next, failures: 0, ..state }
            } else {
                CatchUpState { caught_up_to: Some(began), ..CatchUpState::default() }
            };
            (if more { now } else { began.plus(INTERVAL) }, None)
        }
        Err(error) => {
            state.failures += 1;
            // A cursor that the provider no longer knows would fail for ever.
            state.cursor = state.cursor.filter(|_| !state.failures.is_multiple_of(FAILURES_BEFORE_ALERT));
            (now.plus(i64::from(state.failures.min(14)) * MINUTE), Some(error))
        }
    };
    // Only a whole pass closes it, as the list that fails may be the last.
    if state.pass_began.is_none() || state.failures >= FAILURES_BEFORE_ALERT {
        let message = trouble.map(|error| format!("Missed events cannot be looked for at {name}: {error}."));
        batch.add(alerts::set(&Condition::new(AlertKind::CatchUpFailing, name, message), None, now));
    }
    batch.add(jobs::advance(&job_name, job.step, &serde_json::to_string(&state).unwrap_or_default(), due_at));
    let Some(rows) = unless_lost(app.store.run(batch).await)? else { return Ok(()) };
    if stored.iter().any(|slot| matches!(rows.first(slot), Ok(Some(_)))) {
        app.want(Job::Retry, now);
    }
    if (state.pass_began.is_some() && state.failures < FAILURES_BEFORE_ALERT) || due_at <= now {
        app.want(Job::CatchUp(name), due_at);
    }
    Ok(())
}

/// A key that may not list endpoints is no reason to stop catching up. The set-up check reports it.
async fn check_endpoint(app: &App, provider: &dyn Provider, batch: &mut Batch) {
    let Ok(ours) = our_endpoints(provider).await else { return };
    let name = provider.name();
    let disabled = !ours.is_empty() && ours.iter().all(|endpoint| !endpoint.enabled);
    let message = disabled.then(|| {
        format!("The webhook endpoint is disabled at {name}. Until it is enabled, events come up to an hour late.")
    });
    batch.add(alerts::set(&Condition::new(AlertKind::EndpointDisabled, name, message), None, app.now()));
}

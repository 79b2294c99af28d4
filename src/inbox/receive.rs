//! A webhook: verify, store, and then apply, which the reply waits only a short while for.

use std::time::Duration;

use billing::Key;
use billing::facts::Stamp;
use billing::is_short_text;
use futures_channel::oneshot;
use futures_util::future::select;
use http::HeaderMap;
use serde_json::json;

use crate::App;
use crate::app::agenda::Job;
use crate::app::{crons, provider_for, queue};
use crate::directory::events::NewEvent;
use crate::directory::{customers, events};
use crate::error::{Error, Result};
use crate::inbox::attempt;
use crate::inbox::monitoring;
use crate::providers::Envelope;
use crate::settling::loading::Loading;
use crate::store::Batch;

const PATIENCE_MILLIS: i64 = 1500;

pub fn new_event<'a>(
    provider: &'a str,
    envelope: &'a Envelope,
    payload: &'a str,
    reports: Option<(&'a Key, Stamp)>,
) -> NewEvent<'a> {
    NewEvent {
        provider,
        id: &envelope.id,
        kind: &envelope.kind,
        customer: envelope.names.customer.as_ref().map(Key::id).filter(|id| is_short_text(id)),
        subscription: envelope.names.subscription.as_ref(),
        object: envelope.object.as_deref().filter(|id| is_short_text(id)),
        occurred_at: envelope.occurred_at,
        payload,
        email: envelope.email.as_deref().filter(|email| is_short_text(email)).map(customers::searchable),
        reports,
    }
}

/// Succeeds once the event is stored, whatever becomes of it then.
pub async fn receive(app: &App, provider_name: &'static str, headers: &HeaderMap, body: Vec<u8>) -> Result<()> {
    let started = app.host.now();
    let provider = provider_for(app, Some(provider_name))?;
    if !provider.can_verify() {
        return Err(Error::NotConfigured(format!("{}_WEBHOOK_SECRET is not set", provider_name.to_uppercase())));
    }
    let now = app.now();
    let id = provider.verify(headers, &body, now).map_err(|reason| {
        monitoring::count_bad_signature(app, provider_name);
        Error::InvalidSignature(reason)
    })?;
    let no_event = |why: &dyn std::fmt::Display| Error::Invalid(format!("the body is no event: {why}"));
    let payload = String::from_utf8(body).map_err(|error| no_event(&error))?;
    let envelope = provider.envelope(id.as_deref(), &payload).map_err(|error| no_event(&error))?;
    if [&envelope.id, &envelope.kind].iter().any(|text| text.is_empty() || !is_short_text(text)) {
        return Err(no_event(&"its id or its type is empty, too long or has control characters"));
    }

    let mut batch = Batch::of_run(now);
    let event = new_event(provider_name, &envelope, &payload, None);
    batch.add(events::mark_delivered(&event));
    let attempt = events::receive(&mut batch, &event, envelope.ignored, now, app.settings.version.as_deref());
    let loading = envelope.ignored.is_none().then(|| Loading::new(app, &mut batch, envelope.names.clone()));
    let heartbeat = monitoring::is_time_to_check_crons(app)
        .then(|| batch.ask(crate::directory::jobs::last_heartbeat(crons::QUARTER_HOURLY)));
    let rows = app.store.run(batch).await?;
    if let Some(heartbeat) = heartbeat {
        monitoring::check_heartbeat(app, rows.first(&heartbeat)?.flatten());
    }
    let attempt = rows.first(&attempt)?;
    let (Some(attempt), Some(loading)) = (attempt.clone(), loading) else {
        let status = if attempt.is_some() { "ignored" } else { "duplicate" };
        app.log(
            "info",
            "event",
            json!({"event": Key::new(provider_name, &envelope.id), "type": envelope.kind, "status": status}),
        );
        return Ok(());
    };
    // The event is stored with its retry booked, so even an account that cannot be read is no reason to refuse it.
    let Ok(fetched) = loading.read(&rows) else {
        app.want(Job::Retry, now.plus(60));
        return Ok(());
    };

    let (finished, finishing) = oneshot::channel::<()>();
    let background = app.clone();
    app.host.spawn(Box::pin(async move {
        let app = &background;
        if let Some(provider) = app.provider(provider_name)
            && let Ok(woken) = Box::pin(attempt::run(app, provider, envelope, &payload, &attempt, fetched)).await
        {
            attempt::run_now(app, woken).await;
        }
        let agenda = queue::take_agenda(app);
        drop(finished);
        queue::enqueue(app, agenda).await;
    }));
    let left = (PATIENCE_MILLIS - (app.host.now() - started)).clamp(0, PATIENCE_MILLIS);
    select(finishing, app.host.sleep(Duration::from_millis(left.unsigned_abs()))).await;
    Ok(())
}

//! One attempt at a stored event, and the job that retries events.

use billing::alerts::{AlertKind, Condition};
use billing::time::MINUTE;
use billing::{AccountId, Key};
use serde_json::json;

use crate::App;
use crate::account::charges;
use crate::app::agenda::{Job, STEP_CALLS};
use crate::directory::events::{Attempt, Claimed, Ending, EventStatus};
use crate::directory::{alerts, events};
use crate::error::{Error, Result};
use crate::inbox::origin::{Applied, AttemptedEvent, Origin};
use crate::inbox::{apply, recording};
use crate::providers::{Envelope, Provider, ProviderError};
use crate::settling::loading::{Fetched, fetch};
use crate::store::Batch;

/// With the 15-minute job as the only alarm clock, two tries are then still no more than an hour apart.
const LONGEST_WAIT: i64 = 45 * MINUTE;

/// Runs the attempt and records how it ended. Returns the unmatched events that it has made due.
pub async fn run(
    app: &App,
    provider: &dyn Provider,
    envelope: Envelope,
    payload: &str,
    attempt: &Attempt,
    fetched: Fetched,
) -> Result<Vec<i64>> {
    let key = Key::new(provider.name(), &envelope.id);
    let origin =
        Origin::Event(AttemptedEvent { key: key.clone(), attempt, payload, occurred_at: envelope.occurred_at });
    let guessed = fetched.account().cloned();
    let result = match (fetched.complete(app).await, envelope.ignored) {
        (Ok(loaded), Some(reason)) => recording::ignore(app, &origin, reason, &loaded, Batch::default()).await,
        (Ok(loaded), None) => match wake_charge(app, &envelope).await {
            Ok(()) => apply::apply(app, provider, &origin, loaded).await,
            Err(error) => Err(error),
        },
        (Err(error), _) => Err(error),
    };
    let (status, account, woken) = match result {
        Ok(Applied::Done { account, woken, .. }) => ("done", Some(account), woken),
        Ok(Applied::Ignored) => ("ignored", None, vec![]),
        Ok(Applied::Unmatched(_)) => ("unmatched", None, vec![]),
        Err(error) => return Err(fail(app, &key, attempt, guessed.as_ref(), error).await),
    };
    let (kind, number) = (envelope.kind, attempt.number);
    let fields = json!({"event": key, "type": kind, "status": status, "attempt": number, "account_id": account});
    app.log("info", "event", fields);
    Ok(woken)
}

/// An event of one of Tallyhook's own invoices only says that its charge is worth another look.
async fn wake_charge(app: &App, envelope: &Envelope) -> Result<()> {
    if let Some((account, invoice)) = envelope.charged_account.as_ref().zip(envelope.object.as_ref())
        && app.store.first(charges::wake(account, invoice, app.now())).await?.is_some()
    {
        app.want_for(account, Job::Collect, app.now());
    }
    Ok(())
}

/// If this cannot be stored either, the retry that was booked with the attempt still stands.
async fn fail(app: &App, event: &Key, attempt: &Attempt, account: Option<&AccountId>, error: Error) -> Error {
    let now = app.now();
    let longest = (30 << (attempt.number - 1).clamp(0, 7)).min(LONGEST_WAIT);
    let wait = longest - i64::try_from(app.host.random() >> 1).unwrap_or_default() % (longest / 3);
    let retry_at = (!attempt.is_the_last(now)).then(|| now.plus(wait));
    let code = match &error {
        Error::Provider(error) => error.code(),
        Error::Contended => "contended",
        Error::OutOfCalls(_) => "out_of_calls",
        error if error.is_internal() => "internal_error",
        Error::Store(_) => "database",
        _ => "not_configured",
    };
    let message = error.to_string();
    let status = if retry_at.is_some() { EventStatus::Failed } else { EventStatus::Dead };
    let mut batch = Batch::default();
    let ending =
        Ending { error_code: Some(code), message: Some(&message), account, retry_at, ..Ending::new(status, now) };
    batch.add(events::end(attempt, &ending));
    if status == EventStatus::Dead {
        batch.extend(events::drop_for_deleted(attempt));
    }
    if let Error::Provider(ProviderError::Foreign { subscription, .. }) = &error {
        let condition =
            Condition::new(AlertKind::ForeignProduct, subscription.as_str(), Some(format!("The {message}.")));
        batch.add(alerts::set(&condition, account, now));
        app.want(Job::Announce, now);
    }
    let recorded = app.store.run(batch).await.is_ok();
    app.attend_to(&error).await;
    app.log(
        "warn",
        "event",
        json!({"event": event, "status": status, "attempt": attempt.number, "code": code, "error": message}),
    );
    if let Some(at) = retry_at {
        app.want(Job::Retry, if recorded { at } else { now.plus(MINUTE) });
    }
    error
}

async fn run_claimed(app: &App, claimed: Claimed) -> Result<Vec<i64>> {
    let Claimed { attempt, provider, id, payload } = &claimed;
    let prepared = async {
        let provider = crate::app::provider_for(app, Some(provider))?;
        let payload = payload.as_deref().unwrap_or_default();
        let envelope = provider.envelope(Some(id), payload)?;
        let fetched = fetch(app, envelope.names.clone()).await?;
        Ok((provider, envelope, payload, fetched))
    };
    match prepared.await {
        Ok((provider, envelope, payload, fetched)) => {
            // It holds several snapshots, which would otherwise make the future of every caller as large.
            Box::pin(run(app, provider, envelope, payload, attempt, fetched)).await
        }
        Err(error) => Err(fail(app, &Key::new(provider, id), attempt, None, error).await),
    }
}

/// Runs as many of these due events as the invocation has room for, oldest first. The retry job takes the rest.
pub async fn run_now(app: &App, mut seqs: Vec<i64>) {
    seqs.sort_unstable();
    for seq in seqs {
        if !app.has_room(STEP_CALLS) {
            break;
        }
        if let Ok(Some(claimed)) =
            app.store.first(events::claim(Some(seq), app.now(), app.settings.version.as_deref())).await
        {
            run_claimed(app, claimed).await.ok();
        }
    }
}

/// Retries the event that has been due longest. Under a backlog it also retries the newest, because events that keep
/// failing must not hold back a new payment.
pub async fn retry_step(app: &App) -> Result<()> {
    let now = app.now();
    let mut batch = Batch::default();
    let oldest = batch.ask(events::claim(None, now, app.settings.version.as_deref()));
    let (newest, next) = (batch.ask(events::newest_due(now)), batch.ask(events::next_retry()));
    let rows = app.store.run(batch).await?;
    let Some(oldest) = rows.first(&oldest)? else {
        rows.one(&next)?.inspect(|at| app.want(Job::Retry, *at));
        return Ok(());
    };
    let limited = matches!(run_claimed(app, oldest).await, Err(Error::Provider(ProviderError::RateLimited(_))));
    if !limited {
        run_now(app, rows.one(&newest)?.into_iter().collect()).await;
    }
    app.want(Job::Retry, if limited { app.now().plus(2) } else { now });
    Ok(())
}

//! The alerts that are about the whole installation.

use billing::alerts::{AlertKind, Condition};
use billing::time::{DAY, HOUR, Time};

use super::restores;
use super::shard_health::{self, ShardReport};
use crate::App;
use crate::app::agenda::Job;
use crate::app::crons::stopped_crons;
use crate::directory::stats::{Deliveries, HealthCounts};
use crate::directory::{alerts, stats};
use crate::error::Result;
use crate::ports::Statement;
use crate::providers::NAMES;
use crate::store::Batch;

/// Nothing tells that the cause of one of these has gone, so each closes when it has not been met for a while.
const CLOSE_WHEN_QUIET: [(AlertKind, i64); 5] = [
    (AlertKind::BadSignatures, HOUR),
    (AlertKind::InternalError, DAY),
    // The daily reconciliation meets the fault again for as long as it lasts.
    (AlertKind::UnreadableProduct, 2 * DAY),
    (AlertKind::TwoAccountsNamed, 30 * DAY),
    (AlertKind::DatabaseRestored, 30 * DAY),
];

/// What Cloudflare allows one Durable Object.
const SHARD_LIMIT_BYTES: u64 = 10_000_000_000;

pub async fn step(app: &App) -> Result<()> {
    review(app, |condition, now| alerts::set(condition, None, now)).await
}

/// Brings the alerts that are open up to date for somebody who is about to look at them.
pub async fn recheck(app: &App) -> Result<()> {
    review(app, alerts::update).await
}

async fn review(app: &App, store: fn(&Condition, Time) -> Statement) -> Result<()> {
    let (mut reads, now) = (Batch::default(), app.now());
    let (health, restore) = (reads.ask(stats::health(now)), reads.ask(restores::recent(app)));
    let deliveries = NAMES.map(|provider| (provider, reads.ask(stats::deliveries(provider, now))));
    let rows = app.store.run(reads).await?;
    let mut batch = Batch::default();
    batch.extend(rows.first(&restore)?.map(|gap| store(&restores::condition(&gap), now)));
    let (mut health, shards) = (rows.one(&health)?, shard_health::survey(app).await?);
    health.failing_notifications += shards.iter().map(|report| report.failing_notifications).sum::<i64>();
    let size = nearly_full("", app.store.size(), app.settings.database_limit);
    for condition in conditions(&health, now).into_iter().chain([size]).chain(shards.iter().flat_map(of_shard)) {
        batch.add(store(&condition, now));
    }
    for (provider, slot) in &deliveries {
        batch.add(store(&webhooks_missing(provider, &rows.one(slot)?), now));
    }
    for (kind, quiet_for) in CLOSE_WHEN_QUIET {
        batch.add(alerts::close_quiet(kind, now.plus(-quiet_for), now));
    }
    batch.add(alerts::close_paid_checkouts(now.plus(-DAY), now));
    batch.add(alerts::close_fixed_reconciliation(now));
    let left = batch.ask(crate::directory::jobs::agenda());
    if app.store.run(batch).await?.one(&left)?.unannounced {
        app.want(Job::Announce, now);
    }
    Ok(())
}

pub(super) fn webhooks_missing(provider: &str, deliveries: &Deliveries) -> Condition {
    let message = (deliveries.undelivered > 0).then(|| {
        format!(
            "No webhooks arrive from {provider}, so buyers wait up to an hour. Events found only by the backfill: {}.",
            deliveries.undelivered
        )
    });
    Condition::new(AlertKind::WebhooksMissing, provider, message)
}

/// `subject` names a shard, or is empty for the directory.
fn nearly_full(subject: &str, size: u64, limit: u64) -> Condition {
    let (name, megabytes) = (if subject.is_empty() { "The database" } else { subject }, size / 1_000_000);
    let message = format!("{name} holds {megabytes} MB, past 70% of its {} MB.", limit / 1_000_000);
    Condition::new(AlertKind::DatabaseSize, subject, (size / 7 > limit / 10).then_some(message))
}

fn of_shard(report: &ShardReport) -> impl Iterator<Item = Condition> {
    let name = format!("Shard {}", report.shard);
    let message = report.problem.as_ref().map(|problem| format!("{name} cannot be used: {problem}."));
    let size = report.bytes.map(|bytes| nearly_full(&name, bytes, SHARD_LIMIT_BYTES));
    [Condition::new(AlertKind::ShardDown, &name, message)].into_iter().chain(size)
}

fn conditions(health: &HealthCounts, now: Time) -> Vec<Condition> {
    let HealthCounts { stuck, dead, unmatched_payments, unapplied, received, failing_notifications, .. } = *health;
    let whole = |kind, holds: bool, message: String| Condition::new(kind, "", holds.then_some(message));
    let mut conditions = vec![
        whole(
            AlertKind::EventsBacklog,
            stuck > 5,
            format!("{stuck} events have been unfinished for more than 5 minutes."),
        ),
        whole(
            AlertKind::EventsFailing,
            unapplied * 100 > received,
            format!("{unapplied} of the last day's {received} events have not been applied."),
        ),
        whole(
            AlertKind::DeadEvent,
            dead > 0,
            format!("Dead events: {dead}. They kept failing for 24 hours. Fix the cause and replay them."),
        )
        .with_cause(health.newest_dead),
        whole(
            AlertKind::UnmatchedPayment,
            unmatched_payments > 0,
            format!("Paid events with no account: {unmatched_payments}. Link their customers."),
        )
        .with_cause(health.newest_unmatched_payment),
        whole(
            AlertKind::NotificationsFailing,
            failing_notifications > 0,
            format!("NOTIFY_URL keeps refusing notifications. Accounts waiting: {failing_notifications}."),
        ),
    ];
    conditions.extend(stopped_crons(health, now).map(|(cron, since)| {
        Condition::new(
            AlertKind::CronStopped,
            cron,
            since.map(|since| format!("The cron `{cron}` has not run since {since}.")),
        )
    }));
    conditions
}

//! Runs the jobs. Each does one bounded step at a time and says when it wants another. A queue message is only a
//! job's name, and the 15-minute cron finds all that is due, so a message that is lost costs nothing but time.

use billing::time::MINUTE;
use serde_json::json;

use crate::App;
use crate::app::agenda::{Job, STEP_CALLS};
use crate::app::crons::{DAILY, QUARTER_HOURLY};
use crate::app::queue::{enqueue, take_agenda};
use crate::charging::collect;
use crate::directory::jobs;
use crate::error::Result;
use crate::inbox::{attempt, catch_up};
use crate::jobs::{announce, archive, notify, purge, sweep};
use crate::operating::{reconcile, restores, watch};
use crate::ports::Place;
use crate::reporting::totals;
use crate::sharding::moving;
use crate::store::Batch;

impl Job {
    fn all(app: &App) -> impl Iterator<Item = Self> {
        let catching_up = app.providers.iter().map(|provider| Self::CatchUp(provider.name()));
        let in_each_place = [Self::Sweep, Self::Collect, Self::Notify, Self::Totals, Self::Archive];
        [Self::Retry, Self::Reconcile, Self::Purge, Self::Watch, Self::Announce, Self::Move]
            .into_iter()
            .chain(catching_up)
            .chain(app.store.places().flat_map(move |place| in_each_place.map(|job| job(place))))
    }

    async fn step(self, app: &App) {
        let result = match self {
            Self::Sweep(place) => sweep::step(app, place).await,
            Self::Retry => attempt::retry_step(app).await,
            Self::CatchUp(provider) => catch_up::step(app, provider).await,
            Self::Collect(place) => collect::step(app, place).await,
            Self::Notify(place) => notify::step(app, place).await,
            Self::Reconcile => reconcile::step(app).await,
            Self::Totals(place) => totals::step(app, place).await,
            Self::Purge => purge::step(app).await,
            Self::Archive(place) => archive::step(app, place).await,
            Self::Watch => watch::step(app).await,
            Self::Announce => announce::step(app).await,
            Self::Move => moving::finish_step(app).await,
        };
        if let Err(error) = result {
            app.log("error", "job", json!({"job": self.name(), "error": error.to_string()}));
            app.attend_to(&error).await;
            app.want(self, app.now().plus(MINUTE));
        }
    }
}

/// Gives the due jobs that `allowed` picks a step each, in turn, while the invocation has room.
pub async fn work(app: &App, calls: u32, allowed: impl Fn(Job) -> bool) {
    while app.has_room(calls) {
        let Some(job) = app.agenda().take_due(app.now(), &allowed) else { return };
        job.step(app).await;
    }
}

pub async fn consume(app: App, message: &str) {
    let Some(job) = Job::all(&app).find(|job| job.name() == message).filter(|_| is_usable(&app)) else { return };
    app.want(job, app.now());
    work(&app, STEP_CALLS, |wanted| wanted == job).await;
    enqueue(&app, take_agenda(&app)).await;
}

pub async fn scheduled(app: App, cron: &str) {
    if !is_usable(&app) {
        return;
    }
    // Without a record of this run there is no database to work on either, and the next run will do it all.
    if let Err(error) = find_work(&app, cron).await {
        return app.log("error", "cron", json!({"cron": cron, "error": error.to_string()}));
    }
    let reporting = |job| matches!(job, Job::Watch | Job::Announce);
    work(&app, STEP_CALLS, |job| !reporting(job)).await;
    work(&app, 4, reporting).await;
    enqueue(&app, take_agenda(&app)).await;
    app.log("info", "cron", json!({"cron": cron}));
}

async fn find_work(app: &App, cron: &str) -> Result<()> {
    let now = app.now();
    let daily = DAILY.contains(&cron);
    let mut batch = Batch::of_run(now);
    if !daily {
        restores::look_for_a_gap(app, &mut batch);
    }
    batch.add(jobs::heartbeat(if daily { cron } else { QUARTER_HOURLY }, now));
    let due = batch.ask(jobs::agenda());
    let due = app.store.run(batch).await?.one(&due)?;
    if !daily {
        app.cache().cron_recorded_at = Some(now);
    }
    let stored = |name: &str| Some(due.jobs.get(name).copied().unwrap_or_default());
    let in_place = |place, own: &jobs::Agenda| {
        let mut found =
            vec![(Job::Sweep(place), own.sweep), (Job::Collect(place), own.collect), (Job::Notify(place), own.notify)];
        if !daily {
            found
                .extend([(Job::Totals(place), own.totals), (Job::Archive(place), stored(&Job::Archive(place).name()))]);
        }
        found
    };
    let mut found = in_place(Place::Directory, &due);
    if app.store.has_shards() {
        found.push((Job::Move, app.store.read_layout().await?.is_in_a_step().then_some(now)));
        // A shard that does not answer is left to the job that watches, which opens its alert.
        for (place, answer) in app.store.places().skip(1).zip(app.store.poll_shards(jobs::agenda()).await?) {
            found.extend(answer.iter().flat_map(|(own, _)| in_place(place, own)));
        }
    }
    if !daily {
        found.extend([
            (Job::Retry, due.retry),
            (Job::Reconcile, due.reconcile),
            (Job::Purge, stored(&Job::Purge.name())),
        ]);
        found.extend(Job::all(app).filter(|job| matches!(job, Job::CatchUp(_))).map(|job| (job, stored(&job.name()))));
        if due.reconcile.is_none() && stored(reconcile::DAILY_RUN) <= Some(now) {
            reconcile::start_daily(app).await?;
        }
    }
    for (job, at) in found {
        // A retry that falls due before the next run may have lost its message.
        let until =
            if matches!(job, Job::Retry | Job::Collect(_) | Job::Notify(_)) { now.plus(15 * MINUTE) } else { now };
        at.filter(|at| *at <= until).inspect(|at| app.want(job, *at));
    }
    app.want(Job::Watch, now);
    if due.unannounced {
        app.want(Job::Announce, now);
    }
    Ok(())
}

fn is_usable(app: &App) -> bool {
    let problems = &app.settings.problems;
    if !problems.is_empty() {
        app.log("error", "not configured", json!({"error": problems.join("; ")}));
    }
    problems.is_empty()
}

/// Begins a reconciliation that has just been stored, without keeping the reply waiting.
pub fn reconcile_in_background(app: &App) {
    let background = app.clone();
    app.host.spawn(Box::pin(async move {
        let app = &background;
        app.want(Job::Reconcile, app.now());
        // Work after a reply is cut off at 30 seconds, so with a queue the whole run is left to that.
        work(app, STEP_CALLS, |job| job == Job::Reconcile && app.queue.is_none()).await;
        enqueue(app, take_agenda(app)).await;
    }));
}

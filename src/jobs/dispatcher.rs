//! Runs the jobs. Each does one bounded step at a time and says when it wants another. A queue message is only a
//! job's name, and the 15-minute cron finds all that is due, so a message that is lost costs nothing but time.

use billing::time::MINUTE;
use serde_json::json;

use crate::App;
use crate::app::agenda::{Job, STEP_CALLS};
use crate::app::queue::{enqueue, take_agenda};
use crate::charging::collect;
use crate::inbox::{attempt, catch_up};
use crate::jobs::due_work::find_work;
use crate::jobs::{announce, archive, notify, purge, sweep};
use crate::operating::{reconcile, watch};
use crate::reporting::totals;
use crate::sharding::moving;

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

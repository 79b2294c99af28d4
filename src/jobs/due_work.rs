//! What a cron finds to do.

use billing::time::{MINUTE, Time};

use crate::App;
use crate::app::agenda::Job;
use crate::app::crons::{DAILY, QUARTER_HOURLY};
use crate::directory::jobs::{self, Agenda};
use crate::error::Result;
use crate::operating::{reconcile, restores};
use crate::ports::Place;
use crate::store::Batch;

/// Records the cron's run, and puts the jobs that are due on the agenda. Those that somebody waits for come first.
pub async fn find_work(app: &App, cron: &str) -> Result<()> {
    let (now, daily) = (app.now(), DAILY.contains(&cron));
    let due = record_run(app, if daily { cron } else { QUARTER_HOURLY }).await?;
    let stored = |name: &str| Some(due.jobs.get(name).copied().unwrap_or_default());

    want_for_accounts(app, Place::Directory, &due);
    if !daily {
        want_soon(app, Job::Retry, due.retry);
    }
    let shards = ask_shards(app).await?;
    for (place, own) in &shards {
        want_for_accounts(app, *place, own);
    }
    if !daily {
        want_now(app, Job::Reconcile, due.reconcile);
        let totals = shards.iter().map(|(place, own)| (*place, own.totals));
        for (place, totals) in [(Place::Directory, due.totals)].into_iter().chain(totals) {
            want_now(app, Job::Totals(place), totals);
            want_now(app, Job::Archive(place), stored(&Job::Archive(place).name()));
        }
        for job in [Job::Purge].into_iter().chain(app.providers.iter().map(|provider| Job::CatchUp(provider.name()))) {
            want_now(app, job, stored(&job.name()));
        }
        if due.reconcile.is_none() && stored(reconcile::DAILY_RUN) <= Some(now) {
            reconcile::start_daily(app).await?;
        }
    }
    app.want(Job::Watch, now);
    if due.unannounced {
        app.want(Job::Announce, now);
    }
    Ok(())
}

/// Gives the directory's work.
async fn record_run(app: &App, cron: &str) -> Result<Agenda> {
    let (now, is_quarter_hourly) = (app.now(), cron == QUARTER_HOURLY);
    let mut batch = Batch::of_run(now);
    if is_quarter_hourly {
        restores::look_for_a_gap(app, &mut batch);
    }
    batch.add(jobs::heartbeat(cron, now));
    let due = batch.ask(jobs::agenda());
    let due = app.store.run(batch).await?.one(&due)?;
    if is_quarter_hourly {
        app.cache().cron_recorded_at = Some(now);
    }
    Ok(due)
}

/// A shard that does not answer is left to the job that watches, which opens its alert.
async fn ask_shards(app: &App) -> Result<Vec<(Place, Agenda)>> {
    if !app.store.has_shards() {
        return Ok(vec![]);
    }
    if app.store.read_layout().await?.is_in_a_step() {
        app.want(Job::Move, app.now());
    }
    let answers = app.store.places().skip(1).zip(app.store.poll_shards(jobs::agenda()).await?);
    Ok(answers.filter_map(|(place, answer)| Some((place, answer.ok()?.0))).collect())
}

fn want_for_accounts(app: &App, place: Place, due: &Agenda) {
    want_now(app, Job::Sweep(place), due.sweep);
    want_soon(app, Job::Collect(place), due.collect);
    want_soon(app, Job::Notify(place), due.notify);
}

fn want_now(app: &App, job: Job, due_at: Option<Time>) {
    due_at.filter(|at| *at <= app.now()).inspect(|at| app.want(job, *at));
}

/// A retry that falls due before the next run may have lost its message.
fn want_soon(app: &App, job: Job, due_at: Option<Time>) {
    due_at.filter(|at| *at <= app.now().plus(15 * MINUTE)).inspect(|at| app.want(job, *at));
}

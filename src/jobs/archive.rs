//! Goes over all accounts once a day. It moves their old entries to the archive, and erases the files of deleted ones.

use billing::AccountId;
use billing::alerts::{AlertKind, Condition};
use billing::time::{DAY, MINUTE, Time};

use crate::App;
use crate::account::archive::{self, ArchiveState};
use crate::app::agenda::Job;
use crate::archiving::{erasing, moving};
use crate::directory::{alerts, jobs, routes};
use crate::error::{Error, Result, unless_lost};
use crate::ports::{Place, Statement};
use crate::store::Batch;

const PAGE: i64 = 100;
/// What one file needs, with the calls that end the step and hand the rest to the queue.
const CALLS_FOR_A_FILE: u32 = 10;

/// How far one step has got with its page of accounts.
enum Stop {
    /// There are no more accounts.
    Finished,
    MoreToDo,
    BucketFailed(Error),
}

pub async fn step(app: &App, place: Place) -> Result<()> {
    let (name, now) = (Job::Archive(place).name(), app.now());
    let job = app.store.one(jobs::state(&name)).await?;
    let (mut after, mut batch) = (job.state.unwrap_or_default(), Batch::default());
    let stop = visit_page(app, place, &mut after, &mut batch).await?;
    let (go_on_after, due_at) = match stop {
        // A little under a day, so that the same run of the cron starts it each time.
        Stop::Finished => ("", now.plus(DAY - 5 * MINUTE)),
        Stop::MoreToDo => (after.as_str(), now),
        Stop::BucketFailed(_) => (after.as_str(), now.plus(5 * MINUTE)),
    };
    let failure = if let Stop::BucketFailed(error) = &stop { Some(error) } else { None };
    // All shards share the alert about the bucket, and one with nothing to move has not seen whether it works.
    let has_used_bucket = failure.is_some() || !batch.is_empty();
    if has_used_bucket || !app.store.has_shards() || app.settings.ledger_retention.is_none() {
        batch.add(alert(None, failure, now));
    }
    batch.add(jobs::advance(&name, job.step, go_on_after, due_at));
    if unless_lost(app.store.run(batch).await)?.is_some() && matches!(stop, Stop::MoreToDo) {
        app.want(Job::Archive(place), now);
    }
    Ok(())
}

/// Moves `after` past each account that it has finished with, and adds what it has to say about them to `news`.
async fn visit_page(app: &App, place: Place, after: &mut String, news: &mut Batch) -> Result<Stop> {
    let accounts = app.store.all(routes::all_accounts(after, PAGE).at(place)).await?;
    if accounts.is_empty() {
        return Ok(Stop::Finished);
    }
    let mut batch = Batch::default();
    let states: Vec<_> = accounts.iter().map(|account| batch.ask(archive::state(account))).collect();
    let rows = app.store.run(batch).await?;
    for (account, state) in accounts.iter().zip(&states) {
        let state = rows.one(state)?;
        if task(app, &state).is_some() {
            match visit(app, account, state).await {
                Ok(true) => news.add(alert(Some(account), None, app.now())),
                Ok(false) | Err(Error::Contended) => return Ok(Stop::MoreToDo),
                Err(error @ Error::Archive(_)) => return Ok(Stop::BucketFailed(error)),
                // One account's damaged file or record must not keep the job from all the others.
                Err(error) if matches!(error, Error::NotConfigured(_)) || error.is_internal() => {
                    news.add(alert(Some(account), Some(&error), app.now()));
                }
                Err(error) => return Err(error),
            }
        }
        account.as_str().clone_into(after);
    }
    Ok(if i64::try_from(accounts.len()) == Ok(PAGE) { Stop::MoreToDo } else { Stop::Finished })
}

enum Task {
    /// Entries that were written before this time are old enough.
    Move(Time),
    Erase,
}

/// A deleted account never changes again, so nothing more of it is moved.
fn task(app: &App, state: &ArchiveState) -> Option<Task> {
    let now = app.now();
    if state.deleted_at.is_some() {
        return erasing::is_due(state, now).then_some(Task::Erase);
    }
    let cutoff = now.plus(-app.settings.ledger_retention?);
    moving::is_due(state, cutoff, now).then_some(Task::Move(cutoff))
}

/// Gives `false` if the invocation has no calls left to finish with the account.
async fn visit(app: &App, account: &AccountId, mut state: ArchiveState) -> Result<bool> {
    while let Some(task) = task(app, &state) {
        if !app.has_room(CALLS_FOR_A_FILE) {
            return Ok(false);
        }
        state = match task {
            Task::Erase => erasing::erase_next(app, account, state).await?,
            Task::Move(cutoff) => match moving::move_next(app, account, state.seq, cutoff).await? {
                Some(state) => state,
                None => break,
            },
        };
    }
    Ok(true)
}

/// Opens or closes the alert about one account or, without one, about the bucket.
fn alert(account: Option<&AccountId>, error: Option<&Error>, now: Time) -> Statement {
    let message = error.map(|error| format!("Old entries stay in the database, because {error}."));
    alerts::set(
        &Condition::new(AlertKind::ArchiveFailing, account.map_or("", AccountId::as_str), message),
        account,
        now,
    )
}

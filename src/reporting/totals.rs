//! Brings the totals up to date. The 15-minute cron does it, and a report first does what has come up since.

use futures_util::future::join_all;

use crate::App;
use crate::account::totals::add_page;
use crate::app::agenda::Job;
use crate::directory::{jobs, totals};
use crate::error::{Result, unless_lost};
use crate::ports::Place;
use crate::store::Batch;

const ACCOUNTS_IN_A_BATCH: i64 = 40;

/// One pass over the accounts, in the order of their ids, takes as many steps as it needs. An account that changes
/// again behind the pass waits for the next one, so that a busy account is not added up after each of its spends.
pub async fn step(app: &App, place: Place) -> Result<()> {
    let (name, mut batch) = (Job::Totals(place).name(), Batch::default());
    let job = batch.ask(jobs::state(&name));
    let more_events = (place == Place::Directory).then(|| totals::add_events(&mut batch, app.now()));
    let rows = app.store.run(batch).await?;
    let job = rows.one(&job)?;
    let began_after = job.state.unwrap_or_default();
    let next = add_accounts(app, place, began_after.clone()).await?;
    let go_on_after = next.as_deref().unwrap_or_default();
    if go_on_after != began_after {
        unless_lost(app.store.write(jobs::advance(&name, job.step, go_on_after, app.now())).await)?;
    }
    if next.is_some() || more_events.map_or(Ok(false), |slot| rows.one(&slot))? {
        app.want(Job::Totals(place), app.now());
    }
    Ok(())
}

/// Makes the totals hold all that happened before this request. If that takes more calls than a request may make, as it
/// can just after an upgrade, it fails and leaves the rest to the job and to the next try.
pub async fn catch_up(app: &App) -> Result<()> {
    app.store.learn_layout().await?;
    join_all(app.store.places().map(|place| catch_up_at(app, place))).await.into_iter().collect()
}

async fn catch_up_at(app: &App, place: Place) -> Result<()> {
    let mut next = Some(String::new());
    while let Some(after) = next {
        next = add_accounts(app, place, after).await.inspect_err(|_| app.want(Job::Totals(place), app.now()))?;
    }
    Ok(())
}

/// Adds a page of each of the next accounts after `after`. Gives the id to go on after, unless the pass is complete.
async fn add_accounts(app: &App, place: Place, mut after: String) -> Result<Option<String>> {
    let owed = app.store.all(totals::owed_accounts(&after, ACCOUNTS_IN_A_BATCH).at(place)).await?;
    if owed.is_empty() {
        return Ok(None);
    }
    let mut batch = Batch::default();
    let slots: Vec<_> = owed.iter().map(|account| add_page(&mut batch, account)).collect();
    let rows = app.store.run(batch).await?;
    let may_be_more = i64::try_from(owed.len()) == Ok(ACCOUNTS_IN_A_BATCH);
    for (account, is_up_to_date) in owed.into_iter().zip(&slots) {
        if !rows.one(is_up_to_date)? {
            return Ok(Some(after));
        }
        after = account.into();
    }
    Ok(may_be_more.then_some(after))
}

//! Compares the providers with our records, in both directions, a page at a time.
//!
//! Lists are cheap, so they are compared first. Only an object that differs is read and settled like any other.

use billing::AccountId;
use billing::alerts::{AlertKind, Condition};
use billing::time::{DAY, MINUTE, Time};
use serde::{Deserialize, Serialize};

use crate::App;
use crate::account::{charges, checkouts, details};
use crate::app::agenda::Job;
use crate::app::provider_for;
use crate::directory::event_lists::{self, EventPayload};
use crate::directory::reconciliations::{Run, RunStatus};
use crate::directory::{alerts, customers, jobs, reconciliations};
use crate::error::{Error, Result, unless_lost};
use crate::operating::{audit, dry_run};
use crate::ports::Place;
use crate::providers::{Scope, Subject};
use crate::store::Batch;

pub const DAILY_RUN: &str = "daily_reconciliation";
/// A refund can fail a month after it was made.
const LOOK_BACK: i64 = 35 * DAY;
const MOST_FAILURES: u32 = 6;
const PAGE: i64 = 50;

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Phase {
    #[default]
    Begin,
    /// The providers that are left to list, each for one customer if the run is about one account.
    Survey {
        left: Vec<(String, Option<String>)>,
        cursor: Option<String>,
    },
    /// The providers that are left to search for purchases that name the run's one account. A Payment Link makes a new
    /// customer, which the account's records do not lead to until the purchase has been heard of.
    Named {
        left: Vec<String>,
        cursor: Option<String>,
    },
    /// Subscriptions that are live here, and were not listed.
    #[serde(rename = "unsighted")]
    Unlisted {
        after: String,
    },
    Accounts {
        #[serde(default)]
        place: Place,
        after: String,
    },
    /// Only a dry run has this phase.
    Duplicates {
        after: String,
    },
    Finish,
}

const FIRST_ACCOUNTS: Phase = Phase::Accounts { place: Place::Directory, after: String::new() };

#[derive(Clone, Default, Serialize, Deserialize)]
struct RunState {
    phase: Phase,
    /// Objects to read from their provider before the phase goes on.
    suspects: Vec<(String, Subject)>,
    failures: u32,
    #[serde(default)]
    rereads_keys: bool,
}

#[derive(Clone, Copy)]
pub struct Options {
    pub repair: bool,
    pub rereads_keys: bool,
}

impl RunState {
    fn text(&self) -> String {
        serde_json::to_string(self).unwrap_or_default()
    }
}

/// Returns the run's id.
pub async fn start(app: &App, options: Options, account: Option<&AccountId>) -> Result<i64> {
    let state = RunState { rereads_keys: options.rereads_keys, ..RunState::default() };
    Ok(app.store.one(reconciliations::start(options.repair, account, &state.text(), app.now())).await?)
}

pub async fn start_daily(app: &App) -> Result<()> {
    let (job, now) = (app.store.one(jobs::state(DAILY_RUN)).await?, app.now());
    let mut batch = Batch::default();
    // A little under a day, so that the same run of the cron starts it each time.
    batch.add(jobs::advance(DAILY_RUN, job.step, "", now.plus(DAY - 5 * MINUTE)));
    batch.ask(reconciliations::start(true, None, &RunState::default().text(), now));
    if job.due_at <= now && unless_lost(app.store.run(batch).await)?.is_some() {
        app.want(Job::Reconcile, now);
    }
    Ok(())
}

pub async fn step(app: &App) -> Result<()> {
    let Some(mut run) = app.store.first(reconciliations::next()).await? else { return Ok(()) };
    if run.due_at > app.now() {
        app.want(Job::Reconcile, run.due_at);
        return Ok(());
    }
    let mut state: RunState = serde_json::from_str(&run.state).unwrap_or_default();
    let (mut batch, now) = (Batch::default(), app.now());
    if matches!(state.phase, Phase::Finish) {
        finish(&mut batch, &run, None, now);
    } else {
        let mut next = RunState { failures: 0, ..state.clone() };
        match advance(app, &run, &mut next, &mut batch).await {
            Ok(()) => batch.add(reconciliations::advance(&run, &next.text(), now, None)),
            // A page that did not load says nothing about what is on it, so the run goes no further without it.
            Err(error) => {
                app.attend_to(&error).await;
                state.failures += 1;
                run.due_at = now.plus(15 << state.failures.min(MOST_FAILURES));
                batch = Batch::default();
                let given_up = state.failures >= MOST_FAILURES;
                // One object that cannot be settled must not keep the run from all the others.
                let skipped = state.suspects.pop_if(|_| given_up && !error.is_an_outage());
                if let Some((_, subject)) = &skipped {
                    batch.add(reconciliations::add_finding(run.id, &audit::unsettled(subject, &error)));
                    (state.failures, run.due_at) = (0, now);
                }
                batch.add(reconciliations::advance(&run, &state.text(), run.due_at, Some(&error.to_string())));
                if given_up && skipped.is_none() {
                    finish(&mut batch, &run, Some(&error), now);
                }
            }
        }
    }
    if unless_lost(app.store.run(batch).await)?.is_some() {
        app.want(Job::Reconcile, now);
    }
    Ok(())
}

fn finish(batch: &mut Batch, run: &Run, error: Option<&Error>, now: Time) {
    reconciliations::finish(batch, run, if error.is_some() { RunStatus::Failed } else { RunStatus::Done }, now);
    if run.account_id.is_none() && (run.repair || (run.unrepaired == 0 && error.is_none())) {
        let (id, count) = (run.id, run.unrepaired);
        let message = match error {
            Some(error) => Some(format!("Reconciliation {id} failed: {error}.")),
            None => {
                (count > 0).then(|| format!("Reconciliation {id} found differences that it cannot repair: {count}."))
            }
        };
        let condition = Condition::new(AlertKind::Reconciliation, "", message).with_cause(Some(count));
        batch.add(alerts::set(&condition, None, now));
    }
}

/// From when a run lists everybody's payments and refunds.
fn look_back_to(app: &App, run: &Run) -> Time {
    let compared_until = run.repaired_at.filter(|_| !run.rereads_keys);
    compared_until.or(run.first_ran_at).unwrap_or(app.now()).plus(-LOOK_BACK)
}

/// A run about one account lists no refunds, so it reads those of each payment that it finds, after the payment itself.
fn suspect(run: &Run, provider: &str, subjects: Vec<Subject>, suspects: &mut Vec<(String, Subject)>) {
    for subject in subjects {
        if let (Subject::Payment(id), Some(_)) = (&subject, &run.account_id) {
            suspects.push((provider.into(), Subject::Reversals(id.clone())));
        }
        suspects.push((provider.into(), subject));
    }
}

async fn advance(app: &App, run: &Run, state: &mut RunState, batch: &mut Batch) -> Result<()> {
    if let Some((provider, subject)) = state.suspects.pop() {
        return match app.provider(&provider) {
            Some(provider) => audit::examine(app, run, provider, &subject, batch).await,
            None => Ok(()),
        };
    }
    state.phase = match std::mem::take(&mut state.phase) {
        Phase::Begin => begin(app, run, &mut state.suspects).await?,
        Phase::Survey { mut left, mut cursor } => {
            if let Some((name, customer)) = left.last() {
                let scope = Scope {
                    since: if customer.is_some() { Time::EPOCH } else { look_back_to(app, run) },
                    customer: customer.as_deref(),
                };
                let page = provider_for(app, Some(name))?.survey(scope, cursor.as_deref()).await?;
                suspect(run, name, audit::compare(app, run, &page.items, batch).await?, &mut state.suspects);
                cursor = page.next;
            }
            left.truncate(left.len().saturating_sub(usize::from(cursor.is_none())));
            match (left.is_empty(), &run.account_id) {
                (false, _) => Phase::Survey { left, cursor },
                (true, None) => Phase::Unlisted { after: String::new() },
                (true, Some(_)) => Phase::Named {
                    left: app.providers.iter().map(|provider| provider.name().into()).collect(),
                    cursor: None,
                },
            }
        }
        Phase::Named { mut left, mut cursor } => {
            if let Some((name, account)) = left.last().zip(run.account_id.as_ref()) {
                let page = provider_for(app, Some(name))?
                    .purchases_naming(account, look_back_to(app, run), cursor.as_deref())
                    .await?;
                suspect(run, name, audit::compare(app, run, &page.items, batch).await?, &mut state.suspects);
                cursor = page.next;
            }
            left.truncate(left.len().saturating_sub(usize::from(cursor.is_none())));
            if left.is_empty() { FIRST_ACCOUNTS } else { Phase::Named { left, cursor } }
        }
        Phase::Unlisted { after } => {
            let keys = app.store.all(reconciliations::unlisted(run, &after, PAGE)).await?;
            state
                .suspects
                .extend(keys.iter().map(|key| (key.provider().into(), Subject::Subscription(key.id().into()))));
            match keys.last().filter(|_| i64::try_from(keys.len()) == Ok(PAGE)) {
                Some(last) => Phase::Unlisted { after: last.as_str().into() },
                None => FIRST_ACCOUNTS,
            }
        }
        Phase::Accounts { place, after } => {
            let next_place = app.store.places().find(|next| *next > place && run.account_id.is_none());
            match (audit::check_accounts(app, run, place, &after, PAGE, batch).await?, next_place) {
                (Some(last), _) => Phase::Accounts { place, after: last.into() },
                (None, Some(place)) => Phase::Accounts { place, after: String::new() },
                (None, None) if run.repair => Phase::Finish,
                (None, None) => Phase::Duplicates { after: String::new() },
            }
        }
        Phase::Duplicates { after } => dry_run::check_duplicates(app, run, &after, PAGE, batch)
            .await?
            .map_or(Phase::Finish, |last| Phase::Duplicates { after: last.into() }),
        Phase::Finish => Phase::Finish,
    };
    Ok(())
}

/// A run about one account reads all of its subscriptions, open checkouts and payments' reversals, not only what differs.
/// So it does with its purchases that were ignored for want of plan keys. If it repairs, it also has the invoices of its
/// unfinished charges looked at.
async fn begin(app: &App, run: &Run, suspects: &mut Vec<(String, Subject)>) -> Result<Phase> {
    let Some(account) = &run.account_id else {
        return Ok(Phase::Survey {
            left: app.providers.iter().map(|provider| (provider.name().into(), None)).collect(),
            cursor: None,
        });
    };
    let mut batch = Batch::default();
    let linked = batch.ask(customers::of_account(account, Some(100)));
    let (subscriptions, payments) = (batch.ask(details::subscriptions(account)), batch.ask(details::payments(account)));
    let unfinished = batch.ask(checkouts::unfinished(account, None));
    let ignored = batch.ask(event_lists::not_ours(account));
    let woken = run.repair.then(|| batch.ask(charges::wake_all(account, app.now())));
    let rows = app.store.run(batch).await?;
    if woken.map(|slot| rows.first(&slot)).transpose()?.flatten().is_some() {
        app.want_for(account, Job::Collect, app.now());
    }
    for event in rows.all(&ignored)? {
        let purchase = purchase_in(app, &event).filter(|subject| suspects.iter().all(|(_, other)| other != subject));
        suspect(run, &event.provider, purchase.into_iter().collect(), suspects);
    }
    let opened = rows.all(&unfinished)?.into_iter();
    suspects.extend(opened.filter_map(|record| Some((record.provider, Subject::Checkout(record.provider_id?)))));
    let paid =
        rows.all(&payments)?.into_iter().map(|record| record.fact).filter(|payment| payment.amount.is_positive());
    suspects.extend(paid.map(|payment| (payment.key.provider().into(), Subject::Reversals(payment.key.id().into()))));
    suspects.extend(
        rows.all(&subscriptions)?
            .into_iter()
            .map(|record| record.fact.key)
            .map(|key| (key.provider().into(), Subject::Subscription(key.id().into()))),
    );
    let usable = rows
        .all(&linked)?
        .into_iter()
        .filter(|customer| !customer.deleted && app.provider(&customer.provider).is_some());
    Ok(Phase::Survey { left: usable.map(|customer| (customer.provider, Some(customer.id))).collect(), cursor: None })
}

fn purchase_in(app: &App, event: &EventPayload) -> Option<Subject> {
    let names = app.provider(&event.provider)?.envelope(Some(&event.id), &event.payload).ok()?.names;
    let subscription = names.subscription.map(|key| Subject::Subscription(key.id().into()));
    subscription.or_else(|| Some(Subject::Payment(names.payments.first()?.id().into())))
}

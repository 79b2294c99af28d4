//! Reconciliation runs, their findings, and what they note for their own later steps.

use billing::findings::{Finding, FindingKind};
use billing::standing::SubscriptionView;
use billing::time::Time;
use billing::{AccountId, Key};
use serde::{Deserialize, Serialize};

use super::{routes, sql};
use crate::account::accounts;
use crate::ports::{Place, Statement};
use crate::providers::NAMES;
use crate::store::bind::{Json, Word};
use crate::store::{Batch, Query};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum RunStatus {
    Running,
    Done,
    Failed,
}

#[derive(Debug, Deserialize)]
pub struct RunSummary {
    pub id: String,
    pub status: RunStatus,
    pub repair: bool,
    pub account_id: Option<AccountId>,
    pub started_at: Time,
    pub finished_at: Option<Time>,
    pub error: Option<String>,
    /// When it tries again the step that has failed.
    pub waiting_until: Option<Time>,
}

#[derive(Debug, Deserialize)]
pub struct Run {
    pub id: i64,
    pub repair: bool,
    /// Payments that gave no credits take their product's keys as they are now.
    pub rereads_keys: bool,
    pub account_id: Option<AccountId>,
    pub step: i64,
    /// JSON text.
    pub state: String,
    pub due_at: Time,
    pub first_ran_at: Option<Time>,
    /// The start of the latest whole run that repaired.
    pub repaired_at: Option<Time>,
    /// How many of its findings it has left as they were.
    pub unrepaired: i64,
}

/// Where an object that the provider has listed is stored.
#[derive(Debug, Deserialize)]
pub struct Location {
    pub key: Key,
    pub account: Option<AccountId>,
    /// An event about the object was found not to be ours, or to be a deleted account's.
    pub ignored: bool,
}

/// A subscription that a dry run has read from the provider, and may not record.
#[derive(Debug, Serialize, Deserialize)]
pub struct Unrecorded {
    pub account: AccountId,
    pub key: Key,
    /// This is `None` if the subscription can no longer charge.
    pub billed: Option<SubscriptionView>,
}

pub fn start(repair: bool, account: Option<&AccountId>, state: &str, now: Time) -> Query<i64> {
    statement!(sql::RunStart { repair, account, state, now }).into()
}

/// The running one that is due first.
pub fn next() -> Query<Run> {
    statement!(sql::RunNext {}).into()
}

/// Raises if another invocation has taken this step already.
pub fn advance(run: &Run, state: &str, due_at: Time, error: Option<&str>) -> Statement {
    statement!(sql::RunAdvance { run: run.id, step: run.step, state, due_at, error })
}

pub fn finish(batch: &mut Batch, run: &Run, status: RunStatus, now: Time) {
    batch.add(statement!(sql::RunFinish { run: run.id, status: Word(status), now }));
    batch.add(statement!(sql::RunForgetNotes { run: run.id }));
    if status == RunStatus::Done && run.repair && run.account_id.is_none() {
        batch.add(statement!(sql::RunMarkRepaired { run: run.id }));
    }
}

/// Deletes those of the ten oldest runs that finished before `before`. The newest stays, so that no id is used twice.
pub fn forget(batch: &mut Batch, before: Time) {
    batch.add(statement!(sql::PurgeFindings { before }));
    batch.add(statement!(sql::PurgeRuns { before }));
}

pub fn add_finding(run: i64, finding: &Finding) -> Statement {
    let Finding { kind, object, account_id, expected, actual, repaired, money } = finding;
    let money = money.as_ref().map(Json);
    statement!(sql::FindingAdd {
        run,
        providers: Json(&NAMES),
        kind: Word(kind),
        object,
        account_id,
        expected,
        actual,
        repaired,
        money
    })
}

pub fn list(id: Option<i64>, before: Option<i64>, limit: i64) -> Query<RunSummary> {
    statement!(sql::RunList { id, before, limit }).into()
}

pub fn findings(run: i64, limit: i64) -> Query<Finding> {
    statement!(sql::FindingList { run, limit }).into()
}

pub fn remove_finding(run: i64, kind: FindingKind, object: &str) -> Statement {
    statement!(sql::FindingRemove { run, kind: Word(kind), object })
}

pub fn locate(keys: &[&Key]) -> Query<Location> {
    statement!(sql::RunLocate { keys: Json(keys) }).into()
}

pub fn note_listed(run: &Run, keys: &[&Key]) -> Statement {
    statement!(sql::RunNote { run: run.id, step: run.step, notes: Json(keys) })
}

/// Lists the subscriptions after `after` that are live here, and that the provider did not list.
pub fn unlisted(run: &Run, after: &str, limit: i64) -> Query<Key> {
    statement!(sql::RunUnlisted { run: run.id, after, limit }).into()
}

pub fn note_unrecorded(run: &Run, reading: &Unrecorded) -> Statement {
    statement!(sql::RunNote { run: run.id, step: run.step, notes: Json(&[reading]) })
}

/// Lists the accounts after `after` that may have duplicates, each with what the dry run has read for it.
pub fn unrecorded(run: &Run, after: &str, limit: i64) -> Query<(AccountId, Vec<Unrecorded>)> {
    statement!(sql::RunUnrecorded { run: run.id, after, limit }).into()
}

/// Lists the accounts after `after` that the run is about. A run about all of them takes one place at a time.
pub fn accounts(run: &Run, place: Place, after: &str, limit: i64) -> Query<AccountId> {
    match &run.account_id {
        Some(account) => accounts::find(account),
        None => routes::all_accounts(after, limit).at(place),
    }
}

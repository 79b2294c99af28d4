//! Events and their attempts. The statement that starts an attempt also books the next, so a killed one loses nothing.

use billing::facts::Stamp;
use billing::time::{DAY, Time};
use billing::{AccountId, Key};
use serde::{Deserialize, Serialize};

use super::{sql, totals};
use crate::ports::Statement;
use crate::store::bind::{Json, Word};
use crate::store::{Batch, Query, Slot};

/// An event is given up only when it has been tried for this long and this often. Time alone is not enough, because a
/// day in which the jobs hardly ran says little about the event.
const TRYING_TIME: i64 = DAY;
const LEAST_ATTEMPTS: i64 = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum EventStatus {
    Pending,
    Done,
    Ignored,
    Unmatched,
    /// It will be retried.
    Failed,
    /// Still failing after 24 hours and 8 attempts.
    Dead,
}

#[derive(Debug)]
pub struct NewEvent<'a> {
    pub provider: &'a str,
    pub id: &'a str,
    pub kind: &'a str,
    pub customer: Option<&'a str>,
    pub subscription: Option<&'a Key>,
    pub object: Option<&'a str>,
    pub occurred_at: Time,
    pub payload: &'a str,
    /// It is in the form in which it is searched for.
    pub email: Option<String>,
    /// The version of an object that it reports. It is no news if that or a later one is stored.
    pub reports: Option<(&'a Key, Stamp)>,
}

/// An attempt that has started.
#[derive(Clone, Debug, Deserialize)]
pub struct Attempt {
    pub seq: i64,
    pub number: i64,
    pub delivered: bool,
    pub trying_since: Time,
}

impl Attempt {
    pub fn is_the_last(&self, now: Time) -> bool {
        self.number >= LEAST_ATTEMPTS && now.since(self.trying_since) >= TRYING_TIME
    }
}

#[derive(Debug, Deserialize)]
pub struct Claimed {
    pub attempt: Attempt,
    pub provider: String,
    pub id: String,
    pub payload: Option<String>,
}

/// How an attempt ended.
#[derive(Debug, Serialize)]
pub struct Ending<'a> {
    pub result: EventStatus,
    pub ended_at: Time,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error_code: Option<&'a str>,
    /// The error, or why the event is ignored.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub message: Option<&'a str>,
    #[serde(skip)]
    pub account: Option<&'a AccountId>,
    #[serde(skip)]
    pub customer: Option<&'a str>,
    #[serde(skip)]
    pub retry_at: Option<Time>,
}

impl Ending<'_> {
    pub fn new(result: EventStatus, ended_at: Time) -> Self {
        Self { result, ended_at, error_code: None, message: None, account: None, customer: None, retry_at: None }
    }
}

/// Stores a delivered event and starts an attempt. It returns nothing, and writes nothing, for a duplicate.
pub fn receive(
    batch: &mut Batch,
    event: &NewEvent<'_>,
    ignored: Option<&str>,
    now: Time,
    version: Option<&str>,
) -> Slot<Attempt> {
    let NewEvent { provider, id, kind, customer, object, occurred_at, payload, .. } = event;
    let insert = statement!(sql::EventReceive {
        provider,
        id,
        kind,
        customer,
        object,
        occurred_at,
        payload,
        ignored,
        now,
        version
    });
    store(batch, event, insert.into())
}

pub fn mark_delivered(event: &NewEvent<'_>) -> Statement {
    statement!(sql::EventMarkDelivered { provider: event.provider, id: event.id })
}

/// Stores an event that catching up has found, and returns it if it is new.
pub fn recover(batch: &mut Batch, event: &NewEvent<'_>, now: Time) -> Slot<i64> {
    let NewEvent { provider, id, kind, customer, subscription, object, occurred_at, payload, reports, .. } = event;
    let (key, changed_at) = reports.map(|(key, stamp)| (key, stamp.0)).unzip();
    let insert = statement!(sql::EventRecover {
        provider,
        id,
        kind,
        customer,
        object,
        occurred_at,
        payload,
        key,
        changed_at,
        subscription,
        now
    });
    store(batch, event, insert.into())
}

fn store<T>(batch: &mut Batch, event: &NewEvent<'_>, insert: Query<T>) -> Slot<T> {
    let NewEvent { provider, id, email, .. } = event;
    let stored = batch.ask(insert);
    batch.extend(email.as_ref().map(|email| statement!(sql::EventEmailKeep { provider, id, email })));
    stored
}

/// Starts an attempt at the event `seq`, or at the one that has been due longest.
pub fn claim(seq: Option<i64>, now: Time, version: Option<&str>) -> Query<Claimed> {
    statement!(sql::EventClaim { seq, now, version, trying_time: TRYING_TIME, least_attempts: LEAST_ATTEMPTS }).into()
}

/// Returns the newest due event, but only while there is a backlog of retries.
pub fn newest_due(now: Time) -> Query<Option<i64>> {
    statement!(sql::EventNewestDue { now }).into()
}

pub fn next_retry() -> Query<Option<Time>> {
    statement!(sql::EventNextRetry {}).into()
}

/// An attempt that ends after another has finished the event is only logged.
pub fn end(attempt: &Attempt, ending: &Ending<'_>) -> Statement {
    let (seq, log_path) = (attempt.seq, format!("$[{}]", attempt.number - 1));
    let Ending { result, retry_at, message, account, customer, .. } = ending;
    let (ending, result) = (Json(ending), Word(result));
    statement!(sql::EventEnd { seq, log_path, ending, result, retry_at, message, account, customer })
}

/// Raises if the customer or the subscription, which were unknown, have been linked meanwhile.
pub fn guard_unmatched(attempt: &Attempt, customer: Option<&Key>, subscription: Option<&Key>, paid: bool) -> Statement {
    statement!(sql::EventGuardUnmatched { seq: attempt.seq, customer, subscription, paid })
}

/// The buyer's address is kept only as long as the payload, so it follows a statement that may erase that.
pub(super) fn with_its_email(attempt: &Attempt, erase_payload: Statement) -> [Statement; 2] {
    [erase_payload, statement!(sql::EventEmailErase { seq: attempt.seq })]
}

pub fn erase_payload(attempt: &Attempt) -> [Statement; 2] {
    with_its_email(attempt, statement!(sql::EventErasePayload { seq: attempt.seq }))
}

/// Ignores and erases the event if it is dead and its account has been deleted.
pub fn drop_for_deleted(attempt: &Attempt) -> [Statement; 2] {
    with_its_email(attempt, statement!(sql::EventDropForDeleted { seq: attempt.seq }))
}

/// Makes a customer's unmatched events due, and returns them.
pub fn wake_unmatched(customer: &Key, now: Time) -> Query<i64> {
    statement!(sql::EventWakeUnmatched { provider: customer.provider(), customer: customer.id(), now }).into()
}

pub fn replay(seqs: &[i64], now: Time) -> Batch {
    let mut batch = Batch::default();
    totals::take_out_events(&mut batch, seqs);
    batch.add(statement!(sql::EventReplay { seqs: Json(seqs), now }));
    batch
}

/// Erases the payloads of a page of old events after `after`, and returns the last event of the page.
pub fn erase_old_payloads(batch: &mut Batch, after: i64, received_before: Time) -> Slot<Option<i64>> {
    batch.add(statement!(sql::PurgePayloads { after, received_before }));
    batch.add(statement!(sql::PurgeEmails { after, received_before }));
    batch.ask(statement!(sql::PurgePageEnd { after, received_before }).into())
}

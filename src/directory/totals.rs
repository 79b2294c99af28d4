//! Which totals are owed, and the totals of events.

use billing::AccountId;
use billing::time::Time;

use super::sql;
use crate::store::bind::Json;
use crate::store::{Batch, Query, Slot};

pub fn owed_accounts(after: &str, limit: i64) -> Query<AccountId> {
    statement!(sql::TotalsOwedAccounts { after, limit }).into()
}

/// Adds the next page of events, and asks whether there are more. It is safe to repeat.
pub fn add_events(batch: &mut Batch, now: Time) -> Slot<bool> {
    batch.add(statement!(sql::TotalsAddEvents { now }));
    batch.add(statement!(sql::TotalsUnlistEvents { now }));
    batch.add(statement!(sql::TotalsListEvents { now }));
    batch.add(statement!(sql::TotalsPassEvents {}));
    batch.ask(statement!(sql::TotalsMoreEvents {}).into())
}

/// Must come before a change to the status of events that may be final.
pub(super) fn take_out_events(batch: &mut Batch, seqs: &[i64]) {
    batch.add(statement!(sql::TotalsSubtractEvents { seqs: Json(seqs) }));
    batch.add(statement!(sql::TotalsRelistEvents { seqs: Json(seqs) }));
}

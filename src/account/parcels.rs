//! A shard's side of an intent, and of a handover that passes through the directory as a parcel.

use billing::{AccountId, Key};
use serde::Deserialize;

use super::sql;
use crate::ports::Statement;
use crate::store::{Batch, Query};

/// A row of the table `handovers`, on its way from one database to another.
#[derive(Debug, Deserialize)]
pub struct ParcelRow {
    pub parcel: String,
    pub kind: String,
    pub key: Option<Key>,
    pub record: String,
}

/// Raises if the intent has been aborted, or the parcel has been received already.
pub fn carry_out(account: &AccountId, id: &str) -> Statement {
    statement!(sql::DecisionDone { account, id })
}

/// Says whether the intent had been carried out. If not, it never will be.
pub fn abort(account: &AccountId, id: &str) -> Query<bool> {
    statement!(sql::DecisionAbort { account, id }).into()
}

/// Follows a departure in the same batch. An account has one intent at a time, so earlier rows are only left over.
pub fn pack(batch: &mut Batch, account: &AccountId, subject: &Key, to: &AccountId, intent: &str) {
    batch.add(discard(account, None));
    batch.add(statement!(sql::OutgoingPack { account, intent, to, subject }));
    batch.add(statement!(sql::OutgoingPacked { account, to, subject }));
}

pub fn packed(account: &AccountId, intent: &str) -> Query<ParcelRow> {
    statement!(sql::OutgoingList { account, intent }).into()
}

/// Deletes the packed rows of an intent or, without one, of all.
pub fn discard(account: &AccountId, intent: Option<&str>) -> Statement {
    statement!(sql::OutgoingDrop { account, intent })
}

pub fn unpack(account: &AccountId, subject: &Key, ParcelRow { kind, key, record, .. }: &ParcelRow) -> Statement {
    statement!(sql::IncomingUnpack { account, subject, kind, key, record })
}

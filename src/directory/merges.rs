//! The accounts that have been merged into others.

use billing::AccountId;
use billing::time::Time;
use serde::Deserialize;

use super::sql;
use crate::ports::Statement;
use crate::store::{Batch, Query};

#[derive(Debug, Deserialize)]
pub struct MergeRecord {
    pub into: AccountId,
    pub token: String,
}

pub fn of(account: &AccountId) -> Query<MergeRecord> {
    statement!(sql::MergeGet { account }).into()
}

/// From this batch on, events that name the account go to `into`.
pub fn begin(batch: &mut Batch, account: &AccountId, into: &AccountId, token: &str, now: Time) {
    batch.add(statement!(sql::MergeBegin { account, to: into, token, now }));
    batch.add(statement!(sql::MergeFollow { account, into }));
}

pub fn move_customers(account: &AccountId, into: &AccountId) -> Statement {
    statement!(sql::MergeCustomers { account, into })
}

//! What the directory forgets when an account is deleted.

use billing::AccountId;
use billing::time::Time;

use super::sql;
use crate::store::{Batch, Slot};

/// Gives the account's unfinished events, which are now due.
pub fn erase(batch: &mut Batch, account: &AccountId, now: Time) -> Slot<i64> {
    batch.add(statement!(sql::EraseEventEmails { account }));
    batch.add(statement!(sql::EraseCustomerEvents { account }));
    batch.add(statement!(sql::EraseFinishedEvents { account }));
    batch.add(statement!(sql::EraseCustomers { account }));
    batch.add(statement!(sql::EraseAlerts { account }));
    batch.add(statement!(sql::EraseAuditSpenders { account }));
    batch.ask(statement!(sql::EraseRetryEvents { account, now }).into())
}

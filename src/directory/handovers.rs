//! The directory's part in a handover.

use billing::{AccountId, Key};

use super::sql;
use crate::account::parcels::ParcelRow;
use crate::ports::{Place, Statement};
use crate::store::bind::Json;
use crate::store::{Batch, Query, Slot};

/// Follows the departure of the subject's records.
pub fn note_departure(batch: &mut Batch, subject: &Key, from: &AccountId, to: &AccountId) {
    batch.add(statement!(sql::HandoverGuardReceiver { to }));
    batch.add(move_alerts(subject, from, to));
}

pub fn move_alerts(subject: &Key, from: &AccountId, to: &AccountId) -> Statement {
    statement!(sql::HandoverMoveAlerts { subject, from, to })
}

/// Takes over a row that has left a shard.
pub fn add_to_parcel(subject: &Key, to: &AccountId, ParcelRow { parcel, kind, key, record }: &ParcelRow) -> Statement {
    statement!(sql::ParcelAdd { to, subject, kind, key, record, parcel })
}

/// Gives the rows of the subject's next parcel for a shard. Rows that are in none yet get the id `new_parcel`.
pub fn next_parcel(batch: &mut Batch, subject: &Key, to: &AccountId, new_parcel: &str) -> Slot<ParcelRow> {
    batch.add(statement!(sql::ParcelLabel { to, subject, parcel: new_parcel }));
    batch.ask(statement!(sql::ParcelGet { to, subject }).into())
}

pub fn remove_parcel(to: &AccountId, parcel: &str) -> Statement {
    statement!(sql::ParcelRemove { to, parcel })
}

/// Refuses a batch that would store one of these objects as new while it is in a handover.
pub fn guard_new(keys: &[&Key]) -> Statement {
    statement!(sql::HandoverGuardKeys { keys: Json(keys) })
}

/// Has a row if a benefit and its subscription are on different accounts.
pub fn stray_benefit(subscription: &Key) -> Query<bool> {
    statement!(sql::HandoverStrayBenefit { subscription }).into()
}

/// Counts a parcel that has left or reached the place, if that is a shard.
pub fn count_parcel(place: Place) -> Option<Statement> {
    let Place::Shard(shard) = place else { return None };
    Some(statement!(sql::ParcelCount { shard: i64::from(shard) }))
}

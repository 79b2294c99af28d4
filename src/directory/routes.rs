//! Which account has an object, and which accounts have work due.

use billing::alerts::AlertKind;
use billing::owner::Routes;
use billing::snapshot::Names;
use billing::time::Time;
use billing::{AccountId, BalanceName, Key};
use serde::Deserialize;

use super::sql;
use crate::store::Query;
use crate::store::bind::Json;

/// Records that have left one account and have not reached the other yet.
#[derive(Clone, Debug, Deserialize)]
pub struct Arrival {
    pub subject: Key,
    pub to: AccountId,
    /// Those of the grants among the records.
    pub balances: Vec<BalanceName>,
}

/// Records of a subscription that are on another account than the subscription itself.
#[derive(Clone, Debug, Deserialize)]
pub struct Stray {
    pub subject: Key,
    pub from: AccountId,
    pub to: AccountId,
    pub from_deleted: bool,
}

#[derive(Debug, Deserialize)]
pub struct Lookup {
    /// The account that the names most likely lead to.
    pub account: Option<AccountId>,
    pub first_ran_at: Option<Time>,
    pub alerts: Vec<(AlertKind, String)>,
    pub routes: Routes,
    pub arrivals: Vec<Arrival>,
    pub strays: Vec<Stray>,
}

pub fn look_up(names: &Names) -> Query<Lookup> {
    let Names { account, claim, customer, subscription, charge, .. } = names;
    let (payments, benefits) = (Json(&names.payments), Json(&names.benefits));
    statement!(sql::RouteLookup { account, claim, customer, subscription, payments, charge, benefits }).into()
}

/// Lists the accounts after `after`, by id.
pub fn all_accounts(after: &str, limit: i64) -> Query<AccountId> {
    statement!(sql::RouteAllAccounts { after, limit }).into()
}

pub fn due_accounts(now: Time, limit: i64) -> Query<AccountId> {
    statement!(sql::RouteDueAccounts { now, limit }).into()
}

pub fn owed_notifications(now: Time, limit: i64) -> Query<AccountId> {
    statement!(sql::RouteOwedNotifications { now, limit }).into()
}

/// Each notice is given as its account and its id.
pub fn owed_notices(now: Time, limit: i64) -> Query<(AccountId, String)> {
    statement!(sql::RouteOwedNotices { now, limit }).into()
}

pub fn next_notification() -> Query<Option<Time>> {
    statement!(sql::RouteNextNotification {}).into()
}

#[derive(Debug, Deserialize)]
pub struct DueCharge {
    pub account: AccountId,
    pub id: String,
    pub due_at: Time,
}

pub fn next_charge() -> Query<DueCharge> {
    statement!(sql::RouteNextCharge {}).into()
}

pub fn checkout_holder(id: &str) -> Query<AccountId> {
    statement!(sql::RouteCheckout { id }).into()
}

//! Alerts. One is open for each kind and subject, however often its cause is met.

use billing::AccountId;
use billing::alerts::{AlertKind, Condition};
use billing::facts::{Checkout, CheckoutStatus};
use billing::time::Time;
use serde::{Deserialize, Serialize};

use super::sql;
use crate::ports::Statement;
use crate::providers::NAMES;
use crate::store::Query;
use crate::store::bind::{Json, Word};

#[derive(Debug, Deserialize)]
pub struct Alert {
    pub id: String,
    pub kind: AlertKind,
    pub subject: String,
    pub account_id: Option<AccountId>,
    pub message: String,
    pub first_seen: Time,
    pub last_seen: Time,
    pub dismissed: bool,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Announcement {
    pub id: i64,
    pub closed: bool,
    pub account_id: Option<AccountId>,
    pub message: String,
}

/// Opens, refreshes or closes the condition's alert. The chat hears of a closing only if it heard of the opening.
pub fn set(condition: &Condition, account: Option<&AccountId>, now: Time) -> Statement {
    let (kind, subject) = (Word(condition.kind), &condition.subject);
    match &condition.message {
        Some(message) => statement!(sql::AlertOpen { kind, subject, now, account, message, cause: condition.cause }),
        None => statement!(sql::AlertClose { kind, subject, now }),
    }
}

/// Refreshes or closes the condition's alert, and never opens one.
pub fn update(condition: &Condition, now: Time) -> Statement {
    let Condition { kind, subject, message, cause } = condition;
    match message {
        Some(message) => statement!(sql::AlertRefresh { kind: Word(kind), subject, now, message, cause }),
        None => set(condition, None, now),
    }
}

/// Closes the alerts of a kind whose cause has not been met since `quiet_since`.
pub fn close_quiet(kind: AlertKind, quiet_since: Time, now: Time) -> Statement {
    statement!(sql::AlertCloseQuiet { kind: Word(kind), quiet_since, now })
}

/// Opens an alert if a checkout that was abandoned has been paid. It must come before the checkout is recorded.
pub fn note_paid_checkout(checkout: &Checkout, now: Time) -> Option<Statement> {
    let message = format!("Checkout {} was replaced, but was paid all the same.", checkout.id);
    (checkout.status == CheckoutStatus::Fulfilled)
        .then(|| statement!(sql::AlertOpenPaidCheckout { id: checkout.id, message, now }))
}

/// Closes the alerts about abandoned checkouts whose account is no longer paying twice.
pub fn close_paid_checkouts(quiet_since: Time, now: Time) -> Statement {
    statement!(sql::AlertClosePaidCheckouts { quiet_since, now })
}

/// Closes the alert about a reconciliation once its findings have been fixed, without waiting for the next whole run.
pub fn close_fixed_reconciliation(now: Time) -> Statement {
    statement!(sql::AlertCloseFixedReconciliation { providers: Json(&NAMES), now })
}

pub fn list(before: Option<i64>, limit: i64) -> Query<Alert> {
    statement!(sql::AlertList { before, limit }).into()
}

pub fn list_dismissed(before: Option<i64>, limit: i64) -> Query<Alert> {
    statement!(sql::AlertListDismissed { before, limit }).into()
}

pub fn dismiss(id: i64) -> Query<i64> {
    statement!(sql::DismissAlert { id }).into()
}

pub fn unannounced(limit: i64) -> Query<Announcement> {
    statement!(sql::AlertListUnannounced { limit }).into()
}

pub fn announced(sent: &[Announcement]) -> Statement {
    let sent: Vec<_> = sent.iter().map(|sent| (sent.id, sent.closed)).collect();
    statement!(sql::AlertMarkAnnounced { sent: Json(&sent) })
}

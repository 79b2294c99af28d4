//! Ledger entries. Each is one change of a balance, and names its cause.

use billing::time::Time;
use billing::{AccountId, BalanceName, Credits};
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use super::entry_ids::EntryId;
use super::sql;
use crate::store::Query;
use crate::store::bind::Word;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum EntryKind {
    Allowance,
    Purchase,
    Bonus,
    Spend,
    SpendRefund,
    Hold,
    HoldReturn,
    Expiry,
    PaymentReversed,
    Restoration,
    Transfer,
    Revocation,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Cause {
    Payment,
    Subscription,
    Reversal,
    FreePlan,
    Daily,
    Pass,
    Import,
    Expiry,
    Hold,
    Handover,
    #[default]
    Request,
}

/// An entry's cause, with the ids that apply. It is stored as JSON.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Source {
    #[serde(rename = "type")]
    pub cause: Cause,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub provider: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub payment: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub subscription: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pass: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub event: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub hold: Option<String>,
    /// The spend that was refunded, or the grant that was revoked.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub entry: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub idempotency_key: Option<String>,
}

impl Source {
    pub fn of(cause: Cause) -> Self {
        Self { cause, ..Self::default() }
    }

    pub fn of_hold(id: &str) -> Self {
        Self { hold: Some(id.into()), ..Self::of(Cause::Hold) }
    }
}

#[derive(Debug, Deserialize)]
pub struct Entry {
    pub id: EntryId,
    pub kind: EntryKind,
    pub balance: BalanceName,
    /// The change of that balance.
    pub amount: Credits,
    /// The part of a spend or a hold that the balance did not pay. It is negative when that is given back.
    pub uncovered: Credits,
    pub balance_after: Credits,
    pub spenders: Vec<String>,
    pub reason: Option<String>,
    pub metadata: Option<Box<RawValue>>,
    pub source: Source,
    pub effective_at: Time,
    pub created_at: Time,
}

/// What a new entry says, apart from its amount, which the database works out.
#[derive(Clone, Serialize)]
pub struct NewEntry<'a> {
    pub kind: EntryKind,
    pub source: Source,
    #[serde(skip_serializing_if = "<[String]>::is_empty")]
    pub spenders: &'a [String],
    pub reason: Option<&'a str>,
    /// JSON text.
    pub metadata: Option<&'a str>,
    /// The idempotency key, and the hash of the request that uses it.
    pub key: Option<&'a str>,
    pub request: Option<&'a str>,
    pub effective_at: Option<Time>,
}

impl NewEntry<'_> {
    pub fn new(kind: EntryKind, source: Source) -> Self {
        Self { kind, source, spenders: &[], reason: None, metadata: None, key: None, request: None, effective_at: None }
    }

    pub fn effective_at(self, time: Time) -> Self {
        Self { effective_at: Some(time), ..self }
    }
}

/// Which entries to list. What is `None` lets every entry through.
#[derive(Default)]
pub struct Filter {
    pub balance: Option<BalanceName>,
    pub kind: Option<EntryKind>,
    pub since: Option<Time>,
    pub until: Option<Time>,
    /// The place of the entry that the list goes on from.
    pub before: Option<i64>,
}

impl Filter {
    /// For entries in the archive, what `entry_list.sql` does for the others.
    pub fn matches(&self, entry: &Entry) -> bool {
        self.before.is_none_or(|before| entry.id.seq < before)
            && self.balance.as_ref().is_none_or(|balance| *balance == entry.balance)
            && self.kind.is_none_or(|kind| kind == entry.kind)
            && (self.since.unwrap_or(Time::EPOCH)..=self.until.unwrap_or(Time::MAX)).contains(&entry.created_at)
    }
}

/// Lists the entries that are not archived, newest first.
pub fn list(account: &AccountId, filter: &Filter, limit: i64) -> Query<Entry> {
    let Filter { balance, kind, since, until, before } = filter;
    statement!(sql::EntryList { account, balance, kind: kind.map(Word), since, until, before, limit }).into()
}

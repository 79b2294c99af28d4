//! Many spends in one request.

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use utoipa::ToSchema;

use super::common::Problem;
use super::credits::Booked;
use super::input::{Amount, BalanceName, Id, Metadata, Spenders, Text};
use crate::credits::idempotency::{self, Keyed};
use crate::credits::spends::Spend;
use crate::error::Result;

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct SpendsRequest {
    /// Each is read by itself, so a malformed one fails alone.
    #[schema(value_type = Vec<AccountSpend>, max_items = 100)]
    pub spends: Vec<Box<RawValue>>,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct AccountSpend {
    account_id: Id,
    /// The same key as in the `Idempotency-Key` header of a single spend.
    idempotency_key: Id,
    amount: Amount,
    /// `credits` if left out.
    balance: Option<BalanceName>,
    spenders: Option<Spenders>,
    reason: Option<Text>,
    metadata: Option<Metadata>,
}

impl AccountSpend {
    pub fn spend(self) -> Result<Spend> {
        let keyed = Keyed {
            account: self.account_id.account()?,
            // HTTP drops the spaces around a header's value, and a key must be the same on both routes.
            key: super::input::name("`idempotency_key`", self.idempotency_key.0.trim_ascii().into())?,
            balance: self.balance.unwrap_or_default().0,
            spenders: self.spenders.unwrap_or_default().0,
            reason: self.reason.map(|reason| reason.0),
            metadata: self.metadata.map(|json| json.0),
        };
        Ok(Spend::new(keyed, self.amount.credits()))
    }
}

#[derive(Serialize, ToSchema)]
pub struct SpendResults {
    /// In the order of `spends`.
    pub results: Vec<SpendResult>,
}

/// What the single route would have answered. `status` tells which of the two it is.
#[derive(Serialize, ToSchema)]
#[serde(untagged)]
pub enum SpendResult {
    Spent(Box<Spent>),
    Refused(Problem),
}

#[derive(Serialize, ToSchema)]
pub struct Spent {
    #[schema(minimum = 200, maximum = 200)]
    status: u16,
    #[serde(flatten)]
    booked: Booked,
    /// The key had been used for the same spend, and `credits` are as they were then.
    replayed: bool,
}

impl From<idempotency::Booked> for SpendResult {
    fn from(booked: idempotency::Booked) -> Self {
        Self::Spent(Box::new(Spent { status: 200, replayed: booked.replayed, booked: booked.into() }))
    }
}

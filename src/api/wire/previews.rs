//! What an operator's action would do.

use std::collections::BTreeMap;

use billing::{PassId, forecast};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::input::Id;
use super::passes::PassRequest;
use crate::error::{Error, Result};
use crate::operating::previews::{self, PassChange};
use crate::wire::convert;

/// It has one of its fields.
#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct ForecastRequest {
    give_pass: Option<PassRequest>,
    /// The id of a pass.
    end_pass: Option<Id>,
}

impl ForecastRequest {
    pub fn change(self) -> Result<PassChange> {
        match (self.give_pass, self.end_pass) {
            (Some(request), None) => Ok(PassChange::Give(request.gift()?)),
            (None, Some(id)) => Ok(PassChange::End(PassId(id.0))),
            _ => Err(Error::Invalid("a forecast needs either `give_pass` or `end_pass`, and not both".into())),
        }
    }
}

/// The account as it would be.
#[derive(Serialize, ToSchema)]
pub struct Forecast {
    plan: String,
    /// `credits`, and each other balance that the plan names or that has something available or owed.
    balances: BTreeMap<String, ForecastBalance>,
}

#[derive(Serialize, ToSchema)]
pub struct ForecastBalance {
    available: i64,
    allowance: i64,
    purchased: i64,
    debt: i64,
    unlimited: bool,
}

impl From<forecast::Forecast> for Forecast {
    fn from(forecast: forecast::Forecast) -> Self {
        let balance = |forecast::ForecastBalance { credits, unlimited }| ForecastBalance {
            available: credits.available.0,
            allowance: credits.allowance.0,
            purchased: credits.purchased.0,
            debt: credits.debt.0,
            unlimited,
        };
        let balances = forecast.balances.into_iter().map(|(name, own)| (name.into(), balance(own))).collect();
        Self { plan: forecast.plan, balances }
    }
}

/// What giving a customer to an account would do.
#[derive(Serialize, ToSchema)]
pub struct CustomerPreview {
    /// The customer's address at the provider.
    #[schema(required)]
    email: Option<String>,
    /// Those that would come to the account.
    subscriptions: Vec<MovingSubscription>,
    /// Null if the customer has more subscriptions or purchases than one request can read.
    #[schema(required)]
    result: Option<Forecast>,
}

impl From<previews::CustomerPreview> for CustomerPreview {
    fn from(preview: previews::CustomerPreview) -> Self {
        Self {
            email: preview.email,
            subscriptions: convert(preview.subscriptions),
            result: preview.result.map(Into::into),
        }
    }
}

#[derive(Serialize, ToSchema)]
pub struct MovingSubscription {
    provider: String,
    id: String,
    /// Null if the request could not read it.
    #[schema(required)]
    plan: Option<String>,
    /// The account that has it now.
    #[schema(required)]
    account_id: Option<String>,
}

impl From<previews::MovingSubscription> for MovingSubscription {
    fn from(moving: previews::MovingSubscription) -> Self {
        Self {
            provider: moving.key.provider().into(),
            id: moving.key.id().into(),
            plan: moving.plan,
            account_id: moving.holder.map(Into::into),
        }
    }
}

//! A search, and what it finds.

use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use crate::directory::search;
use crate::wire::timestamp::Timestamp;

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Search {
    /// An account id, an e-mail address or any provider's id, whole.
    #[param(min_length = 1)]
    pub q: String,
}

#[derive(Serialize, ToSchema)]
pub struct Match {
    /// `account`, `customer`, `subscription`, `payment`, `checkout`, `reversal` or `event`.
    #[serde(rename = "type")]
    kind: String,
    #[schema(required)]
    provider: Option<String>,
    id: String,
    #[schema(required)]
    account_id: Option<String>,
    /// The buyer's address, or else one of the account's.
    #[schema(required)]
    email: Option<String>,
    /// The account's plan.
    #[schema(required)]
    plan: Option<String>,
    /// That of a checkout or an event, or the provider's for a subscription.
    #[schema(required)]
    status: Option<String>,
    #[schema(required)]
    event_type: Option<String>,
    /// That of a payment or a checkout, in minor units.
    #[schema(required)]
    amount: Option<i64>,
    #[schema(required)]
    currency: Option<String>,
    /// When it was made or paid.
    #[schema(required)]
    at: Option<Timestamp>,
}

impl From<search::Match> for Match {
    fn from(found: search::Match) -> Self {
        Self {
            kind: found.kind,
            provider: found.provider,
            id: found.id,
            account_id: found.account_id.map(Into::into),
            email: found.email,
            plan: found.plan,
            status: found.status,
            event_type: found.event_type,
            amount: found.amount.map(|amount| amount.0),
            currency: found.currency,
            at: found.at.map(Into::into),
        }
    }
}

//! Merges, and the purchases that move with a link.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::account_detail::LinkedCustomer;
use super::input::Id;
use crate::operating::{merging, moving_credits, purchases};
use crate::wire::account::{Pass, Subscription};
use crate::wire::convert;

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct MergeRequest {
    /// The account that receives.
    pub into: Id,
    /// The `token` of the preview. Without it nothing is moved.
    pub confirm: Option<String>,
}

/// What was still to be moved when the request came.
#[derive(Serialize, ToSchema)]
pub struct Merge {
    into: String,
    /// To pass as `confirm`.
    token: String,
    /// False after a confirmation means that there is more to do: send the same again.
    done: bool,
    customers: Vec<LinkedCustomer>,
    /// Those that have not ended. The others move too.
    subscriptions: Vec<Subscription>,
    passes: Vec<Pass>,
    /// How many one-time payments there are.
    payments: usize,
    balances: Vec<MovingCredits>,
    warnings: Vec<String>,
}

impl From<merging::Merge> for Merge {
    fn from(merge: merging::Merge) -> Self {
        Self {
            into: merge.into.into(),
            token: merge.token,
            done: merge.done,
            customers: convert(merge.customers),
            subscriptions: convert(merge.subscriptions),
            passes: convert(merge.passes),
            payments: merge.payments,
            balances: convert(merge.balances),
            warnings: merge.warnings,
        }
    }
}

#[derive(Serialize, ToSchema)]
pub struct MovingCredits {
    balance: String,
    /// Debt is below 0.
    amount: i64,
    /// The receiver's `available − debt` afterwards.
    resulting: i64,
}

impl From<moving_credits::MovingCredits> for MovingCredits {
    fn from(moving: moving_credits::MovingCredits) -> Self {
        Self { balance: moving.balance.into(), amount: moving.amount.0, resulting: moving.resulting.0 }
    }
}

/// The customer's one-time payments that other accounts had, and what was left of their credits.
#[derive(Serialize, ToSchema)]
pub struct Purchases {
    payments: Vec<String>,
    balances: Vec<MovingCredits>,
}

impl From<purchases::Purchases> for Purchases {
    fn from(purchases: purchases::Purchases) -> Self {
        let payments = purchases.payments.iter().map(|payment| payment.id().into()).collect();
        Self { payments, balances: convert(purchases.balances) }
    }
}

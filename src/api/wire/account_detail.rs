//! An account's records, as an operator sees them.

use std::collections::BTreeMap;

use billing::{BalanceName, owner};
use serde::Serialize;
use utoipa::ToSchema;

use super::charges::{Charge, Recharge};
use super::diagnosis::Diagnosis;
use super::selling::CheckoutStatus;
use crate::account::checkouts::CheckoutRecord;
use crate::directory::customers;
use crate::operating::diagnosis::diagnose;
use crate::operating::inspect;
use crate::wire::account::{Account, Subscription};
use crate::wire::convert;
use crate::wire::timestamp::Timestamp;

/// The newest 100 checkouts, payments and charges, and the newest 20 subscriptions.
#[derive(Serialize, ToSchema)]
#[schema(as = Dossier)]
pub struct AccountDetail {
    account: Account,
    #[schema(required)]
    deleted_at: Option<Timestamp>,
    /// Events that name this account go to that one.
    #[schema(required)]
    merged_into: Option<String>,
    /// False if nothing at all is stored about the account, as for a mistyped id.
    seen: bool,
    diagnosis: Diagnosis,
    customers: Vec<LinkedCustomer>,
    checkouts: Vec<CheckoutSummary>,
    payments: Vec<PaymentSummary>,
    subscriptions: Vec<Subscription>,
    /// The subscriptions that charge the account side by side: two or more, or else none.
    duplicate_subscriptions: Vec<Subscription>,
    recharges: Vec<Recharge>,
    charges: Vec<Charge>,
}

impl From<inspect::AccountDetail> for AccountDetail {
    fn from(detail: inspect::AccountDetail) -> Self {
        Self {
            diagnosis: Diagnosis::new(diagnose(&detail), detail.unfinished_event),
            seen: detail.seen,
            account: detail.account.into(),
            deleted_at: detail.deleted_at.map(Into::into),
            merged_into: detail.merged_into.map(Into::into),
            customers: convert(detail.customers),
            checkouts: convert(detail.checkouts),
            payments: convert(detail.payments),
            subscriptions: convert(detail.subscriptions),
            duplicate_subscriptions: convert(detail.duplicate_subscriptions),
            recharges: convert(detail.recharges),
            charges: convert(detail.charges),
        }
    }
}

#[derive(Serialize, ToSchema)]
pub struct LinkedCustomer {
    provider: String,
    id: String,
    #[schema(required)]
    email: Option<String>,
    linked_by: LinkedBy,
    deleted: bool,
}

impl From<customers::LinkedCustomer> for LinkedCustomer {
    fn from(customer: customers::LinkedCustomer) -> Self {
        Self {
            provider: customer.provider,
            id: customer.id,
            email: customer.email,
            linked_by: customer.linked_by.into(),
            deleted: customer.deleted,
        }
    }
}

mirror! {
    /// Who said that a customer belongs to an account.
    pub enum LinkedBy from owner::LinkedBy {
        Operator,
        App,
        /// Anyone can name any account on a payment link, so such a customer is never reused for a checkout.
        Buyer,
    }
}

#[derive(Serialize, ToSchema)]
pub struct CheckoutSummary {
    id: String,
    provider: String,
    #[schema(required)]
    provider_id: Option<String>,
    #[schema(required)]
    price: Option<String>,
    status: CheckoutStatus,
    #[schema(required)]
    amount: Option<i64>,
    #[schema(required)]
    currency: Option<String>,
    created_at: Timestamp,
    #[schema(required)]
    expires_at: Option<Timestamp>,
}

impl From<CheckoutRecord> for CheckoutSummary {
    fn from(summary: CheckoutRecord) -> Self {
        let status = summary.outcome().into();
        Self {
            id: summary.id,
            provider: summary.provider,
            provider_id: summary.provider_id,
            price: summary.price,
            status,
            amount: summary.amount,
            currency: summary.currency,
            created_at: summary.created_at.into(),
            expires_at: summary.expires_at.map(Into::into),
        }
    }
}

#[derive(Serialize, ToSchema)]
pub struct PaymentSummary {
    provider: String,
    id: String,
    #[schema(required)]
    subscription: Option<String>,
    #[schema(required)]
    checkout: Option<String>,
    amount: i64,
    currency: String,
    reason: String,
    paid_at: Timestamp,
    /// The end of the time that it paid for.
    until: Timestamp,
    /// The money that has gone back.
    reversed: i64,
    /// The credits that it has granted to the default balance.
    granted: i64,
    granted_by_balance: BTreeMap<String, i64>,
    /// The pass that it has bought.
    #[schema(required)]
    pass: Option<String>,
}

impl From<inspect::PaymentSummary> for PaymentSummary {
    fn from(summary: inspect::PaymentSummary) -> Self {
        Self {
            provider: summary.provider,
            id: summary.id,
            subscription: summary.subscription,
            checkout: summary.checkout,
            amount: summary.amount.0,
            currency: summary.currency,
            reason: summary.reason,
            paid_at: summary.paid_at.into(),
            until: summary.until.into(),
            reversed: summary.reversed.0,
            granted: summary.granted.get(BalanceName::credits()).map_or(0, |credits| credits.0),
            granted_by_balance: summary.granted.into_iter().map(|(name, credits)| (name.into(), credits.0)).collect(),
            pass: summary.pass.map(|id| id.0),
        }
    }
}

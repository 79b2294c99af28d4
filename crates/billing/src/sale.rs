//! What is on sale, and what asking for a subscription gives an account that may already have one.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::access::Status;
use crate::facts::Interval;
use crate::standing::{Standing, SubscriptionView};
use crate::terms::Terms;
use crate::terms::warnings::Warning;
use crate::time::Time;
use crate::{AccountId, Money};

/// A price that is on sale.
#[derive(Clone, Debug)]
pub struct Offer {
    pub price: String,
    pub product: String,
    pub name: String,
    pub description: Option<String>,
    pub amount: Option<Money>,
    pub currency: Option<String>,
    /// The amount in each currency that it is sold in, `currency` included.
    pub currency_options: BTreeMap<String, Option<Money>>,
    /// `None` for a pack or a pass.
    pub interval: Option<Interval>,
    pub terms: Terms,
    /// It is sold only to those whom the app chooses.
    pub is_unlisted: bool,
    /// Its keys that have no effect.
    pub warnings: Vec<Warning>,
    /// What the provider calls this price's quantity, if it can have one.
    pub counted_as: Option<&'static str>,
}

/// A checkout's parameters, frozen before the provider is asked, so that every try asks for the same.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Draft {
    pub id: String,
    pub account: AccountId,
    pub price: String,
    pub quantity: i64,
    pub counted_as: Option<String>,
    pub recurring: bool,
    pub success_url: String,
    pub cancel_url: Option<String>,
    pub email: Option<String>,
    pub trial_allowed: bool,
    pub trial_days: Option<i64>,
    pub allow_promotion_codes: Option<bool>,
    pub expires_at: Time,
    /// The subscription that a visit to the portal is about.
    pub subscription: Option<String>,
    /// That visit is to make the subscription active again, whatever its price.
    #[serde(rename = "mends")]
    pub reactivates: bool,
    /// The price that the subscription had, if that visit is to change its price or quantity.
    #[serde(default)]
    pub changes_from: Option<String>,
    #[serde(default)]
    pub options: CheckoutOptions,
}

impl Draft {
    /// The days of the trial that is asked for, if the checkout may have one.
    pub fn trial(&self) -> Option<i64> {
        self.trial_days.filter(|_| self.recurring && self.trial_allowed)
    }
}

/// How the buyer is to pay. A provider leaves out those that it does not have.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct CheckoutOptions {
    pub currency: Option<String>,
    pub customer_ip_address: Option<String>,
    pub trial_without_card: bool,
    pub automatic_tax: bool,
    pub save_card: bool,
}

/// A page that the provider has made.
#[derive(Clone, Debug)]
pub struct Opened {
    pub provider_id: String,
    pub url: String,
    pub expires_at: Time,
    pub amount: Option<Money>,
    pub currency: Option<String>,
}

#[derive(Debug, PartialEq, Eq)]
pub enum Sale<'a> {
    Checkout,
    PlanChange(&'a SubscriptionView),
    Portal(&'a SubscriptionView),
    AlreadySubscribed(&'a SubscriptionView),
}

pub fn decide<'a>(standing: &'a Standing, provider: &str, price: &str, quantity: i64) -> Sale<'a> {
    let billed = || standing.billed();
    let same = |view: &SubscriptionView| view.price == price && view.quantity == quantity;
    let Some(view) = billed().find(|view| same(view)).or_else(|| billed().next()) else { return Sale::Checkout };
    match view.status {
        _ if view.provider != provider => Sale::AlreadySubscribed(view),
        Status::Grace | Status::Suspended | Status::Paused => Sale::Portal(view),
        Status::Active | Status::Trialing if !same(view) => Sale::PlanChange(view),
        Status::Active | Status::Trialing if view.cancel_at.is_some() => Sale::Portal(view),
        _ => Sale::AlreadySubscribed(view),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::assessment::Assessment;
    use crate::examples::{day, item, subscription};
    use crate::records::SubscriptionRecord;

    #[test]
    fn an_account_with_a_subscription_is_never_sold_another() {
        let record = SubscriptionRecord::new(subscription(&[item("pro", 500)]));
        let view = Assessment::new(&record, None, vec![], |_| false, day(0), 0).view();
        // The status, whether it is set to cancel, the provider and the price that are asked for, and the answer.
        for (status, is_ending, provider, price, expected) in [
            (Status::Ended, false, "test", "pro_500", "Checkout"),
            (Status::Active, false, "test", "pro_500", "AlreadySubscribed"),
            (Status::Active, true, "test", "pro_500", "Portal"),
            (Status::Active, false, "test", "max", "PlanChange"),
            (Status::Active, false, "other", "max", "AlreadySubscribed"),
            (Status::Pending, false, "test", "max", "AlreadySubscribed"),
            (Status::Suspended, false, "test", "max", "Portal"),
        ] {
            let cancel_at = is_ending.then_some(crate::time::Timestamp(day(30)));
            let subscriptions = vec![SubscriptionView { status, cancel_at, ..view.clone() }];
            let answer =
                format!("{:?}", decide(&Standing { subscriptions, ..Standing::default() }, provider, price, 1));
            assert!(answer.starts_with(expected), "{status:?} and {price} gave {answer}");
        }
    }
}

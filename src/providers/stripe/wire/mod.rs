//! The fields that we read from Stripe's objects, in the shapes before and after 2025-03-31.

mod invoices;
mod payers;

use std::collections::BTreeMap;

use billing::Money;
use billing::facts::IntervalUnit;
use billing::terms::Metadata;
use billing::time::Time;
use serde::de::value::MapAccessDeserializer;
use serde::de::{IgnoredAny, MapAccess};
use serde::{Deserialize, Deserializer, de};
use serde_json::value::RawValue;

pub use self::invoices::*;
pub use self::payers::*;

pub trait Identified {
    fn id(&self) -> &str;
}

macro_rules! identified {
    ($($object:ty),*) => {
        $(impl Identified for $object {
            fn id(&self) -> &str {
                &self.id
            }
        })*
    };
}

identified!(Bare, Product, Price, SubscriptionItem, Subscription, InvoiceLine, Invoice);
identified!(Session, LineItem, PaymentIntent, Reversal, Endpoint, Configuration, Schedule, CreditNote);

/// A field that is an id, or the object if it was expanded.
#[derive(Clone, Debug)]
pub enum Expandable<T> {
    Id(String),
    Object(Box<T>),
}

pub type Id = Expandable<Bare>;

impl<T: Identified> Expandable<T> {
    pub fn id(&self) -> &str {
        match self {
            Self::Id(id) => id,
            Self::Object(object) => object.id(),
        }
    }

    pub fn object(&self) -> Option<&T> {
        match self {
            Self::Id(_) => None,
            Self::Object(object) => Some(object),
        }
    }
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Expandable<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Visitor<T>(std::marker::PhantomData<T>);

        impl<'de, T: Deserialize<'de>> de::Visitor<'de> for Visitor<T> {
            type Value = Expandable<T>;

            fn expecting(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                out.write_str("an id or an object")
            }

            fn visit_str<E: de::Error>(self, id: &str) -> Result<Self::Value, E> {
                Ok(Expandable::Id(id.into()))
            }

            fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<Self::Value, A::Error> {
                T::deserialize(MapAccessDeserializer::new(map)).map(|object| Expandable::Object(Box::new(object)))
            }
        }

        deserializer.deserialize_any(Visitor(std::marker::PhantomData))
    }
}

#[derive(Clone, Debug, Deserialize)]
pub struct Bare {
    pub id: String,
}

#[derive(Clone, Debug, Deserialize)]
pub struct List<T> {
    pub data: Vec<T>,
    #[serde(default)]
    pub has_more: bool,
}

impl<T: Identified> List<T> {
    pub fn next(&self) -> Option<String> {
        self.data.last().filter(|_| self.has_more).map(|last| last.id().to_owned())
    }
}

#[derive(Debug, Deserialize)]
pub struct Event<'a> {
    pub id: String,
    #[serde(rename = "type")]
    pub kind: String,
    /// A number, except in a thin event.
    pub created: serde_json::Value,
    pub livemode: Option<bool>,
    pub account: Option<String>,
    #[serde(borrow)]
    pub data: Option<EventData<'a>>,
}

#[derive(Debug, Deserialize)]
pub struct EventData<'a> {
    #[serde(borrow)]
    pub object: Option<&'a RawValue>,
}

/// What any object says about which others it belongs to.
#[derive(Debug, Default, Deserialize)]
pub struct Mentions {
    pub id: Option<String>,
    pub customer: Option<Id>,
    pub subscription: Option<Id>,
    pub parent: Option<InvoiceParent>,
    pub subscription_details: Option<SubscriptionDetails>,
    pub payment_intent: Option<Id>,
    pub invoice: Option<Id>,
    pub metadata: Option<Metadata>,
    pub client_reference_id: Option<String>,
    pub customer_details: Option<CustomerDetails>,
    pub customer_email: Option<String>,
}

#[derive(Clone, Debug, Deserialize)]
pub struct Product {
    pub id: String,
    pub name: Option<String>,
    pub description: Option<String>,
    pub active: Option<bool>,
    /// A deleted product shows nothing but its id.
    #[serde(default)]
    pub deleted: bool,
    #[serde(default)]
    pub metadata: Metadata,
}

#[derive(Clone, Debug, Deserialize)]
pub struct Price {
    pub id: String,
    pub product: Expandable<Product>,
    pub active: Option<bool>,
    pub currency: Option<String>,
    pub unit_amount: Option<Money>,
    /// Only there if it was expanded.
    pub currency_options: Option<BTreeMap<String, CurrencyOption>>,
    pub recurring: Option<Recurring>,
    #[serde(default)]
    pub metadata: Metadata,
}

#[derive(Clone, Debug, Deserialize)]
pub struct CurrencyOption {
    pub unit_amount: Option<Money>,
}

#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
pub struct Recurring {
    pub interval: IntervalUnit,
    pub interval_count: i64,
    pub usage_type: Option<String>,
}

#[derive(Clone, Debug, Deserialize)]
pub struct SubscriptionItem {
    pub id: String,
    pub price: Price,
    pub quantity: Option<i64>,
    pub current_period_start: Option<Time>,
    pub current_period_end: Option<Time>,
}

#[derive(Clone, Debug, Deserialize)]
pub struct Subscription {
    pub id: String,
    pub status: String,
    pub customer: Option<Id>,
    pub created: Time,
    pub items: List<SubscriptionItem>,
    pub latest_invoice: Option<Expandable<Invoice>>,
    pub current_period_start: Option<Time>,
    pub current_period_end: Option<Time>,
    pub trial_end: Option<Time>,
    pub cancel_at: Option<Time>,
    pub cancel_at_period_end: Option<bool>,
    pub ended_at: Option<Time>,
    pub cancellation_details: Option<CancellationDetails>,
    pub collection_method: Option<String>,
    pub pause_collection: Option<IgnoredAny>,
    pub schedule: Option<Expandable<Schedule>>,
    pub currency: Option<String>,
    #[serde(default)]
    pub metadata: Metadata,
}

impl Subscription {
    /// It stays so while collection is paused.
    pub fn sends_invoices(&self) -> bool {
        self.collection_method.as_deref() == Some("send_invoice")
    }
}

#[derive(Clone, Debug, Deserialize)]
pub struct Schedule {
    pub id: String,
    pub current_phase: Option<CurrentPhase>,
    pub phases: Vec<Phase>,
}

#[derive(Clone, Debug, Deserialize)]
pub struct CurrentPhase {
    pub end_date: Time,
}

#[derive(Clone, Debug, Deserialize)]
pub struct Phase {
    pub start_date: Time,
    pub items: Vec<PhaseItem>,
}

#[derive(Clone, Debug, Deserialize)]
pub struct PhaseItem {
    pub price: Id,
    pub quantity: Option<i64>,
}

#[derive(Clone, Debug, Deserialize)]
pub struct CancellationDetails {
    pub reason: Option<String>,
}

#[derive(Debug, Deserialize)]
pub struct InvoicePayment {
    pub invoice: Id,
    pub payment: PaidWith,
}

#[derive(Debug, Deserialize)]
pub struct PaidWith {
    pub payment_intent: Option<Expandable<PaymentIntent>>,
}

#[derive(Clone, Debug, Deserialize)]
pub struct PaymentIntent {
    pub id: String,
    pub created: Option<Time>,
    pub status: String,
    pub last_payment_error: Option<PaymentError>,
}

#[derive(Clone, Debug, Deserialize)]
pub struct Session {
    pub id: String,
    pub mode: String,
    pub status: Option<String>,
    pub payment_status: String,
    pub url: Option<String>,
    pub created: Option<Time>,
    pub expires_at: Option<Time>,
    pub amount_total: Option<Money>,
    pub currency: Option<String>,
    pub customer: Option<Id>,
    pub customer_details: Option<CustomerDetails>,
    pub client_reference_id: Option<String>,
    pub subscription: Option<Id>,
    pub invoice: Option<Id>,
    pub invoice_creation: Option<InvoiceCreation>,
    pub payment_intent: Option<Expandable<PaymentIntent>>,
    pub metadata: Option<Metadata>,
}

#[derive(Clone, Debug, Deserialize)]
pub struct InvoiceCreation {
    pub enabled: bool,
}

#[derive(Clone, Debug, Deserialize)]
pub struct CustomerDetails {
    pub email: Option<String>,
}

#[derive(Debug, Deserialize)]
pub struct LineItem {
    pub id: String,
    pub price: Option<Price>,
    pub quantity: Option<i64>,
}

/// A refund or a dispute.
#[derive(Debug, Deserialize)]
pub struct Reversal {
    pub id: String,
    pub created: Time,
    pub amount: Money,
    pub status: Option<String>,
    pub payment_intent: Option<Id>,
}

#[derive(Debug, Deserialize)]
pub struct CreditNote {
    pub id: String,
    pub created: Time,
    pub invoice: Id,
    pub status: String,
    pub post_payment_amount: Money,
    pub refunds: Vec<CreditNoteRefund>,
}

#[derive(Debug, Deserialize)]
pub struct CreditNoteRefund {
    pub amount_refunded: Money,
}

#[derive(Debug, Deserialize)]
pub struct Endpoint {
    pub id: String,
    pub url: String,
    pub status: String,
    pub enabled_events: Vec<String>,
    pub api_version: Option<String>,
}

#[derive(Debug, Deserialize)]
pub struct Configuration {
    pub id: String,
    pub metadata: Option<Metadata>,
}

#[derive(Debug, Deserialize)]
pub struct PortalSession {
    pub id: String,
    pub url: String,
}

#[derive(Debug, Deserialize)]
pub struct Refusal {
    pub error: RefusalDetails,
}

#[derive(Debug, Deserialize)]
pub struct RefusalDetails {
    pub message: Option<String>,
    pub param: Option<String>,
}

//! What a merchant sets in a provider's dashboard, and how the providers behave.

use serde::{Deserialize, Serialize};

use crate::{HOUR, Proration};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[expect(clippy::struct_excessive_bools, reason = "they are independent options, and JSON flags")]
pub struct Settings {
    /// Where checkout and portal URLs point. The server sets it.
    pub origin: String,
    pub stripe_shape: Shape,
    /// Seconds between a new Stripe period and its charge.
    pub renewal_delay: i64,
    /// If false, Stripe's renewals stay drafts, as when their tax cannot be worked out.
    pub finalizes_renewals: bool,
    pub stripe_dunning: Dunning,
    pub polar_dunning: Dunning,
    /// Whether Managed Payments is on for a session that does not say, as on some new Stripe accounts.
    pub stripe_managed_payments: bool,
    /// How Polar's portal bills a change of plan.
    pub polar_proration: Proration,
    /// The currency in which every product that is made through Polar's API must have a price.
    pub polar_currency: String,
    /// Added to every invoice and order.
    pub tax_percent: i64,
    /// How many lines a Stripe invoice embeds, and items a subscription, before `has_more`.
    pub embedded_lines: usize,
    /// Whether Polar's order items carry their period.
    pub polar_item_periods: bool,
    /// Signs with the whole secret as the key, as Polar does for secrets made before 2026-09-08.
    pub polar_legacy_key: bool,
    /// Whether Polar lets a customer with a live subscription buy another.
    pub polar_multiple_subscriptions: bool,
    /// API calls a second for each provider; the rest get 429.
    pub rate_limit: Option<u32>,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            origin: "http://127.0.0.1".into(),
            stripe_shape: Shape::Endive,
            renewal_delay: HOUR,
            finalizes_renewals: true,
            stripe_dunning: Dunning { retry_days: vec![3, 5], ending: Ending::Stay },
            polar_dunning: Dunning { retry_days: vec![2, 7, 14, 21], ending: Ending::Canceled },
            stripe_managed_payments: false,
            polar_proration: Proration::AlwaysInvoice,
            polar_currency: "usd".into(),
            tax_percent: 0,
            embedded_lines: 10,
            polar_item_periods: true,
            polar_legacy_key: false,
            polar_multiple_subscriptions: true,
            rate_limit: None,
        }
    }
}

/// The shape of Stripe's events. API answers are always endive.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Shape {
    /// Before 2025-03-31.
    Acacia,
    Endive,
}

impl Shape {
    pub fn version(self) -> &'static str {
        match self {
            Self::Acacia => "2024-12-18.acacia",
            Self::Endive => "2026-12-16.endive",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Dunning {
    /// Days after the first failure, rising.
    pub retry_days: Vec<u16>,
    pub ending: Ending,
}

/// What a subscription becomes when the last retry fails.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Ending {
    Canceled,
    Unpaid,
    /// It stays past due.
    Stay,
}

//! What buyers, the merchant, banks and time can do.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::{
    BillingMode, CardBehavior, DisputeStatus, Interval, Metadata, PauseBehavior, Provider, RefundStatus, Time,
};

/// One thing that happens at a provider. As JSON: `{"action": "set_card", "customer": "cus_1", "works": false}`.
///
/// Ids tell the provider. A `price` is a Stripe price or a Polar product.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "action", rename_all = "snake_case", deny_unknown_fields)]
pub enum Action {
    /// Makes a product and its first price.
    DefineProduct(NewProduct),
    /// Adds a price. A Polar product has only one, so there this makes a copy of the product with the new price.
    DefinePrice {
        product: String,
        price: NewPrice,
    },
    /// Makes a Polar benefit, which is granted with each of `products` and revoked with it.
    DefineBenefit {
        id: Option<String>,
        metadata: Metadata,
        #[serde(default)]
        products: Vec<String>,
    },
    /// Merges keys into a product, price, benefit, customer or subscription. An empty string deletes a key.
    SetMetadata {
        id: String,
        metadata: Metadata,
    },
    /// Stripe's Managed Payments sells only products that have one.
    SetTaxCode {
        product: String,
        tax_code: String,
    },
    /// Takes a product or a price off sale.
    Archive {
        id: String,
    },
    /// Its subscriptions go on renewing, but its name and metadata can no longer be read. Stripe only.
    DeleteProduct {
        product: String,
    },

    CreateCustomer {
        provider: Provider,
        email: Option<String>,
        external_id: Option<String>,
    },
    /// Also ends the customer's subscriptions.
    DeleteCustomer {
        customer: String,
    },
    /// Decides how later charges of the customer's saved cards end. Retries nothing by itself.
    SetCard {
        customer: String,
        works: bool,
    },
    /// Saves another payment method, for one-off invoices. Renewals go by `SetCard` alone. Stripe only.
    SaveCard {
        customer: String,
        #[serde(default)]
        behavior: CardBehavior,
        /// The customer's id, or that of one of its subscriptions, to make it the default there.
        default_for: Option<String>,
    },
    /// Detaches all of the customer's payment methods. Stripe only.
    RemoveCards {
        customer: String,
    },

    /// A purchase that does not start in the app.
    Buy(Purchase),
    /// The buyer submits an open checkout. Declined, it stays open.
    CompleteCheckout {
        checkout: String,
        #[serde(default)]
        payment: Attempt,
        #[serde(default)]
        percent_off: i64,
    },
    /// The buyer clicks Pay and closes the 3-D Secure prompt. The page can still be paid. Stripe's checkout stays
    /// open. Polar's shows `confirmed` for ever, though its page stops working at `expires_at`.
    AbandonAuthentication {
        checkout: String,
    },
    ExpireCheckout {
        checkout: String,
    },
    /// Ends a delayed payment, which its checkout's id can also name.
    SettleDebit {
        payment: String,
        succeeds: bool,
    },

    /// Charges the saved card again. Here and below, `invoice` may name a subscription, for its latest unpaid invoice.
    RetryInvoice {
        invoice: String,
    },
    /// The customer pays, whatever the saved card does.
    PayInvoice {
        invoice: String,
    },
    /// Marked as paid by hand, with no charge. Stripe only.
    PayOutOfBand {
        invoice: String,
    },
    /// Stripe only.
    VoidInvoice {
        invoice: String,
    },
    /// Stripe only.
    MarkUncollectible {
        invoice: String,
    },

    ChangePlan(PlanChange),
    /// Adds an item for the rest of its period. In flexible mode it may have an interval of its own. Stripe only.
    AddItem {
        subscription: String,
        price: String,
        #[serde(default = "one")]
        quantity: i64,
        /// `always_invoice`, `create_prorations` or `none`.
        #[serde(default)]
        proration: Proration,
    },
    /// Removes the item with this price. Stripe only.
    RemoveItem {
        subscription: String,
        price: String,
        /// `always_invoice`, `create_prorations` or `none`.
        #[serde(default)]
        proration: Proration,
    },
    /// Sets the quantity of the item with this price, with no proration. It may be 0. Stripe only.
    SetQuantity {
        subscription: String,
        price: String,
        quantity: u32,
    },
    /// Makes an active or trialing subscription `trialing` until `trial_end`, from which it is then billed.
    /// Stripe makes an invoice of 0 for the time from now. Polar makes no order, and refuses to cut paid time short.
    SetTrialEnd {
        subscription: String,
        trial_end: Time,
        /// Credits the unused paid time on that invoice. Stripe only.
        #[serde(default)]
        prorate: bool,
    },
    /// The customer confirms a Stripe `subscription_update_confirm` page, named by its URL or its session's id.
    ConfirmChange {
        portal: String,
    },
    Cancel {
        subscription: String,
        #[serde(default)]
        when: When,
    },
    Uncancel {
        subscription: String,
    },
    /// The status stays, and invoices are made but not charged. Stripe only.
    PauseCollection {
        subscription: String,
        behavior: PauseBehavior,
    },
    /// Stripe pauses now, Polar at the end of the period.
    Pause {
        subscription: String,
    },
    /// Ends either kind of pause. A paused subscription starts a new period and is charged.
    Resume {
        subscription: String,
    },
    /// The provider forgets the subscription, and sends no event. Reading it gives 404.
    EraseSubscription {
        subscription: String,
    },
    /// Shows any string as the status and sends an update, until `None` or the next real change of status.
    ForceStatus {
        subscription: String,
        status: Option<String>,
    },

    /// Without `amount`, refunds what is left. Polar's amounts exclude tax, Stripe's include it.
    Refund {
        payment: String,
        amount: Option<i64>,
    },
    /// Gives part of a paid invoice back: `credit` to the customer's balance, and `refund` to the card. Stripe only.
    CreditNote {
        invoice: String,
        #[serde(default)]
        credit: i64,
        #[serde(default)]
        refund: i64,
    },
    /// `failed` and `canceled` are final.
    UpdateRefund {
        refund: String,
        status: RefundStatus,
    },
    /// On Polar there is no event, and a lost or prevented dispute revokes the subscription.
    /// A prevented dispute comes with a refund.
    Dispute {
        payment: String,
        status: DisputeStatus,
        amount: Option<i64>,
    },
    UpdateDispute {
        dispute: String,
        status: DisputeStatus,
    },

    GrantBenefit {
        customer: String,
        benefit: String,
    },
    RevokeBenefit {
        customer: String,
        benefit: String,
    },

    /// While a provider's endpoints are off its events are never sent. Stripe still lists them.
    SetEndpoint {
        provider: Provider,
        enabled: bool,
    },
    /// Makes a restricted Stripe key, which starts with `rk_test_`, or a Polar token, which starts with `polar_oat_`.
    /// Permissions go by the provider's names, such as `subscription_write` or `subscriptions:write`. Writing includes
    /// reading. Making a key again replaces its permissions.
    CreateKey {
        key: String,
        permissions: Vec<String>,
    },
    /// Changes the named fields of [`crate::Settings`].
    Configure {
        settings: serde_json::Map<String, serde_json::Value>,
    },

    /// Moves the clock forward by calendar months, then days and seconds. What falls due happens at its own time.
    Advance {
        #[serde(default)]
        months: u32,
        #[serde(default)]
        days: i64,
        #[serde(default)]
        seconds: i64,
    },
    AdvanceTo {
        time: Time,
    },
    /// Moves the clock to the subscription's next charge: its period's end, plus `renewal_delay` on Stripe.
    Renew {
        subscription: String,
    },
}

fn one() -> i64 {
    1
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct NewProduct {
    pub provider: Provider,
    /// Made up if absent. Polar's ids are UUIDs.
    pub id: Option<String>,
    pub name: String,
    pub description: Option<String>,
    pub metadata: Metadata,
    pub price: NewPrice,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct NewPrice {
    /// Made up if absent. Not used for a Polar product's first price, which goes by the product's id.
    pub id: Option<String>,
    /// In minor units: cents, or whole yen.
    pub amount: i64,
    /// Default `usd`.
    pub currency: Option<String>,
    /// The amounts in other currencies. Polar shows each as a later price of the same product.
    pub currency_options: BTreeMap<String, i64>,
    /// A Polar price whose checkouts take `seats`.
    pub per_seat: bool,
    /// Absent for a one-time price.
    pub interval: Option<Interval>,
    /// Default 1.
    pub interval_count: Option<u32>,
    pub metered: bool,
    /// Polar's prices have no metadata, so there these keys go on the product.
    pub metadata: Metadata,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[expect(clippy::struct_excessive_bools, reason = "they are independent options, and JSON flags")]
pub struct Purchase {
    pub price: String,
    /// Default 1. Polar shows more than one as `seats`.
    pub quantity: Option<i64>,
    /// By default the price's own.
    pub currency: Option<String>,
    /// More prices with their quantities: recurring ones become items, one-time ones are billed once. Stripe only.
    /// Intervals may differ only in flexible mode and with `dashboard`, because Checkout cannot mix them.
    pub extra_items: Vec<(String, i64)>,
    /// Absent for a new customer. Polar first looks for one with the same external id or e-mail address.
    pub customer: Option<String>,
    pub email: Option<String>,
    /// Absent to write the account nowhere.
    pub account: Option<String>,
    pub account_in: AccountPlace,
    /// What the link's URL adds besides: Stripe's `client_reference_id`, or Polar's `reference_id`.
    pub reference: Option<String>,
    pub trial_days: Option<i64>,
    /// A coupon for the first payment.
    pub percent_off: i64,
    /// `Decline` leaves a checkout open, and a dashboard subscription `incomplete` for 23 hours.
    pub payment: Attempt,
    /// Gives a one-time Stripe purchase an invoice too.
    pub invoice_creation: bool,
    /// A one-time Stripe purchase for which Stripe shows no customer.
    pub guest: bool,
    /// A one-time Stripe purchase saves its card, as a subscription always does.
    pub save_card: bool,
    pub billing_mode: BillingMode,
    /// Makes the subscription with no checkout. Otherwise the buyer follows a Payment Link or a Polar checkout link.
    pub dashboard: bool,
    /// A Stripe dashboard subscription whose invoices are sent, due in 30 days, and never charged.
    pub send_invoice: bool,
    /// The first billing date of a Stripe subscription. The time until then is not prorated, so there is no invoice.
    pub billing_cycle_anchor: Option<Time>,
}

/// Where a purchase names the account. As JSON: `{"metadata": "user_id"}` or `"reference"`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum AccountPlace {
    /// This key, on the checkout and on its subscription or order. The default, with `account_id`.
    Metadata(String),
    /// This key on the checkout alone. Polar copies it onward, and Stripe does not.
    CheckoutMetadata(String),
    /// Stripe's `client_reference_id`, or the Polar customer's `external_id`.
    #[serde(alias = "client_reference_id", alias = "external_id")]
    Reference,
}

impl Default for AccountPlace {
    fn default() -> Self {
        Self::Metadata("account_id".into())
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Attempt {
    #[default]
    Pay,
    Decline,
    /// A bank debit, which [`Action::SettleDebit`] ends. A Polar checkout stays `confirmed` until then.
    Delay,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct PlanChange {
    pub subscription: String,
    /// The first item's new price, or absent to keep it.
    pub price: Option<String>,
    pub quantity: Option<i64>,
    pub proration: Proration,
    /// Stripe's `pending_if_incomplete`: the change waits up to 23 hours for its invoice to be paid. Without it, a
    /// failed payment leaves the new plan `past_due`. Polar always drops a change whose payment fails.
    pub pending_if_unpaid: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Proration {
    /// The difference is billed now.
    #[default]
    #[serde(alias = "invoice")]
    AlwaysInvoice,
    /// The plan changes now and the difference joins the next invoice.
    #[serde(alias = "prorate")]
    CreateProrations,
    /// The plan changes now and the difference is never billed. Stripe only.
    None,
    #[serde(alias = "next_period")]
    AtPeriodEnd,
    /// A new period starts now at the full price. Stripe credits the unused time.
    /// Polar, and Stripe in classic mode, also start a new period whenever the interval changes.
    Reset,
    /// As `Reset`, with no credit: Stripe's `billing_cycle_anchor=now` with `proration_behavior=none`.
    /// On Polar the two are the same.
    ResetWithoutCredit,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum When {
    #[default]
    Now,
    /// By `cancel_at_period_end`.
    PeriodEnd,
    /// By Stripe's `cancel_at` alone, as its portal does in flexible mode. On Polar, the same as `PeriodEnd`.
    PeriodEndByDate,
    /// Now, as when the last retry of a payment has failed.
    PaymentFailed,
}

/// The ids that an action made or acted on. Those that do not apply are empty.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Made {
    pub product: String,
    /// What to buy: the Stripe price, or the Polar product.
    pub price: String,
    pub benefit: String,
    pub customer: String,
    pub payment_method: String,
    pub checkout: String,
    pub subscription: String,
    /// The [`crate::Invoice`], paid or not. A delayed Polar payment has no order yet, and goes by its checkout's id.
    pub payment: String,
    pub refund: String,
    pub dispute: String,
}

/// An action that the provider would not allow. Nothing has changed.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Refused(pub String);

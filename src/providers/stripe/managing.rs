//! Canceling and resuming at Stripe, and the permissions of a restricted key.

use async_trait::async_trait;
use futures_util::future::join_all;

use super::client::Params;
use super::wire::{Invoice, InvoicePayment, List, PaymentIntent};
use super::{Stripe, wire};
use crate::providers::managing::refused;
use crate::providers::network::segment;
use crate::providers::{InvoiceState, Manager, Permission, ProviderResult, Seller, UnpaidInvoice};

static PERMISSIONS: [Permission; 16] = [
    Permission::new("checkout_session_write", "POST", "/v1/checkout/sessions"),
    Permission::new("customer_write", "POST", "/v1/customers/cus_tallyhook_check"),
    Permission::new("customer_portal_write", "POST", "/v1/billing_portal/sessions").only_for("open the portal"),
    Permission::new("product_read", "GET", "/v1/products"),
    Permission::new("plan_read", "GET", "/v1/prices"),
    Permission::new("subscription_read", "GET", "/v1/subscriptions"),
    Permission::new("subscription_write", "POST", "/v1/subscriptions/sub_tallyhook_check")
        .only_for("cancel or resume a subscription"),
    Permission::new("invoice_read", "GET", "/v1/invoices"),
    Permission::new("invoice_write", "POST", "/v1/invoices/in_tallyhook_check")
        .only_for("charge a recharge or overage"),
    Permission::new("payment_method_read", "GET", "/v1/payment_methods/pm_tallyhook_check")
        .only_for("find a saved card for a recharge or overage"),
    Permission::new("payment_intent_read", "GET", "/v1/payment_intents/pi_tallyhook_check"),
    Permission::new("charge_read", "GET", "/v1/refunds"),
    Permission::new("dispute_read", "GET", "/v1/disputes"),
    Permission::new("credit_note_read", "GET", "/v1/credit_notes").only_for("count a credit note as a refund"),
    Permission::new("event_read", "GET", "/v1/events"),
    Permission::new("webhook_read", "GET", "/v1/webhook_endpoints").only_for("notice a disabled endpoint"),
];

#[async_trait]
impl Manager for Stripe {
    async fn cancel_at_period_end(&self, id: &str) -> ProviderResult<()> {
        let subscription = self.fetch_subscription(id).await?;
        match subscription.status.as_str() {
            "canceled" | "incomplete_expired" => Ok(()),
            "incomplete" | "paused" => self.cancel(id).await,
            _ if subscription.ends_with_its_period() => Ok(()),
            _ => {
                // Stripe refuses to change the cancellation of a subscription that a schedule manages.
                self.release_schedule(&subscription, "true").await?;
                self.update_subscription(id, &[("cancel_at_period_end", "true")]).await
            }
        }
    }

    async fn resume(&self, id: &str) -> ProviderResult<()> {
        let subscription = self.fetch_subscription(id).await?;
        let is_ending = subscription.cancel_at.is_some() || subscription.cancel_at_period_end == Some(true);
        // A schedule that changes no price is the merchant's, such as one that ends a coupon, and it stays.
        if subscription.ended_at.is_some() || !(is_ending || subscription.next_phase().is_some()) {
            return Ok(());
        }
        self.release_schedule(&subscription, "false").await?;
        if subscription.cancel_at_period_end == Some(true) {
            self.update_subscription(id, &[("cancel_at_period_end", "false")]).await
        } else if is_ending {
            // In flexible billing mode the portal cancels by this date alone.
            self.update_subscription(id, &[("cancel_at", "")]).await
        } else {
            Ok(())
        }
    }

    async fn unpaid_invoice(&self, id: &str) -> ProviderResult<Option<UnpaidInvoice>> {
        let mut latest: List<Invoice> = self.get("/v1/invoices", &[("subscription", id), ("limit", "1")]).await?;
        let Some(invoice) = latest.data.pop().filter(|invoice| !invoice.is_paid()) else { return Ok(None) };
        Ok(Some(UnpaidInvoice {
            created_at: invoice.created,
            is_first: invoice.is_first(),
            is_for_a_change: invoice.is_for_a_change(),
            state: self.invoice_state(&invoice).await?,
            url: invoice.hosted_invoice_url,
        }))
    }

    async fn missing_permissions(&self) -> ProviderResult<Vec<&'static Permission>> {
        let calls = PERMISSIONS.iter().map(|Permission { method, path, .. }| {
            let is_list = *method == "GET" && !path.ends_with("_check");
            let params: &Params<'_> = if is_list { &[("limit", "1")] } else { &[] };
            self.call(method, path, params, None)
        });
        refused(&PERMISSIONS, join_all(calls).await)
    }
}

impl Stripe {
    /// An open invoice looks the same after a decline as during a bank debit. Only its payment intent tells.
    async fn invoice_state(&self, invoice: &Invoice) -> ProviderResult<InvoiceState> {
        if invoice.status.as_deref() == Some("void") {
            return Ok(InvoiceState::Void);
        }
        let intents = self.intents_of(&invoice.id).await?;
        Ok(if intents.iter().any(|intent| matches!(intent.status.as_str(), "processing" | "succeeded")) {
            InvoiceState::Processing
        } else if intents.iter().any(|intent| intent.status == "requires_payment_method") {
            InvoiceState::Declined
        } else {
            InvoiceState::Waiting
        })
    }

    pub(super) async fn intents_of(&self, invoice: &str) -> ProviderResult<Vec<PaymentIntent>> {
        let query = [("invoice", invoice), ("expand[]", "data.payment.payment_intent")];
        let payments: List<InvoicePayment> = self.page("/v1/invoice_payments", &query, None).await?;
        Ok(payments.data.iter().filter_map(|paid| paid.payment.payment_intent.as_ref()?.object().cloned()).collect())
    }

    async fn release_schedule(&self, subscription: &wire::Subscription, keep_end: &str) -> ProviderResult<()> {
        let Some(schedule) = &subscription.schedule else { return Ok(()) };
        let path = format!("/v1/subscription_schedules/{}/release", segment(schedule.id()));
        self.call("POST", &path, &[("preserve_cancel_date", keep_end)], None).await.map(drop)
    }

    async fn update_subscription(&self, id: &str, params: &Params<'_>) -> ProviderResult<()> {
        self.call("POST", &format!("/v1/subscriptions/{}", segment(id)), params, None).await.map(drop)
    }
}

impl wire::Subscription {
    /// Whether it is set to end before any of its items renews.
    fn ends_with_its_period(&self) -> bool {
        let renewal = self.items.data.iter().filter_map(|item| item.current_period_end).min();
        self.cancel_at_period_end == Some(true) || self.cancel_at.is_some_and(|end| Some(end) <= renewal)
    }
}

//! Checkouts, subscriptions, orders, refunds and disputes as Polar shows them.

use serde_json::{Value, json};

use super::{ORGANIZATION, objects::maybe};
use crate::{
    Checkout, CheckoutStatus, DAY, Dispute, DisputeStatus, Invoice, InvoiceStatus, Line, Refund, Sandbox, Subscription,
    billing::share,
    format_time,
    json::{merged, with_nulls},
};

fn seats(quantity: i64) -> Option<i64> {
    (quantity > 1).then_some(quantity)
}

/// The tax that goes with part of an order's refundable amount.
fn tax_on(order: &Invoice, amount: i64) -> i64 {
    share(order.tax.min(order.due()), amount, order.refundable())
}

impl Checkout {
    pub(super) fn polar_status(&self) -> &'static str {
        match self.status {
            CheckoutStatus::Open | CheckoutStatus::Expired if self.needed_authentication => "confirmed",
            CheckoutStatus::Open => "open",
            CheckoutStatus::Processing => "confirmed",
            CheckoutStatus::Complete => "succeeded",
            CheckoutStatus::Failed => "failed",
            CheckoutStatus::Expired => "expired",
        }
    }
}

impl Dispute {
    pub(super) fn polar_status(&self) -> &'static str {
        match self.status {
            DisputeStatus::Open => "needs_response",
            DisputeStatus::Inquiry | DisputeStatus::InquiryClosed => "early_warning",
            DisputeStatus::Lost => "lost",
            DisputeStatus::Won => "won",
            DisputeStatus::Prevented => "prevented",
        }
    }
}

impl Sandbox {
    /// Its `subscription_id` stays null: that field names a subscription being upgraded, not the one made.
    pub(super) fn polar_checkout(&self, checkout: &Checkout) -> Value {
        let Checkout { id, cart, .. } = checkout;
        let price = &self.truth.prices[&cart.items[0].price];
        let (product, shown_price) =
            (self.checkout_product(&self.truth.products[&price.product]), self.polar_price(price, cart.currency()));
        let amount = self.cost(&cart.items[0]);
        let (discount, tax) = self.discount_and_tax(amount, cart.percent_off);
        let url = self.checkout_url(checkout);
        let email = checkout.customer.as_ref().map(|id| &self.truth.customers[id].email).or(checkout.email.as_ref());
        // Polar writes the intent's status when Pay is clicked, and never again.
        let processor =
            if checkout.needed_authentication { json!({"intent_status": "requires_action"}) } else { json!({}) };
        let trial_interval = cart.trial_days.map(|_| "day");
        let fields = json!({
            "payment_processor": "stripe", "status": checkout.polar_status(), "client_secret": format!("polar_c_{id}"),
            "url": url, "expires_at": format_time(checkout.expires_at),
            "success_url": checkout.success_url.as_ref().unwrap_or(&url).replace("{CHECKOUT_ID}", id),
            "return_url": checkout.cancel_url, "amount": amount, "seats": seats(cart.items[0].quantity).or(price.per_seat.then_some(1)),
            "discount_amount": discount, "net_amount": amount - discount, "tax_amount": tax,
            "total_amount": amount - discount + tax, "currency": cart.currency(), "allow_trial": true,
            "active_trial_interval": trial_interval, "active_trial_interval_count": cart.trial_days,
            "trial_end": maybe(cart.trial_days.map(|days| checkout.created + days * DAY)),
            "trial_interval": trial_interval, "trial_interval_count": cart.trial_days, "organization_id": ORGANIZATION,
            "product_id": price.product, "product_price_id": price.polar_id_in(cart.currency()),
            "allow_discount_codes": checkout.allow_promotion_codes, "require_billing_address": false,
            "is_discount_applicable": amount > 0, "is_free_product_price": amount == 0,
            "is_payment_required": amount > discount && cart.trial_days.is_none(),
            "is_payment_setup_required": amount > 0 && price.recurring.is_some(),
            "is_payment_form_required": amount > 0,
            "customer_id": checkout.customer, "is_business_customer": false, "customer_email": email,
            "payment_processor_metadata": processor, "customer_ip_address": checkout.ip_address,
            "billing_address_fields": {
                "country": "required", "state": "disabled", "city": "disabled", "postal_code": "disabled",
                "line1": "disabled", "line2": "disabled",
            },
            "metadata": checkout.metadata, "external_customer_id": checkout.reference, "products": [product],
            "product": product, "product_price": shown_price, "prices": {&price.product: [shown_price]},
            "attached_custom_fields": [], "customer_metadata": checkout.customer_metadata,
        });
        let fields = with_nulls(
            fields,
            "embed_origin units min_units max_units tax_behavior discount_id customer_name \
             customer_billing_name customer_billing_address customer_tax_id payment_method_type discount \
             subscription_id",
        );
        self.stamped(id, checkout.created, fields)
    }

    /// Actions can give any product a quantity. A subscription that has ever had one counts as sold by the seat.
    pub(crate) fn is_by_the_seat(&self, subscription: &Subscription) -> bool {
        let mut billed = self.truth.invoices.each(&subscription.invoices).flat_map(|order| &order.lines);
        let item = &subscription.items[0];
        self.truth.prices[&item.price].per_seat || item.quantity > 1 || billed.any(|line| line.quantity > 1)
    }

    /// An order that is not a checkout's tells its seats only here.
    fn label(&self, order: &Invoice, line: &Line, seats: Option<i64>) -> String {
        let name = &self.truth.products[&line.price].name;
        let Some((start, end)) = line.period.filter(|_| order.checkout.is_none()) else { return name.clone() };
        let count = seats.map(|seats| format!(" ({seats} seat{})", if seats == 1 { "" } else { "s" }));
        let (prefix, count) = (if line.credit { "Remaining time on " } else { "" }, count.unwrap_or_default());
        format!("{prefix}{name}{count} — From {} to {}", format_time(start), format_time(end))
    }

    /// A subscription as an order embeds it.
    pub(super) fn order_subscription(&self, subscription: &Subscription) -> Value {
        let item = &subscription.items[0];
        let (interval, count) = self.interval(item);
        let fields = json!({
            "amount": self.cost(item), "currency": item.currency, "recurring_interval": interval,
            "recurring_interval_count": count,
            "status": subscription.shown_status(), "current_period_start": format_time(subscription.period_start),
            "current_period_end": format_time(subscription.period_end),
            "trial_start": maybe(subscription.trial_start),
            "trial_end": maybe(subscription.trial_end), "cancel_at_period_end": subscription.cancel_at_period_end,
            "canceled_at": maybe(subscription.canceled_at), "started_at": format_time(subscription.created),
            "ends_at": maybe(subscription.ended_at.or(subscription.cancel_at)),
            "ended_at": maybe(subscription.ended_at),
            "past_due_at": maybe(subscription.past_due_at), "pause_at_period_end": subscription.pause_at_period_end,
            "paused_at": maybe(subscription.paused_at), "customer_id": subscription.customer, "product_id": item.price,
            "checkout_id": subscription.checkout, "metadata": subscription.metadata,
            "seats": self.is_by_the_seat(subscription).then_some(item.quantity),
        });
        let fields = with_nulls(
            fields,
            "current_meter_period_start current_meter_period_end resumes_at discount_id units \
             customer_cancellation_reason customer_cancellation_comment",
        );
        self.stamped(&subscription.id, subscription.created, fields)
    }

    pub(crate) fn polar_subscription(&self, subscription: &Subscription) -> Value {
        let product = &subscription.items[0].price;
        let scheduled = subscription.scheduled_change().map(|change| {
            json!({
                "id": subscription.items[0].id, "created_at": format_time(change.created), "modified_at": null,
                "applies_at": format_time(subscription.period_end), "product_id": change.item.price,
                "seats": (change.item.quantity != subscription.items[0].quantity).then_some(change.item.quantity),
                "units": null,
            })
        });
        let more = json!({"discount": null, "meters": [], "pending_update": scheduled});
        let mut object = merged(self.order_subscription(subscription), more);
        object["customer"] = self.polar_customer(&self.truth.customers[&subscription.customer]);
        object["product"] = self.polar_product(&self.truth.products[product]);
        object["prices"] = json!([self.polar_price(&self.truth.prices[product], &subscription.items[0].currency)]);
        object
    }

    pub(super) fn order_status(&self, order: &Invoice) -> &'static str {
        match (order.status, self.refunded(order)) {
            (InvoiceStatus::Paid, 0) => "paid",
            (InvoiceStatus::Paid, refunded) if refunded == order.refundable() => "refunded",
            (InvoiceStatus::Paid, _) => "partially_refunded",
            (InvoiceStatus::Void, _) => "void",
            _ => "pending",
        }
    }

    /// The embedded subscription is as it is now, not as it was when the order was made.
    pub(super) fn polar_order(&self, order: &Invoice) -> Value {
        let main_line = order.lines.last().expect("an order has a line");
        let product = &self.truth.products[&main_line.price];
        let (refunded, left) = (self.refunded(order), self.left_to_refund(order));
        let by_the_seat = self.truth.prices[&main_line.price].per_seat
            || order.subscription.as_ref().is_some_and(|id| self.is_by_the_seat(&self.truth.subscriptions[id]));
        let seats = seats(main_line.quantity).or(by_the_seat.then_some(1));
        let fields = json!({
            "status": self.order_status(order), "paid": order.status == InvoiceStatus::Paid,
            "subtotal_amount": order.subtotal(), "discount_amount": order.discount, "net_amount": order.net(),
            "tax_amount": order.tax, "total_amount": order.total(), "applied_balance_amount": -order.credit_used.max(0),
            "due_amount": order.due(), "refunded_amount": refunded, "refunded_tax_amount": tax_on(order, refunded),
            "refundable_amount": left, "refundable_tax_amount": tax_on(order, left), "currency": order.currency(),
            "billing_reason": order.reason, "is_invoice_generated": false,
            "seats": seats.filter(|_| order.checkout.is_some()),
            "customer_id": order.customer, "product_id": product.id, "subscription_id": order.subscription,
            "checkout_id": order.checkout, "next_payment_attempt_at": maybe(order.next_attempt),
            "metadata": order.metadata, "platform_fee_amount": 0, "description": product.name,
        });
        let mut fields = with_nulls(
            fields,
            "billing_name billing_address invoice_number receipt_number units discount_id platform_fee_currency \
             discount",
        );
        let items = order.lines.iter().map(|line| {
            let period = line.period.filter(|_| self.settings.polar_item_periods);
            let fields = json!({
                "label": self.label(order, line, seats), "amount": line.amount, "tax_amount": 0,
                "proration": line.proration,
                "product_price_id": self.truth.prices[&line.price].polar_id_in(&line.currency),
                "start_timestamp": maybe(period.map(|period| period.0)),
                "end_timestamp": maybe(period.map(|period| period.1)),
            });
            self.stamped(&line.id, order.created, fields)
        });
        fields["items"] = items.collect();
        fields["customer"] = self.polar_customer(&self.truth.customers[&order.customer]);
        fields["product"] = self.order_product(product);
        fields["subscription"] =
            order.subscription.as_ref().map(|id| self.order_subscription(&self.truth.subscriptions[id])).into();
        self.stamped(&order.id, order.created, fields)
    }

    pub(super) fn polar_refund(&self, refund: &Refund) -> Value {
        let order = &self.truth.invoices[&refund.invoice];
        let fields = json!({
            "metadata": refund.metadata, "status": refund.status,
            "reason": refund.reason.as_deref().unwrap_or("customer_request"),
            "amount": refund.amount, "tax_amount": tax_on(order, refund.amount), "currency": order.currency(),
            "organization_id": ORGANIZATION, "order_id": order.id, "subscription_id": order.subscription,
            "customer_id": order.customer, "revoke_benefits": false,
            "dispute": refund.dispute.as_ref().map(|id| self.refund_dispute(&self.truth.disputes[id])),
        });
        self.stamped(&refund.id, refund.created, fields)
    }

    /// A dispute as a refund embeds it.
    fn refund_dispute(&self, dispute: &Dispute) -> Value {
        let resolved = matches!(dispute.status, DisputeStatus::Won | DisputeStatus::Lost);
        let fields = json!({
            "status": dispute.polar_status(), "resolved": resolved,
            "closed": resolved || dispute.status == DisputeStatus::Prevented, "amount": dispute.amount,
            "tax_amount": tax_on(&self.truth.invoices[&dispute.invoice], dispute.amount), "currency": self.truth.invoices[&dispute.invoice].currency(),
            "reason": null,
            "evidence_due_by": null, "past_due": false, "order_id": dispute.invoice, "payment_id": dispute.invoice,
        });
        self.stamped(&dispute.id, dispute.created, fields)
    }

    pub(super) fn polar_dispute(&self, dispute: &Dispute) -> Value {
        let customer = self.polar_customer(&self.truth.customers[&self.truth.invoices[&dispute.invoice].customer]);
        merged(self.refund_dispute(dispute), json!({"customer": customer, "case_id": null}))
    }
}

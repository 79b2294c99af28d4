//! Checkouts, from opening to fulfilment, and purchases made outside the app.

use super::{check_metadata, require, require_stripe};
use crate::{
    AccountPlace, Attempt, BillingMode, BillingReason, Cart, Checkout, CheckoutStatus, Customer, DAY, Invoice,
    InvoiceStatus, Made, Metadata, Provider, Purchase, Refused, Sandbox, SubscriptionStatus, Time, announce::Change,
    sandbox::Timer,
};

impl Checkout {
    fn buyer(&self) -> Customer {
        Customer {
            provider: self.provider,
            email: self.email.clone().unwrap_or_default(),
            external_id: self.reference.clone(),
            metadata: self.customer_metadata.clone(),
            guest: self.cart.guest,
            ..Customer::default()
        }
    }
}

impl Sandbox {
    pub(crate) fn buy(&mut self, purchase: Purchase) -> Result<Made, Refused> {
        let Purchase { payment, percent_off, dashboard, send_invoice, .. } = purchase;
        let checkout = self.checkout_for(purchase)?;
        self.check_buyer(&checkout, percent_off)?;
        if !dashboard && !send_invoice {
            let id = self.open_checkout(checkout);
            return self.complete_checkout(&id, payment, percent_off);
        }
        require(self.is_subscription(&checkout.cart), "Only a subscription can be made in the dashboard.")?;
        if send_invoice || payment != Attempt::Pay {
            require_stripe(checkout.provider)?;
        }
        let customer = checkout.customer.clone().unwrap_or_else(|| self.customer_for(checkout.buyer()));
        let attempt = (!send_invoice).then_some(payment);
        let subscription = self.subscribe(&customer, &checkout.cart, None, attempt);
        Ok(self.made_subscription(&subscription))
    }

    fn checkout_for(&self, purchase: Purchase) -> Result<Checkout, Refused> {
        let provider = self.truth.prices.find(&purchase.price)?.provider;
        if purchase.guest || purchase.save_card || !purchase.extra_items.is_empty() {
            require_stripe(provider)?;
        }
        let wanted = [(purchase.price, purchase.quantity.unwrap_or(1))].into_iter().chain(purchase.extra_items);
        let items = wanted.map(|(price, quantity)| self.item_on_sale(provider, &price, quantity));
        let (mut metadata, mut onward, mut reference) = (Metadata::new(), Metadata::new(), None);
        match (purchase.account, purchase.account_in) {
            (None, _) => {}
            (Some(account), AccountPlace::Reference) => reference = Some(account),
            (Some(account), AccountPlace::CheckoutMetadata(key)) => metadata.extend([(key, account.into())]),
            (Some(account), AccountPlace::Metadata(key)) => {
                metadata.insert(key, account.into());
                onward.clone_from(&metadata);
            }
        }
        match (provider, purchase.reference) {
            (Provider::Stripe, given) => reference = reference.or(given),
            (Provider::Polar, given) => metadata.extend(given.map(|id| ("reference_id".into(), id.into()))),
        }
        check_metadata(&metadata)?;
        let cart = Cart {
            items: self.in_one_currency(items.collect::<Result<_, _>>()?, purchase.currency.as_deref())?,
            metadata: if provider == Provider::Polar { metadata.clone() } else { onward },
            trial_days: purchase.trial_days,
            billing_cycle_anchor: purchase.billing_cycle_anchor,
            percent_off: purchase.percent_off,
            billing_mode: purchase.billing_mode,
            invoice_creation: purchase.invoice_creation,
            guest: purchase.guest,
            saves_card: purchase.save_card,
            without_card: None,
        };
        if purchase.dashboard || purchase.send_invoice {
            self.check_items(&cart, cart.billing_mode)?;
        } else {
            self.check_cart(&cart)?;
        }
        if let Some(anchor) = cart.billing_cycle_anchor {
            self.check_anchor(&cart, anchor)?;
            require_stripe(provider)?;
        }
        let needs_customer = self.is_subscription(&cart) || cart.invoice_creation || purchase.customer.is_some();
        require(!(cart.guest && needs_customer), "A guest has no customer, subscription or invoice.")?;
        Ok(Checkout {
            provider,
            expires_at: self.now + DAY,
            cart,
            customer: purchase.customer,
            email: purchase.email,
            reference,
            metadata,
            from_link: true,
            ..Checkout::default()
        })
    }

    fn check_anchor(&self, cart: &Cart, anchor: Time) -> Result<(), Refused> {
        let is_plain = cart.trial_days.is_none() && cart.items.iter().all(|item| self.is_recurring(item));
        require(is_plain, "A billing date with no proration goes with neither a trial nor a one-time price.")?;
        let (_, natural) = self.shared_period(&cart.items, self.now, self.now);
        require((self.now + 1..=natural).contains(&anchor), "The billing date must lie within the first period.")
    }

    pub(crate) fn is_subscription(&self, cart: &Cart) -> bool {
        cart.items.iter().any(|item| self.is_recurring(item))
    }

    /// A checkout cannot mix intervals, whatever the billing mode.
    pub(crate) fn check_cart(&self, cart: &Cart) -> Result<(), Refused> {
        self.check_items(cart, BillingMode::Classic)
    }

    fn check_items(&self, cart: &Cart, mode: BillingMode) -> Result<(), Refused> {
        require(cart.items.len() <= 100, "There can be up to 100 line items.")?;
        let recurring: Vec<_> = cart.items.iter().filter(|item| self.is_recurring(item)).cloned().collect();
        self.check_intervals(&recurring, mode)?;
        let most_of_a_kind = recurring.len().max(cart.items.len() - recurring.len());
        require(
            recurring.is_empty() || most_of_a_kind <= 20,
            "There can be up to 20 recurring and 20 one-time items.",
        )?;
        require(cart.trial_days.is_none() || !recurring.is_empty(), "Only a subscription can have a trial.")?;
        require((1..=730).contains(&cart.trial_days.unwrap_or(1)), "A trial lasts from 1 to 730 days.")
    }

    fn check_buyer(&self, checkout: &Checkout, percent_off: i64) -> Result<(), Refused> {
        require((0..=100).contains(&percent_off), "A coupon takes off 0 to 100 percent.")?;
        let buyer = checkout.buyer();
        let Some(customer) = checkout.customer.as_ref().or_else(|| self.known_buyer(&buyer)) else { return Ok(()) };
        let customer = self.live_customer(checkout.provider, customer)?;
        let only_one = checkout.provider == Provider::Polar && !self.settings.polar_multiple_subscriptions;
        let is_subscribed = self.truth.subscriptions.each(&customer.subscriptions).any(|subscription| {
            use SubscriptionStatus::{Active, PastDue, Trialing};
            matches!(subscription.status, Active | Trialing | PastDue)
        });
        let is_second = is_subscribed && self.is_subscription(&checkout.cart);
        require(!(only_one && is_second), "You already have an active subscription.")
    }

    pub(crate) fn open_checkout(&mut self, mut checkout: Checkout) -> String {
        let id = self.new_id(checkout.provider, "cs_test");
        for item in &mut checkout.cart.items {
            item.id = self.new_id(checkout.provider, "li");
        }
        if let Some(customer) = &checkout.customer {
            self.truth.customers[customer].checkouts.push(id.clone());
        }
        self.schedule(checkout.expires_at, Timer::CheckoutExpiry, &id);
        self.truth.checkouts.insert(&id, Checkout { id: id.clone(), created: self.now, ..checkout });
        self.announce(Change::CheckoutOpened, &id);
        id
    }

    pub(crate) fn complete_checkout(&mut self, id: &str, attempt: Attempt, percent_off: i64) -> Result<Made, Refused> {
        let checkout = self.truth.checkouts.find(id)?.clone();
        require(checkout.status == CheckoutStatus::Open, "This checkout is no longer open.")?;
        self.check_buyer(&checkout, percent_off)?;
        if attempt == Attempt::Decline {
            self.truth.checkouts[id].needed_authentication = false;
            self.announce(Change::CheckoutUpdated, id);
            return Ok(self.made_checkout(id));
        }
        self.truth.checkouts[id].cart.percent_off = percent_off;
        self.set_checkout(id, CheckoutStatus::Processing, Change::CheckoutUpdated);
        if checkout.customer.is_none() {
            let customer = self.customer_for(checkout.buyer());
            self.truth.customers[&customer].checkouts.push(id.to_owned());
            self.truth.checkouts[id].customer = Some(customer);
        }
        if checkout.provider == Provider::Stripe || attempt == Attempt::Pay {
            self.fulfil(id, attempt);
        }
        Ok(self.made_checkout(id))
    }

    pub(crate) fn abandon_authentication(&mut self, id: &str) -> Result<Made, Refused> {
        let Checkout { status, provider, .. } = *self.truth.checkouts.find(id)?;
        require(status == CheckoutStatus::Open, "This checkout is no longer open.")?;
        self.truth.checkouts[id].needed_authentication = provider == Provider::Polar;
        self.announce(Change::CheckoutUpdated, id);
        Ok(self.made_checkout(id))
    }

    fn fulfil(&mut self, id: &str, attempt: Attempt) {
        let Checkout { cart, customer, .. } = self.truth.checkouts[id].clone();
        let customer = customer.unwrap_or_default();
        let invoice = if self.is_subscription(&cart) {
            let subscription = self.subscribe(&customer, &cart, Some(id), Some(attempt));
            self.truth.checkouts[id].subscription = Some(subscription.clone());
            self.truth.subscriptions[&subscription].invoices.first().cloned()
        } else {
            if cart.saves_card && !cart.guest {
                self.keep_card(&customer, id, attempt);
            }
            let invoice = Invoice {
                hidden: self.truth.checkouts[id].provider == Provider::Stripe,
                customer,
                checkout: Some(id.to_owned()),
                reason: BillingReason::Purchase,
                lines: cart.items.iter().map(|item| self.line(item, None)).collect(),
                metadata: cart.metadata,
                collected_since: self.now,
                ..Invoice::default()
            };
            let invoice = self.draft(invoice, cart.percent_off);
            self.charge_first(&invoice, Some(attempt));
            Some(invoice)
        };
        let is_paid = invoice.as_ref().is_none_or(|id| self.truth.invoices[id].status == InvoiceStatus::Paid);
        self.truth.checkouts[id].invoice = invoice;
        let status = if is_paid { CheckoutStatus::Complete } else { CheckoutStatus::Processing };
        self.set_checkout(id, status, Change::CheckoutCompleted);
    }

    pub(crate) fn settle_debit(&mut self, payment: &str, succeeds: bool) -> Result<Made, Refused> {
        let (checkout, invoice) = if let Some(checkout) = self.truth.checkouts.get(payment) {
            require(checkout.status == CheckoutStatus::Processing, "No payment is processing.")?;
            (Some(checkout.id.clone()), checkout.invoice.clone())
        } else {
            let invoice = self.truth.invoices.find(payment)?;
            require(invoice.attempt == Some(Attempt::Delay), "No payment is processing.")?;
            (invoice.checkout.clone(), Some(invoice.id.clone()))
        };
        if let Some(invoice) = &invoice {
            self.end_debit(invoice, succeeds);
        }
        let Some(checkout) = checkout else { return Ok(self.made_payment(payment)) };
        match (succeeds, invoice) {
            (false, _) => self.set_checkout(&checkout, CheckoutStatus::Failed, Change::DebitFailed),
            (true, Some(_)) => self.set_checkout(&checkout, CheckoutStatus::Complete, Change::DebitSucceeded),
            (true, None) => {
                self.check_buyer(&self.truth.checkouts[&checkout], 0)?;
                self.fulfil(&checkout, Attempt::Pay);
            }
        }
        Ok(self.made_checkout(&checkout))
    }

    pub(crate) fn expire_checkout(&mut self, id: &str) -> Result<Made, Refused> {
        let is_open = self.truth.checkouts.find(id)?.status == CheckoutStatus::Open;
        require(is_open, "Only Checkout Sessions with a status in [\"open\"] can be expired.")?;
        self.expire_if_open(id);
        Ok(self.made_checkout(id))
    }

    pub(crate) fn expire_if_open(&mut self, id: &str) {
        let checkout = &mut self.truth.checkouts[id];
        match checkout.status {
            // Polar's page refuses every checkout after `expires_at`, but only an `open` one is marked and announced.
            CheckoutStatus::Open if checkout.needed_authentication => checkout.status = CheckoutStatus::Expired,
            CheckoutStatus::Open => self.set_checkout(id, CheckoutStatus::Expired, Change::CheckoutExpired),
            _ => {}
        }
    }

    fn set_checkout(&mut self, id: &str, status: CheckoutStatus, change: Change) {
        self.truth.checkouts[id].status = status;
        self.announce(change, id);
    }

    /// What the buyer pays now: the subtotal, the discount and the tax.
    pub(crate) fn checkout_amounts(&self, checkout: &Checkout) -> (i64, i64, i64) {
        if let Some(invoice) = &checkout.invoice {
            let invoice = &self.truth.invoices[invoice];
            return (invoice.subtotal(), invoice.discount, invoice.tax);
        }
        let cart = &checkout.cart;
        let starts_now = cart.trial_days.is_none() && cart.billing_cycle_anchor.is_none();
        let billed = cart.items.iter().filter(|item| starts_now || !self.is_recurring(item));
        let subtotal = billed.map(|item| self.cost(item)).sum();
        let (discount, tax) = self.discount_and_tax(subtotal, cart.percent_off);
        (subtotal, discount, tax)
    }

    pub(crate) fn checkout_url(&self, checkout: &Checkout) -> String {
        format!("{}/pay/{}", self.settings.origin, checkout.id)
    }

    fn made_checkout(&self, id: &str) -> Made {
        let Checkout { id, status, customer, subscription, invoice, .. } = self.truth.checkouts[id].clone();
        let debit = (status == CheckoutStatus::Processing).then(|| id.clone());
        Made {
            checkout: id,
            customer: customer.unwrap_or_default(),
            subscription: subscription.unwrap_or_default(),
            payment: invoice.or(debit).unwrap_or_default(),
            ..Made::default()
        }
    }
}

//! Reads a subscription and its payments. A subscription's events cannot be ordered, so its state is always fetched.

use billing::Key;
use billing::facts::{Checkout, CheckoutStatus, Facts, Payment, State, Subscription};
use billing::owner::account_in;
use billing::snapshot::Snapshot;
use billing::time::Time;

use crate::providers::network::segment;
use crate::providers::stripe::wire::{Expandable, Invoice, List, Price, Session};
use crate::providers::stripe::{NAME, Stripe, facts, key, wire};
use crate::providers::{ProviderResult, Reading, erased, our_checkout};

/// Enough to reach the payment for a year behind the invoices of a monthly add-on and some changes.
const EARLIER_INVOICES: &str = "24";

/// The object that led to the subscription.
#[derive(Clone, Copy, Default)]
pub struct Trigger<'a> {
    pub invoice: Option<&'a Invoice>,
    pub session: Option<&'a Session>,
}

impl Stripe {
    pub(in crate::providers::stripe) async fn fetch_subscription(
        &self,
        id: &str,
    ) -> ProviderResult<wire::Subscription> {
        let expand =
            [("expand[]", "items.data.price.product"), ("expand[]", "latest_invoice"), ("expand[]", "schedule")];
        let mut subscription: wire::Subscription =
            self.get(&format!("/v1/subscriptions/{}", segment(id)), &expand).await?;
        if subscription.items.has_more {
            let query = [("subscription", id), ("expand[]", "data.price.product")];
            subscription.items.data = self.all("/v1/subscription_items", &query).await?;
        }
        Ok(subscription)
    }

    pub(super) async fn subscription_facts(
        &self,
        id: &str,
        trigger: Trigger<'_>,
        known: &Snapshot,
    ) -> ProviderResult<Reading> {
        let stored = known.subscription(&key(id)).map(|record| &record.fact);
        let wire = match self.fetch_subscription(id).await {
            Ok(wire) => wire,
            Err(error) => return erased(error, stored, self.outbound.now()),
        };
        let mut prices: Vec<Price> = wire.items.data.iter().map(|item| item.price.clone()).collect();
        let mut subscription = facts::subscription(&wire, stored)?;
        if let Some(fact) = &mut subscription {
            fact.scheduled_change = self.scheduled_change(&wire, fact, stored).await?;
            if fact.state == State::PastDue && wire.sends_invoices() {
                fact.past_due_at = self.first_missed_due_date(id).await?;
            }
        }
        let latest = wire.latest_invoice.as_ref().and_then(Expandable::object);

        // One that began before we knew it may be living on a payment that is not its latest invoice.
        let plain = latest.is_none_or(|invoice| invoice.is_first() || renews_every_item(invoice, &wire));
        let mut earlier: Vec<Invoice> = vec![];
        if stored.is_none() && subscription.is_some() && !plain {
            let query = [("subscription", id), ("status", "paid"), ("limit", EARLIER_INVOICES)];
            earlier = self.get::<List<Invoice>>("/v1/invoices", &query).await?.data;
        }
        let mut payments: Vec<Payment> = vec![];
        let invoices = trigger.invoice.into_iter().chain(latest.filter(|_| subscription.is_some())).chain(&earlier);
        for invoice in invoices.filter(|invoice| invoice.is_paid()) {
            if payments.iter().all(|payment| payment.key.id() != invoice.id) {
                payments.push(self.payment(invoice, &mut prices, subscription.as_ref(), known).await?);
            }
        }
        payments.retain(|payment| subscription.is_some() || !payment.goods.is_empty());
        if subscription.is_none() && payments.is_empty() {
            return Ok(None);
        }

        // Without this, the first event of a Payment Link's purchase would go to whoever the customer is linked to.
        let mut looked_up = None;
        if trigger.session.is_none() && stored.is_none() && account_in(&wire.metadata).is_none() {
            looked_up = self.get::<List<Session>>("/v1/checkout/sessions", &[("subscription", id)]).await?.data.pop();
        }
        let session = trigger.session.or(looked_up.as_ref());
        let mut claims = session.map(Session::claims).unwrap_or_default();
        let on_invoice = trigger.invoice.and_then(Invoice::subscription_metadata).and_then(account_in);
        claims.metadata = account_in(&wire.metadata).or(claims.metadata).or(on_invoice);
        let checkout = subscription.as_ref().and_then(|fact| checkout(&wire, fact, session, &payments, known));
        for first in payments.iter_mut().filter(|payment| payment.is_first()) {
            first.checkout = first.checkout.take().or_else(|| checkout.as_ref().map(|checkout| checkout.id.clone()));
        }
        let email = session.and_then(Session::email).or(latest.and_then(|invoice| invoice.customer_email.as_ref()));
        let customer = facts::customer(wire.customer.as_ref(), email);
        let written_off_changes = self.written_off_changes(trigger.invoice, latest).await?;
        let unreadable = wire.items.data.iter().find_map(|item| item.price.terms(1).err());
        let facts = Facts { claims, customer, subscription, payments, checkout, ..Facts::default() };
        Ok(Some(Facts { written_off_changes, unreadable, ..facts }))
    }

    /// The latest invoice does not tell, because the next one is often sent before the one before it is due.
    async fn first_missed_due_date(&self, id: &str) -> ProviderResult<Option<Time>> {
        let newest_first: List<Invoice> = self.page("/v1/invoices", &[("subscription", id)], None).await?;
        let unpaid = newest_first.data.iter().take_while(|invoice| !invoice.is_paid());
        let is_owed = |invoice: &&Invoice| match invoice.status.as_deref() {
            Some("uncollectible") => !invoice.is_for_a_change(),
            status => status == Some("open"),
        };
        Ok(unpaid.filter(is_owed).filter_map(|invoice| invoice.due_date).min())
    }

    /// An event shows an invoice as it was. That matters once a later invoice is unpaid, and only then is it read again.
    async fn written_off_changes(&self, told: Option<&Invoice>, latest: Option<&Invoice>) -> ProviderResult<Vec<Key>> {
        let may_be_stale = |told: &&Invoice| {
            let overtaken = latest.is_some_and(|latest| latest.id != told.id && !latest.is_paid());
            overtaken && told.is_for_a_change() && !told.is_paid() && !told.is_written_off()
        };
        let mut fresh: Option<Invoice> = None;
        if let Some(told) = told.filter(may_be_stale) {
            fresh = Some(self.get(&format!("/v1/invoices/{}", segment(&told.id)), &[]).await?);
        }
        let invoices = told.into_iter().chain(latest).chain(&fresh);
        Ok(invoices.filter(|one| one.is_for_a_change() && one.is_written_off()).map(|one| key(&one.id)).collect())
    }

    /// A payment that is stored keeps the terms that it was stored with. `prices` gains those that had to be fetched.
    pub(super) async fn payment(
        &self,
        invoice: &Invoice,
        prices: &mut Vec<Price>,
        subscription: Option<&Subscription>,
        known: &Snapshot,
    ) -> ProviderResult<Payment> {
        if let Some(stored) = known.payment(&key(&invoice.id)) {
            return Ok(stored.fact.clone());
        }
        let mut invoice = invoice.clone();
        if invoice.lines.has_more {
            invoice.lines.data = self.all(&format!("/v1/invoices/{}/lines", segment(&invoice.id)), &[]).await?;
        }
        for id in invoice.lines.data.iter().filter(|line| !line.is_credit()).filter_map(|line| line.price_id()) {
            if prices.iter().all(|price| price.id != id) {
                prices.push(self.fetch_price(id).await?);
            }
        }
        facts::payment(&invoice, prices, subscription)
    }

    pub(in crate::providers::stripe) async fn fetch_price(&self, id: &str) -> ProviderResult<Price> {
        self.get(&format!("/v1/prices/{}", segment(id)), &[("expand[]", "product")]).await
    }
}

/// Whether the invoice is a paid renewal of the whole subscription. One with mixed intervals may renew only an add-on.
fn renews_every_item(invoice: &Invoice, subscription: &wire::Subscription) -> bool {
    let is_billed = |price: &str| invoice.lines.data.iter().any(|line| line.price_id() == Some(price));
    invoice.is_paid()
        && invoice.billing_reason.as_deref() == Some("subscription_cycle")
        && subscription.items.data.iter().all(|item| is_billed(&item.price.id))
}

/// The checkout that began the subscription, while there can be news of it.
fn checkout(
    wire: &wire::Subscription,
    fact: &Subscription,
    session: Option<&Session>,
    payments: &[Payment],
    known: &Snapshot,
) -> Option<Checkout> {
    let paid_before = known.payments.values().any(|payment| payment.fact.subscription.as_ref() == Some(&fact.key));
    let nothing_to_pay =
        fact.unbilled_until.is_some() || session.is_some_and(|session| session.payment_status == "no_payment_required");
    let status = if paid_before || nothing_to_pay || !payments.is_empty() {
        CheckoutStatus::Fulfilled
    } else if fact.state == State::Canceled || fact.unpaid.as_ref().is_some_and(|unpaid| unpaid.written_off) {
        CheckoutStatus::Failed
    } else {
        CheckoutStatus::Processing
    };
    let price = fact.main_item().map(|item| item.price.clone());
    if let Some(session) = session {
        return Some(session.checkout(status, price));
    }
    let id = our_checkout(&wire.metadata).filter(|_| !paid_before)?;
    Some(Checkout { provider: NAME, id, provider_id: None, status, price, amount: None, currency: None })
}

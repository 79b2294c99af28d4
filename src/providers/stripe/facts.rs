//! Stripe's objects as facts. No I/O: the prices that an object names are fetched before it is translated.

use billing::facts::{
    Checkout, CheckoutStatus, Claims, Collection, Customer, Goods, Interval, IntervalUnit, Item, Line, LineKind,
    Payment, RecurringPrice, Reversal, State, Subscription, Unpaid, main_item,
};
use billing::owner::account_in;
use billing::sale::Offer;
use billing::terms;
use billing::terms::warnings::ineffective_keys;
use billing::terms::{BalanceTerms, Keys, PriceKind, Terms, Unreadable};
use billing::time::{HOUR, Time};
use billing::{Key, Money};

use super::wire::{Expandable, Id, Invoice, InvoiceLine, Price, Session};
use super::{NAME, key, wire};
use crate::providers::{ProviderError, ProviderResult, our_checkout};

impl Price {
    /// `None` if its product is somebody else's. The product must have been expanded.
    pub fn terms(&self, quantity: i64) -> Result<Option<Terms>, Unreadable> {
        self.terms_or_last_known(quantity, None)
    }

    /// An item keeps what it last had in place of keys that can no longer be read, as those of a deleted product.
    fn terms_or_last_known(&self, quantity: i64, known: Option<&Subscription>) -> Result<Option<Terms>, Unreadable> {
        let Some(product) = self.product.object() else { return Ok(None) };
        let last = known.and_then(|known| known.item_at(&self.id));
        if let Some(last) = last.filter(|_| product.deleted) {
            return Ok(Some(last.terms.rescaled(last.quantity, quantity)));
        }
        let (layers, last) = ([&product.metadata, &self.metadata], last.map(|last| &last.terms));
        let mut terms = terms::read_for_subscriber(&product.id, &layers, self.kind(), quantity, last)
            .map_err(|fault| self.trace(fault))?;
        if let Some(terms) = terms.as_mut().filter(|_| self.is_metered()) {
            terms.balances = terms.balances.map(|own| BalanceTerms { low_at: own.low_at, ..BalanceTerms::default() });
        }
        Ok(terms)
    }

    fn trace(&self, fault: Unreadable) -> Unreadable {
        fault.traced_to(&self.id, &self.metadata)
    }

    fn kind(&self) -> PriceKind {
        if self.recurring.is_some() { PriceKind::RecurringWithOverage } else { PriceKind::OneTime }
    }

    /// Whether neither it nor its product has been archived. The product must have been expanded.
    pub fn is_active(&self) -> bool {
        self.active != Some(false) && self.product.object().is_some_and(|product| product.active != Some(false))
    }

    pub fn is_metered(&self) -> bool {
        self.recurring.as_ref().is_some_and(|recurring| recurring.usage_type.as_deref() == Some("metered"))
    }

    fn interval(&self) -> Option<Interval> {
        self.recurring.as_ref().map(|every| Interval { unit: every.interval.clone(), count: every.interval_count })
    }

    pub fn offer(&self) -> Result<Option<Offer>, Unreadable> {
        let Some(product) = self.product.object().filter(|_| self.is_active() && !self.is_metered()) else {
            return Ok(None);
        };
        let options = self.currency_options.iter().flatten().map(|(name, option)| (name.clone(), option.unit_amount));
        let Some(terms) = self.terms(1)? else { return Ok(None) };
        let keys = Keys::read(&product.id, &[&product.metadata, &self.metadata])?;
        Ok(Some(Offer {
            description: product.description.clone(),
            is_unlisted: keys.is_unlisted().map_err(|fault| self.trace(fault))?,
            warnings: ineffective_keys(&keys, self.kind()),
            price: self.id.clone(),
            product: product.id.clone(),
            name: product.name.clone().unwrap_or_default(),
            amount: self.unit_amount,
            currency: self.currency.clone(),
            currency_options: options.chain(self.currency.clone().map(|own| (own, self.unit_amount))).collect(),
            interval: self.interval(),
            terms,
            counted_as: Some("quantity"),
        }))
    }
}

/// `None` if no item is ours. One that we know, and that has ended, ends whatever has become of its product.
pub fn subscription(wire: &wire::Subscription, known: Option<&Subscription>) -> ProviderResult<Option<Subscription>> {
    let state = match wire.status.as_str() {
        "incomplete" => Some(State::Incomplete),
        "trialing" => Some(State::Trialing),
        "active" => Some(State::Active),
        "past_due" | "unpaid" => Some(State::PastDue),
        "paused" => Some(State::Paused),
        "canceled" | "incomplete_expired" => Some(State::Canceled),
        _ => None,
    };
    let items = match (items(wire, known), known) {
        (Ok(items), _) if !items.is_empty() => items,
        (_, Some(known)) if state == Some(State::Canceled) => known.items.clone(),
        (Err(error), _) => return Err(error.into()),
        (Ok(_), None) => return Ok(None),
        (Ok(_), Some(known)) => {
            let product = wire.items.data.first().map_or("none", |item| item.price.product.id()).into();
            return Err(ProviderError::Foreign { subscription: known.key.clone(), product });
        }
    };
    let main = main_item(&items);
    let main =
        wire.items.data.iter().find(|item| main.is_some_and(|main| main.id == item.id)).or(wire.items.data.first());
    let period_end = main.and_then(|item| item.current_period_end).or(wire.current_period_end);
    let latest = wire.latest_invoice.as_ref().and_then(Expandable::object);
    Ok(Some(Subscription {
        key: key(&wire.id),
        customer: wire.customer.as_ref().map(|customer| key(customer.id())),
        account: account_in(&wire.metadata),
        state: state.unwrap_or(State::Incomplete),
        provider_status: wire.status.clone(),
        status_unknown: state.is_none(),
        interval: main
            .and_then(|item| item.price.interval())
            .unwrap_or(Interval { unit: IntervalUnit::Month, count: 1 }),
        period_start: main.and_then(|item| item.current_period_start).or(wire.current_period_start),
        period_end,
        trial_end: wire.trial_end,
        free_until: None,
        unbilled_until: period_end.filter(|_| state == Some(State::Active) && wire.latest_invoice.is_none()),
        cancel_at: wire.cancel_at.or(period_end.filter(|_| wire.cancel_at_period_end == Some(true))),
        scheduled_change: None,
        currency: wire.currency.clone(),
        prices: items.iter().map(|item| recurring_price(wire, item)).collect(),
        ended_at: wire.ended_at,
        canceled_for_payment: wire.cancellation_details.as_ref().and_then(|why| why.reason.as_deref())
            == Some("payment_failed"),
        collection: match wire.pause_collection {
            Some(_) => Collection::Paused,
            None if wire.sends_invoices() => Collection::SentInvoice,
            None => Collection::Automatic,
        },
        unpaid: latest
            .filter(|invoice| !invoice.is_paid())
            .map(|invoice| Unpaid { invoice: key(&invoice.id), written_off: invoice.is_written_off() }),
        past_due_at: None,
        created_at: wire.created,
        stamp: None,
        items,
    }))
}

/// A tiered price has no amount, and a subscription does not show its prices' amounts in their other currencies.
fn recurring_price(subscription: &wire::Subscription, item: &Item) -> Option<RecurringPrice> {
    let price = &subscription.items.data.iter().find(|listed| listed.id == item.id)?.price;
    let each = price.unit_amount.filter(|_| price.currency == subscription.currency)?;
    RecurringPrice::new(each, item.quantity, price.interval()?)
}

fn items(subscription: &wire::Subscription, known: Option<&Subscription>) -> Result<Vec<Item>, Unreadable> {
    let mut items = vec![];
    for item in &subscription.items.data {
        let quantity = item.quantity.filter(|_| !item.price.is_metered()).unwrap_or(1);
        let terms = item.price.terms_or_last_known(quantity, known)?;
        items.extend(terms.map(|terms| Item { id: item.id.clone(), price: item.price.id.clone(), quantity, terms }));
    }
    Ok(items)
}

/// A paid invoice. `prices` holds those of its lines. Without `subscription`, only its packs and passes count.
pub fn payment(invoice: &Invoice, prices: &[Price], subscription: Option<&Subscription>) -> ProviderResult<Payment> {
    let (mut lines, mut goods) = (vec![], Goods::default());
    for line in &invoice.lines.data {
        let Some(price_id) = line.price_id() else { continue };
        let (start, end, quantity) = (line.period.start, line.period.end, line.quantity.unwrap_or(1));
        let on_price = || subscription?.item_at(price_id).map(|item| item.id.as_str());
        let id = line.item_id().or_else(on_price).unwrap_or(price_id).to_owned();
        let item = Item { id, price: price_id.into(), quantity, terms: Terms::default() };
        if line.is_credit() || is_credit_of_nothing(line, &invoice.lines.data) {
            lines.extend(line.is_proration().then_some(Line { kind: LineKind::Credit, start, end, item }));
            continue;
        }
        let Some(price) = prices.iter().find(|price| price.id == price_id && !price.is_metered()) else { continue };
        let Some(terms) = price.terms_or_last_known(quantity, subscription)? else { continue };
        if price.recurring.is_none() {
            goods.add(&terms);
        } else {
            let kind = LineKind::of_paid(
                line.amount,
                start,
                line.is_proration(),
                subscription.and_then(|fact| fact.trial_end),
            );
            lines.push(Line { kind, start, end, item: Item { terms, ..item } });
        }
    }
    Ok(Payment {
        key: key(&invoice.id),
        subscription: subscription.map(|fact| fact.key.clone()),
        checkout: None,
        charge: invoice.payment_intent.as_ref().map(|intent| key(intent.id())),
        amount: invoice.amount_paid,
        currency: invoice.currency.clone(),
        reason: invoice.billing_reason.clone().unwrap_or_else(|| "manual".into()),
        billed_at: invoice.created,
        paid_at: invoice.paid_at().unwrap_or(invoice.created),
        lines: if subscription.is_some() { lines } else { vec![] },
        lists_credits: true,
        goods,
        refunded: Money::ZERO,
        stamp: None,
    })
}

/// A credit for the last seconds of the old plan comes to 0, and only the charge beside it tells what it is.
fn is_credit_of_nothing(line: &InvoiceLine, all: &[InvoiceLine]) -> bool {
    let replaces_it = |other: &InvoiceLine| {
        let charges = other.amount.is_positive() || !other.is_proration();
        charges && other.item_id() == line.item_id() && other.period.start == line.period.start
    };
    line.amount == Money::ZERO && line.is_proration() && all.iter().any(replaces_it)
}

/// A paid one-time Checkout. Its invoice, if it has one, is the same payment and gets no record of its own.
pub fn purchase(session: &Session, goods: Goods, paid_at: Time) -> Payment {
    Payment {
        key: key(&session.id),
        subscription: None,
        checkout: Some(session.our_id().unwrap_or_else(|| session.id.clone())),
        charge: session.payment_intent.as_ref().map(|intent| key(intent.id())),
        amount: session.amount_total.unwrap_or_default(),
        currency: session.currency.clone().unwrap_or_default(),
        reason: "purchase".into(),
        billed_at: paid_at,
        paid_at,
        lines: vec![],
        lists_credits: true,
        goods,
        refunded: Money::ZERO,
        stamp: None,
    }
}

pub fn reversal(wire: &wire::Reversal, dispute: bool, payment: &Key) -> Reversal {
    let status = wire.status.as_deref().unwrap_or_default();
    // An inquiry takes no money, and a prevented dispute takes it by a refund, which is counted as one.
    let stands = if dispute {
        !(status.starts_with("warning_") || matches!(status, "won" | "prevented"))
    } else {
        !matches!(status, "failed" | "canceled")
    };
    let (amount, made_at) = (wire.amount, wire.created);
    Reversal { key: key(&wire.id), payment: payment.clone(), dispute, amount, stands, made_at, stamp: None }
}

/// The part that went to the customer's balance, or was paid back outside Stripe. The rest is counted as its refunds.
pub fn credit_note(wire: &wire::CreditNote, payment: &Key) -> Reversal {
    let refunded: Money = wire.refunds.iter().map(|refund| refund.amount_refunded).sum();
    Reversal {
        key: key(&wire.id),
        payment: payment.clone(),
        dispute: false,
        amount: (wire.post_payment_amount - refunded).max(Money::ZERO),
        stands: wire.status != "void",
        made_at: wire.created,
        stamp: None,
    }
}

pub fn customer(id: Option<&Id>, email: Option<&String>) -> Option<Customer> {
    id.map(|id| Customer { key: key(id.id()), email: email.cloned(), deleted: false })
}

impl Session {
    pub fn our_id(&self) -> Option<String> {
        self.metadata.as_ref().and_then(our_checkout)
    }

    pub fn is_complete(&self) -> bool {
        self.status.as_deref().is_none_or(|status| status == "complete")
    }

    pub fn is_paid(&self) -> bool {
        self.is_complete() && matches!(self.payment_status.as_str(), "paid" | "no_payment_required")
    }

    /// Whether this is a recent purchase of the same total, whose invoice is still to be shown.
    pub fn may_have_made(&self, invoice: &Invoice) -> bool {
        let awaited = self.invoice.is_none() && self.invoice_creation.as_ref().is_some_and(|wanted| wanted.enabled);
        let recent = self.expires_at.is_some_and(|end| invoice.created <= end.plus(HOUR));
        awaited && recent && self.is_paid() && self.amount_total == Some(invoice.amount_paid)
    }

    pub fn email(&self) -> Option<&String> {
        self.customer_details.as_ref()?.email.as_ref()
    }

    pub fn claims(&self) -> Claims {
        let reference = self.client_reference_id.as_deref().map(str::trim).filter(|text| !text.is_empty());
        Claims {
            metadata: self.metadata.as_ref().and_then(account_in),
            reference: reference.map(str::to_owned),
            ..Claims::default()
        }
    }

    pub fn checkout(&self, status: CheckoutStatus, price: Option<String>) -> Checkout {
        Checkout {
            provider: NAME,
            id: self.our_id().unwrap_or_else(|| self.id.clone()),
            provider_id: Some(self.id.clone()),
            status,
            price,
            amount: self.amount_total,
            currency: self.currency.clone(),
        }
    }
}

//! The lines of a subscription's paid invoices.

use tallyhook_sandbox::{BillingReason, Invoice, InvoiceStatus, Line, Subscription, Time};

use super::{Keys, View};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Kind {
    /// Gives the money for unused time back.
    Credit,
    #[default]
    Period,
    Proration,
    /// The time at 0 on a subscription's first invoice.
    Trial,
    /// Any later time at 0.
    Free,
}

/// A stretch of one item's time.
#[derive(Clone, Debug, Default)]
pub struct PaidLine {
    /// Empty for free time at Polar, which makes no order.
    pub payment: String,
    pub paid_at: Time,
    pub is_renewal: bool,
    pub kind: Kind,
    pub item: String,
    pub price: String,
    pub quantity: i64,
    pub start: Time,
    pub end: Time,
    pub keys: Keys,
}

fn kind_of(invoice: &Invoice, line: &Line) -> Kind {
    match (line.credit, line.proration, line.amount) {
        (true, ..) => Kind::Credit,
        (_, true, _) => Kind::Proration,
        (.., 0) if invoice.reason == BillingReason::SubscriptionCreate => Kind::Trial,
        (.., 0) => Kind::Free,
        _ => Kind::Period,
    }
}

impl View<'_> {
    /// In the order in which they begin. A payment made after the subscription's end buys nothing.
    pub fn paid_lines(self, subscription: &Subscription) -> Vec<PaidLine> {
        let mut lines = Vec::new();
        for invoice in subscription.invoices.iter().map(|id| &self.truth.invoices[id]) {
            let in_time = |&at: &Time| subscription.ended_at.is_none_or(|end| at <= end);
            let Some(paid_at) = invoice.paid_at.filter(in_time) else { continue };
            // A credit for the last moments of a period comes to 0. Only a charge beside it shows that it is a credit.
            let is_replaced = |credit: &Line| {
                let start = |line: &Line| line.period.map(|(start, _)| start);
                invoice.lines.iter().any(|it| !it.credit && it.item == credit.item && start(it) == start(credit))
            };
            for line in invoice.lines.iter().filter(|line| !line.credit || line.amount < 0 || is_replaced(line)) {
                let (Some((start, end)), Some(item)) = (line.period, line.item.clone()) else { continue };
                lines.push(PaidLine {
                    payment: invoice.id.clone(),
                    paid_at,
                    is_renewal: invoice.reason == BillingReason::SubscriptionCycle,
                    kind: kind_of(invoice, line),
                    item,
                    price: line.price.clone(),
                    quantity: line.quantity,
                    start,
                    end,
                    keys: self.keys_at(&line.price, line.quantity, paid_at),
                });
            }
        }
        lines.extend(self.unbilled_free_time(subscription));
        lines.sort_by_key(|line| line.start);
        lines
    }

    /// Polar's free time has only its dates here. The layout gives it the plan that was last paid for.
    fn unbilled_free_time(self, subscription: &Subscription) -> impl Iterator<Item = PaidLine> {
        let given = self.journal.unbilled_free_time.get(&subscription.id).into_iter().flatten();
        given.map(|&(start, end)| PaidLine { kind: Kind::Free, paid_at: start, start, end, ..PaidLine::default() })
    }

    /// Free time counts as a trial too while nothing of the subscription has been paid, not even an invoice of 0.
    pub fn may_count_as_trial(self, subscription: &Subscription) -> bool {
        let invoices = || subscription.invoices.iter().map(|id| &self.truth.invoices[id]);
        let has_free_time = |it: &Invoice| it.lines.iter().any(|line| kind_of(it, line) == Kind::Free);
        let mut before_any_payment = invoices().take_while(|it| it.status != InvoiceStatus::Paid);
        self.began_with_trial(subscription) || before_any_payment.any(has_free_time)
    }

    pub fn began_with_trial(self, subscription: &Subscription) -> bool {
        let first = &self.truth.invoices[&subscription.invoices[0]];
        first.lines.iter().any(|line| line.period.is_some() && kind_of(first, line) == Kind::Trial)
    }
}

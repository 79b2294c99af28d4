//! What was paid for, and how much of it was given back.

use tallyhook_sandbox::{DAY, DisputeStatus, Invoice, InvoiceStatus, RefundStatus, Time, Truth};

use super::{Keys, View};

#[derive(Clone, Debug)]
pub struct Pack {
    pub payment: String,
    pub credits: i64,
    /// The credits lost to refunds and chargebacks.
    pub lost: i64,
    pub expires_at: Option<Time>,
    /// A bank debit is dated from its checkout until the event of its payment is heard of.
    pub may_expire_from: Option<Time>,
}

/// When each refund, credit note or chargeback that stands was made, and for how much.
fn reversals<'a>(truth: &'a Truth, invoice: &'a Invoice) -> impl Iterator<Item = (Time, i64)> + 'a {
    let refunds = invoice.refunds.iter().map(|id| &truth.refunds[id]);
    let refunded = refunds.filter(|it| matches!(it.status, RefundStatus::Succeeded | RefundStatus::Pending));
    let disputes = invoice.disputes.iter().map(|id| &truth.disputes[id]);
    let charged_back = disputes.filter(|it| matches!(it.status, DisputeStatus::Open | DisputeStatus::Lost));
    let credited = invoice.credit_notes.iter().map(|id| &truth.credit_notes[id]).map(|it| (it.created, it.credit));
    refunded.map(|it| (it.created, it.amount)).chain(charged_back.map(|it| (it.created, it.amount))).chain(credited)
}

/// The money that has gone back, at most what was charged.
pub fn reversed_amount(truth: &Truth, invoice: &Invoice) -> i64 {
    reversals(truth, invoice).map(|(_, amount)| amount).sum::<i64>().min(invoice.refundable())
}

pub fn reversed_in_full(truth: &Truth, payment: &str) -> bool {
    let invoice = truth.invoices.get(payment);
    invoice.is_some_and(|invoice| invoice.refundable() > 0 && reversed_amount(truth, invoice) == invoice.refundable())
}

/// Whether a refund or a chargeback that was made by then has since been undone.
pub fn had_undone_reversal(truth: &Truth, invoice: &Invoice, by: Time) -> bool {
    let mut refunds = invoice.refunds.iter().map(|id| &truth.refunds[id]);
    let mut disputes = invoice.disputes.iter().map(|id| &truth.disputes[id]);
    refunds.any(|it| it.created <= by && matches!(it.status, RefundStatus::Failed | RefundStatus::Canceled))
        || disputes.any(|it| it.created <= by && it.status == DisputeStatus::Won)
}

/// The first moment by which the refunds and chargebacks that now stand had taken all of it.
pub fn reversed_in_full_at(truth: &Truth, payment: &str) -> Option<Time> {
    let invoice = truth.invoices.get(payment).filter(|_| reversed_in_full(truth, payment))?;
    let mut taken: Vec<_> = reversals(truth, invoice).collect();
    taken.sort_unstable();
    let mut left = invoice.refundable();
    let last = taken.into_iter().find(|(_, amount)| {
        left -= amount;
        left <= 0
    });
    last.map(|(at, _)| at)
}

impl<'a> View<'a> {
    /// The account's invoices, paid or not. Those of a subscription go where it goes.
    pub fn invoices(self) -> impl Iterator<Item = &'a Invoice> {
        let all = self.truth.invoices.all().iter();
        all.filter(move |it| self.owns(it.subscription.as_ref().unwrap_or(&it.id), &it.customer))
    }

    /// The account's paid invoices for our products, oldest first.
    pub fn payments(self) -> Vec<&'a Invoice> {
        let ours = |invoice: &Invoice| invoice.lines.iter().any(|line| Keys::read(&line.keys, 1, self.balance).ours);
        let mut paid: Vec<_> = self.invoices().filter(|it| it.status == InvoiceStatus::Paid && ours(it)).collect();
        paid.sort_by_key(|invoice| invoice.paid_at);
        paid
    }

    /// The keys of the one-time price that an invoice has paid for.
    pub(super) fn one_time_keys(self, invoice: &Invoice) -> Option<Keys> {
        let line = invoice.lines.iter().find(|line| line.period.is_none())?;
        Some(self.keys_at(&line.price, line.quantity, invoice.paid_at?)).filter(|keys| keys.ours)
    }

    /// A pack that gives only other balances has no credits here.
    pub fn pack_of(self, invoice: &Invoice) -> Option<Pack> {
        let Keys { credits, valid_days, .. } = self.one_time_keys(invoice).filter(|keys| keys.pass.is_none())?;
        let lost = (credits * self.reversed_amount(invoice)).checked_div(invoice.refundable()).unwrap_or(0);
        let expires_at = invoice.paid_at.zip(valid_days).map(|(paid_at, days)| paid_at + days * DAY);
        let ordered_at = invoice.checkout.as_ref().map_or(invoice.created, |id| self.truth.checkouts[id].created);
        let may_expire_from = valid_days.map(|days| ordered_at + days * DAY);
        Some(Pack { payment: invoice.id.clone(), credits, lost, expires_at, may_expire_from })
    }

    /// Those that no import has replaced.
    pub fn packs(self) -> Vec<Pack> {
        let kept = self.payments().into_iter().filter(|invoice| !self.is_replaced_by_import(invoice));
        kept.filter_map(|invoice| self.pack_of(invoice)).collect()
    }

    pub fn reversed_amount(self, invoice: &Invoice) -> i64 {
        reversed_amount(self.truth, invoice)
    }
}

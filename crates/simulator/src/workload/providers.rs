//! What happens at Stripe and Polar.

use tallyhook_sandbox::{
    AccountPlace, Action, Attempt, BillingMode, DAY, DisputeStatus as Dispute, Interval, Invoice, InvoiceStatus, Made,
    PauseBehavior, Provider, Purchase, RefundStatus, Subscription, When,
};

use super::{Account, Call, Habit};
use crate::balance::Balance;
use crate::dice::Dice;
use crate::model::View;
use crate::world::{Task, World, account_id, partner};

impl World {
    pub(super) fn provider_for(&mut self, account: usize) -> Provider {
        let usual = self.accounts[account].provider;
        if self.dice.percent(85) { usual } else { self.dice.one_of([Provider::Stripe, Provider::Polar]) }
    }

    pub(super) fn live_subscriptions(&mut self, account: usize) -> Vec<Subscription> {
        self.view(account, |view, _, _| {
            view.subscriptions().into_iter().filter(|it| !it.status.has_ended()).cloned().collect()
        })
    }

    /// One of those that have paid for something of ours, and so are linked to the account, unless they have moved.
    pub(super) fn customer_of(&mut self, account: usize, provider: Provider) -> Option<String> {
        self.view(account, |view, _, dice| {
            let customers = view.payments().into_iter().map(|payment| &view.truth.customers[&payment.customer]);
            let own = customers.filter(|it| view.journal.buyers.get(&it.id) == Some(&account));
            let there: Vec<_> = own.filter(|it| it.provider == provider && it.deleted_at.is_none()).collect();
            dice.pick(&there).map(|customer| customer.id.clone())
        })
    }

    pub(super) fn subscribe(&mut self, account: usize) -> Option<()> {
        let live = self.live_subscriptions(account).len();
        (!self.accounts[account].shops_in_app && (live == 0 || (live == 1 && self.dice.percent(8)))).then_some(())?;
        let provider = self.provider_for(account);
        let (dice, goods) = (&mut self.dice, self.catalog.shelf(provider));
        let plan = dice.pick(&goods.plans)?;
        let monthly = self.stage.outside().sandbox.truth().prices[&plan].recurring == Some((Interval::Month, 1));
        let stripe = provider == Provider::Stripe;
        let dashboard = stripe && dice.percent(20);
        let billing_mode = dice.one_of([BillingMode::Flexible, BillingMode::Flexible, BillingMode::Classic]);
        let may_mix_intervals = dashboard && billing_mode == BillingMode::Flexible;
        let purchase = Purchase {
            price: plan,
            quantity: dice.percent(15).then(|| dice.within(2..=4)),
            extra_items: (stripe && (monthly || may_mix_intervals) && dice.percent(20))
                .then(|| (goods.extra.clone(), 2))
                .into_iter()
                .collect(),
            trial_days: dice.percent(15).then(|| dice.one_of([3, 14, 45])),
            percent_off: dice.one_of([0, 0, 0, 0, 0, 50, 100]),
            payment: dice.one_of([
                Attempt::Pay,
                Attempt::Pay,
                Attempt::Pay,
                Attempt::Pay,
                Attempt::Delay,
                Attempt::Decline,
            ]),
            billing_mode,
            dashboard,
            send_invoice: dashboard && dice.percent(20),
            ..Purchase::default()
        };
        self.buy(account, provider, purchase)
    }

    pub(super) fn buy_pack(&mut self, account: usize) -> Option<()> {
        let careful = self.claim_pack(account)?;
        let provider = self.provider_for(account);
        let dice = &mut self.dice;
        let purchase = Purchase {
            price: dice.pick(&self.catalog.shelf(provider).packs)?,
            quantity: dice.percent(20).then(|| dice.within(2..=3)),
            percent_off: dice.one_of([0, 0, 0, 0, 30, 100]),
            payment: if !careful && dice.percent(20) { Attempt::Delay } else { Attempt::Pay },
            invoice_creation: dice.percent(30),
            save_card: provider == Provider::Stripe && dice.percent(70),
            ..Purchase::default()
        };
        self.buy(account, provider, purchase)
    }

    /// An account that spends at quiet points buys one pack between them, so that "oldest first" has one meaning.
    /// A link may give the pack to its partner, so that one buys none meanwhile.
    fn claim_pack(&mut self, account: usize) -> Option<bool> {
        let careful = self.accounts[account].habit == Habit::AtQuietPoints;
        let is_second = self.accounts[account].has_new_pack || self.accounts[partner(account)].has_new_pack;
        self.accounts[account].has_new_pack = true;
        (!(careful && is_second)).then_some(careful)
    }

    /// Names the account in one of the ways that the rules allow, or in none until an operator links the customer.
    pub(super) fn buy(&mut self, account: usize, provider: Provider, mut purchase: Purchase) -> Option<()> {
        purchase.customer = self.customer_of(account, provider).filter(|_| self.dice.percent(60));
        let key = self.dice.one_of(["account_id", "user_id", "userId"]).to_owned();
        purchase.account_in = match self.dice.below(4) {
            0 if !purchase.dashboard => AccountPlace::CheckoutMetadata(key),
            1 if !purchase.dashboard && purchase.customer.is_none() => AccountPlace::Reference,
            _ => AccountPlace::Metadata(key),
        };
        let at_once = purchase.payment == Attempt::Pay;
        let named = !at_once || self.dice.percent(if purchase.customer.is_some() { 60 } else { 90 });
        // A deletion erases the link of a customer that had moved, and an unmatched event does not wait for ever.
        let named = named || (purchase.customer.is_some() && self.has_lost_links(account));
        purchase.account = named.then(|| account_id(account));
        let needs_link = !named && purchase.customer.is_none();
        let Made { customer, subscription, .. } = self.act(Some(account), Action::Buy(purchase))?;
        self.journal.unnamed.extend((!named).then_some(subscription));
        if needs_link && !customer.is_empty() {
            let delay = self.dice.up_to(10 * DAY) - 1;
            self.linking.insert(customer.clone());
            self.schedule(delay, Task::Call(account, Call::Link { provider, customer }));
        }
        Some(())
    }

    fn has_lost_links(&self, account: usize) -> bool {
        self.journal.last_move(account).is_some() && !self.pair_is_in_use(account)
    }

    pub(super) fn stray(&mut self, account: usize) -> Option<()> {
        let provider = self.provider_for(account);
        let customer = self.customer_of(account, provider);
        let action = match customer {
            // A link is refused if the provider no longer knows the customer.
            Some(customer) if self.dice.percent(30) && !self.linking.contains(&customer) => {
                Action::DeleteCustomer { customer }
            }
            _ => {
                let price = self.dice.pick(&self.catalog.shelf(provider).foreign)?;
                Action::Buy(Purchase { price, customer, account: Some(account_id(account)), ..Purchase::default() })
            }
        };
        self.act(Some(account), action).map(drop)
    }

    pub(super) fn any_live(&mut self, account: usize) -> Option<Subscription> {
        let live = self.live_subscriptions(account);
        self.dice.pick(&live)
    }

    pub(super) fn disturb(&mut self, account: usize, subscription: Option<&str>, action: Action) -> Option<()> {
        self.act(Some(account), action)?;
        if let Some(subscription) = subscription {
            self.journal.note_disturbance(subscription, self.now());
        }
        Some(())
    }

    pub(super) fn interrupt(&mut self, account: usize) -> Option<()> {
        let live = self.any_live(account)?;
        let (dice, subscription) = (&mut self.dice, live.id.clone());
        let action = match dice.below(10) {
            _ if live.paused_at.is_some() || live.pause_collection.is_some() => Action::Resume { subscription },
            0..5 if live.cancel_at.is_some() => Action::Uncancel { subscription },
            0..6 => {
                let when =
                    dice.one_of([When::Now, When::Now, When::PeriodEnd, When::PeriodEndByDate, When::PaymentFailed]);
                Action::Cancel { subscription, when }
            }
            6..8 => Action::Pause { subscription },
            _ => {
                let behavior =
                    dice.one_of([PauseBehavior::Void, PauseBehavior::KeepAsDraft, PauseBehavior::MarkUncollectible]);
                Action::PauseCollection { subscription, behavior }
            }
        };
        self.disturb(account, Some(&live.id), action)
    }

    pub(super) fn change_card(&mut self, account: usize) -> Option<()> {
        let customer = self.any_live(account)?.customer;
        let works = !self.stage.outside().sandbox.truth().customers[&customer].card_works;
        self.act(Some(account), Action::SetCard { customer, works }).map(drop)
    }

    /// Ends a bank debit, or pays, retries or writes off an open invoice.
    pub(super) fn collect(&mut self, account: usize) -> Option<()> {
        let open = self.view(account, |view, _, dice| {
            let invoices = view.invoices();
            let open: Vec<_> =
                invoices.filter(|it| matches!(it.status, InvoiceStatus::Open | InvoiceStatus::Uncollectible)).collect();
            dice.pick(&open).cloned()
        })?;
        let invoice = open.id.clone();
        let action = match self.dice.below(10) {
            _ if open.attempt == Some(Attempt::Delay) => {
                Action::SettleDebit { payment: invoice, succeeds: self.dice.percent(75) }
            }
            0 => Action::VoidInvoice { invoice },
            1 => Action::MarkUncollectible { invoice },
            2 => Action::PayOutOfBand { invoice },
            3 | 4 => Action::RetryInvoice { invoice },
            _ => Action::PayInvoice { invoice },
        };
        self.disturb(account, open.subscription.as_deref(), action)
    }

    pub(super) fn reverse_any(&mut self, account: usize) -> Option<()> {
        let payment = self.view(account, |view, account, dice| {
            let mut payments = view.payments();
            payments.retain(|payment| payment.refundable() > 0 && !could_make_debt(view, account, payment));
            let recent = payments.len().saturating_sub(dice.one_of([1, 2, 4, 99]));
            dice.pick(&payments[recent..]).cloned()
        })?;
        let action = self.view(account, |view, _, dice| reversal(view, &payment, dice));
        // Polar has no event for a dispute, so there is no order in which to hear of it.
        if payment.provider == Provider::Polar
            && matches!(action, Action::Dispute { .. } | Action::UpdateDispute { .. })
        {
            (!self.is_compared(account)).then_some(())?;
            self.go_unheard();
        }
        self.disturb(account, payment.subscription.as_deref(), action)
    }

    pub(super) fn change_benefit(&mut self, account: usize) -> Option<()> {
        let customer = self.customer_of(account, Provider::Polar)?;
        let benefit = self.catalog.shelf(Provider::Polar).extra.clone();
        let revoke = Action::RevokeBenefit { customer: customer.clone(), benefit: benefit.clone() };
        self.act(Some(account), revoke)
            .or_else(|| self.act(Some(account), Action::GrantBenefit { customer, benefit }))
            .map(drop)
    }
}

/// What pays a debt depends on the order of events, so an account with an exact balance runs into debt only when quiet.
fn could_make_debt(view: View, account: &Account, payment: &Invoice) -> bool {
    account.habit == Habit::AtQuietPoints
        && Balance::ALL.into_iter().any(|balance| {
            let (pack, wallet) = (view.on(balance).pack_of(payment), &account.wallets[balance]);
            pack.map_or(account.has_had_debt, |pack| wallet.has_spent_from(&pack.payment, pack.credits))
        })
}

/// A new refund, credit note or dispute of a payment, or a turn in an old one.
pub(super) fn reversal(view: View, invoice: &Invoice, dice: &mut Dice) -> Action {
    let payment = invoice.id.clone();
    let can_fail =
        |id: &str| view.truth.refunds[id].dispute.is_none() && view.now < view.truth.refunds[id].created + 30 * DAY;
    let amount = dice.percent(40).then(|| dice.within(1..=invoice.refundable()));
    match (dice.below(10), dice.pick(&invoice.refunds), dice.pick(&invoice.disputes)) {
        (0..4, Some(refund), _) if can_fail(&refund) => {
            Action::UpdateRefund { refund, status: dice.one_of([RefundStatus::Failed, RefundStatus::Canceled]) }
        }
        (2..9, _, Some(dispute)) => {
            let status = match view.truth.disputes[&dispute].status {
                Dispute::Inquiry => dice.one_of([Dispute::Open, Dispute::InquiryClosed]),
                Dispute::Open => dice.one_of([Dispute::Won, Dispute::Lost]),
                _ => Dispute::Won,
            };
            Action::UpdateDispute { dispute, status }
        }
        (7.., ..) => {
            let status =
                dice.one_of([Dispute::Open, Dispute::Open, Dispute::Inquiry, Dispute::Lost, Dispute::Prevented]);
            Action::Dispute { payment, status, amount }
        }
        (6, ..) if invoice.provider == Provider::Stripe && !invoice.hidden => {
            let total = amount.unwrap_or(invoice.refundable());
            let refund = dice.one_of([0, 0, total / 2]);
            Action::CreditNote { invoice: payment, credit: total - refund, refund }
        }
        _ => Action::Refund { payment, amount },
    }
}

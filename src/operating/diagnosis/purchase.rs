//! An account's newest purchase, and how far each of its steps has got.

use billing::access::Status;
use billing::standing::{BalanceView, SubscriptionView};

use super::step::Remedy::{Duplicate, Reconcile, Unmatched};
use super::step::Step;
use super::step::Tone::{Bad, Good, Plain, Warn};
use crate::account::checkouts::{CheckoutOutcome, CheckoutRecord};
use crate::operating::inspect::{AccountDetail, PaymentSummary};
use crate::operating::phrases::{capitalized, credits, date, money};

pub struct Purchase<'a> {
    detail: &'a AccountDetail,
    checkout: Option<&'a CheckoutRecord>,
    payment: Option<&'a PaymentSummary>,
}

fn live_subscriptions(detail: &AccountDetail) -> impl Iterator<Item = &SubscriptionView> {
    detail.subscriptions.iter().filter(|view| view.status != Status::Ended)
}

fn awaits_payment(checkout: &CheckoutRecord) -> bool {
    !matches!(
        checkout.outcome(),
        CheckoutOutcome::Fulfilled | CheckoutOutcome::Scheduled | CheckoutOutcome::Reactivated
    )
}

impl<'a> Purchase<'a> {
    pub fn newest(detail: &'a AccountDetail) -> Self {
        let live: Vec<_> = live_subscriptions(detail).map(|view| &view.id).collect();
        // Once a duplicate is canceled and refunded, the subscription that was kept is the one to follow.
        let is_undone = |payment: &PaymentSummary| {
            let has_ended = payment.subscription.as_ref().is_some_and(|id| !live.contains(&id));
            payment.reversed.is_positive() && !live.is_empty() && has_ended
        };
        let newest = detail.checkouts.first();
        let tried_at = newest.filter(|checkout| awaits_payment(checkout)).map(|checkout| checkout.created_at);
        let payment = detail.payments.iter().find(|payment| !is_undone(payment));
        let Some(payment) = payment.filter(|payment| Some(payment.paid_at) >= tried_at) else {
            return Self { detail, checkout: newest, payment: None };
        };
        let checkout = payment.checkout.as_ref().and_then(|id| {
            detail.checkouts.iter().find(|checkout| checkout.id == *id || checkout.provider_id.as_ref() == Some(id))
        });
        Self { detail, checkout, payment: Some(payment) }
    }

    pub fn checkout_step(&self) -> Step {
        let checkout = match (self.checkout, self.payment) {
            (Some(checkout), _) => checkout,
            (None, Some(_)) => return Step::new(Plain, "Not needed").detail("A renewal, a link or the dashboard"),
            (None, None) => return Step::new(Plain, "None"),
        };
        let shown = |tone| {
            Step::new(tone, &format!("{:?}", checkout.outcome()))
                .detail(&format!("Opened {}", date(checkout.created_at)))
        };
        match checkout.outcome() {
            _ if !awaits_payment(checkout) => shown(Good),
            CheckoutOutcome::Processing => shown(Warn).problem(
                "The payment has not cleared yet",
                "A bank debit takes days. The plan and the credits follow when it clears; nothing needs doing.",
                &[],
            ),
            CheckoutOutcome::Failed | CheckoutOutcome::Declined => shown(Bad).problem(
                "The checkout's payment failed",
                "No money arrived. The buyer has to check out again, perhaps with another way to pay.",
                &[],
            ),
            _ => shown(Warn).problem(
                "No payment has arrived for the last checkout",
                "If the buyer has a receipt, its webhook is late or lost. Reconcile to ask the provider now.",
                &[Reconcile],
            ),
        }
    }

    pub fn payment_step(&self) -> Step {
        let Some(payment) = self.payment else { return self.step_without_a_payment() };
        let paid = money(payment.amount, &payment.currency);
        if !payment.reversed.is_positive() {
            let detail = format!("{}, {}", capitalized(&payment.provider), date(payment.paid_at));
            return Step::new(Good, &format!("Paid {paid}")).detail(&detail);
        }
        let effect = if payment.pass.is_some() {
            "Reversed in full, a pass ends and loses what is left of its credits. In part, nothing changes."
        } else if payment.subscription.is_some() {
            "Reversed in full, a subscription's payment loses what is left of its credits. In part, it loses none."
        } else {
            "A pack loses the same share of its credits. What was already spent becomes debt."
        };
        let detail = format!("{} of {paid}", money(payment.reversed, &payment.currency));
        Step::new(Warn, "Reversed").detail(&detail).problem(&format!("{detail} was refunded or disputed"), effect, &[])
    }

    fn step_without_a_payment(&self) -> Step {
        if self.checkout.is_some_and(awaits_payment) {
            Step::new(Plain, "None yet")
        } else if self.detail.account.passes.is_empty() {
            Step::new(Warn, "None").problem(
                "No payment is known for this account",
                "If the buyer has a receipt, search for its e-mail address or id. The payment may name another \
                 account, or none, in which case it waits among the unmatched events.",
                &[Unmatched, Reconcile],
            )
        } else {
            Step::new(Plain, "Not needed").detail("The app gave a pass")
        }
    }

    pub fn subscription_step(&self) -> Step {
        let (account, duplicates) = (&self.detail.account, self.detail.duplicate_subscriptions.len());
        let has_none = live_subscriptions(self.detail).next().is_none();
        if duplicates > 0 {
            Step::new(Bad, &format!("{duplicates} at once")).problem(
                &format!("This account has {duplicates} live subscriptions"),
                "It may be paying twice. Choose the one to keep; the others are canceled and refunded.",
                &[Duplicate],
            )
        } else if has_none && self.payment.is_some_and(|payment| payment.subscription.is_none()) {
            Step::new(Plain, "Not needed").detail("A one-time purchase")
        } else if has_none && !account.passes.is_empty() {
            Step::new(Plain, "Not needed").detail("A pass gives the plan")
        } else {
            account.subscription.as_ref().map_or_else(|| Step::new(Plain, "None"), status_step)
        }
    }

    pub fn access_step(&self) -> Step {
        let account = &self.detail.account;
        let step = match account.subscription.as_ref().map(|view| view.status) {
            status if status.is_some_and(Status::has_access) || !account.passes.is_empty() => {
                Step::new(Good, "Has access")
            }
            Some(Status::Suspended) => Step::new(Bad, "No paid access"),
            _ => Step::new(Plain, "No paid access"),
        };
        step.detail(&format!("On the {} plan", account.plan))
    }

    pub fn grant_step(&self) -> Step {
        let Some(payment) = self.payment else { return Step::new(Plain, "None") };
        let balances = &self.detail.account.balances;
        let granted = credits(payment.granted.iter().map(|(name, amount)| (name, *amount)));
        if balances.values().any(|view| view.credits.debt.is_positive()) {
            let owed = credits(balances.iter().map(|(name, view)| (name, view.credits.debt)));
            Step::new(Warn, &granted).detail(&format!("{owed} owed")).problem(
                &format!("The account owes {owed}"),
                "A pack was spent and then refunded or disputed. New credits pay that debt first.",
                &[],
            )
        } else if payment.granted.values().any(|amount| amount.is_positive()) {
            Step::new(Good, &granted).detail("Granted for this payment")
        } else if payment.pass.is_some() {
            Step::new(Good, "A pass").detail("Bought with this payment")
        } else if let Some(benefit) = self.ungranted_benefit().filter(|_| payment.subscription.is_some()) {
            Step::new(Good, benefit).detail("Given by the plan")
        } else {
            Step::new(Warn, &granted).problem(
                "The last payment granted no credits",
                "That is right if its plan has no credits, its period has not begun, it is a second trial, or it came \
                 before an import. Otherwise reconcile, or grant the credits by hand.",
                &[Reconcile],
            )
        }
    }

    /// What a plan gives that no payment grants, and so is no sign of trouble when its payment granted nothing.
    fn ungranted_benefit(&self) -> Option<&'static str> {
        let account = &self.detail.account;
        account.subscription.as_ref().filter(|view| view.has_access)?;
        if account.balances.values().any(|view| view.unlimited) {
            return Some("Unlimited");
        }
        // Only a daily allowance resets sooner than the account's next grant. It is not in `included` until it is filled.
        let is_daily =
            |view: &BalanceView| view.resets_at.is_some_and(|at| account.next_grant_at.is_none_or(|next| at < next.0));
        account.balances.values().any(is_daily).then_some("A daily allowance")
    }
}

fn status_step(view: &SubscriptionView) -> Step {
    const MEND: &str = "The buyer can pay the open invoice in the billing portal. If they say they have, reconcile.";
    let paid = view.paid_through.map_or("Never paid".into(), |end| format!("Paid through {}", date(end.0)));
    let shown = |tone| Step::new(tone, &format!("{:?}", view.status)).detail(&paid);
    let troubled = |tone, title: &str, hint: &str| shown(tone).problem(title, hint, &[Reconcile]);
    let grace = view.grace_until.map(|end| format!(" on {}", date(end.0))).unwrap_or_default();
    match view.status {
        Status::Pending => troubled(Warn, "The subscription's first payment has not arrived", MEND),
        Status::Grace => troubled(Warn, &format!("A payment failed, and the grace ends{grace}"), MEND),
        Status::Suspended => troubled(Bad, &format!("A payment failed, and the grace ran out{grace}"), MEND),
        Status::Paused => {
            troubled(Warn, "The subscription is paused", "Access returns when it is resumed at the provider.")
        }
        Status::Ended => {
            let hint = format!("The provider says \"{}\". Packs and bonuses stay.", view.provider_status);
            troubled(Warn, "The subscription has ended", &hint)
        }
        Status::Trialing | Status::Active => {
            view.cancel_at.map_or_else(|| shown(Good), |end| shown(Good).detail(&format!("Ends {}", date(end.0))))
        }
    }
}

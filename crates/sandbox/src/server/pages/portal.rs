//! The portal's pages: its home, and Stripe's confirmation of a change.

use std::fmt::Write;

use super::{Submission, unknown_button};
use crate::{
    Action, BillingMode, Item, Proration, Provider, Refused, Sandbox, Subscription, SubscriptionStatus, When,
    billing::{Confirmation, Portal, require},
    server::html::{button, escape, link, money},
};

fn is_locked(subscription: &Subscription) -> bool {
    subscription.provider == Provider::Stripe && subscription.scheduled_change().is_some()
}

impl Sandbox {
    /// What confirming would charge at once, found by confirming in a copy of the sandbox.
    fn due_on_confirming(&self, portal: &Portal) -> i64 {
        let mut copy = self.clone();
        copy.confirm_change(&portal.id).ok();
        copy.truth.invoices.all()[self.truth.invoices.all().len()..].iter().map(|invoice| invoice.due().max(0)).sum()
    }

    pub(super) fn portal_page(&self, portal: &Portal) -> String {
        let back = link("Back to the app", portal.return_url.as_deref());
        if let Some(Confirmation { subscription, item, .. }) = &portal.confirmation {
            let terms = match self.portal_change(&portal.rules, subscription, item).proration {
                Proration::AtPeriodEnd => "The change takes effect when the period ends.",
                Proration::AlwaysInvoice => "The difference is charged now.",
                Proration::Reset | Proration::ResetWithoutCredit => "A new period starts and is charged now.",
                Proration::CreateProrations | Proration::None => "Nothing is charged until the next renewal.",
            };
            let (old, new) = (self.describe(&self.truth.subscriptions[subscription].items[0]), self.describe(item));
            let (old, new, confirm) = (escape(&old), escape(&new), button("Confirm", "confirm", ""));
            let due = money(self.due_on_confirming(portal), &item.currency);
            return format!(
                "<section><h2>Change to {new}</h2><p>From {old}. {terms}</p>\
                 <p>Due today: <strong>{due}</strong></p>{confirm}</section>{back}"
            );
        }
        let customer = &self.truth.customers[&portal.customer];
        let mut html = String::new();
        for subscription in self.truth.subscriptions.each(&customer.subscriptions).rev() {
            let _ =
                write!(html, "<section>{}{}</section>", self.summary(subscription), self.buttons(portal, subscription));
        }
        let lacks_card = self.truth.subscriptions.each(&customer.subscriptions).any(|one| one.without_card.is_some());
        let (state, toggle) = if lacks_card {
            ("You have given no card.", button("Add a card", "mend", ""))
        } else if customer.card_works {
            ("Your card works.", button("Make the card fail", "break", ""))
        } else {
            ("Your card is being declined.", button("Fix the card", "mend", ""))
        };
        format!("{html}<section><h2>Payment method</h2><p>{state}</p>{toggle}</section>{back}")
    }

    fn buttons(&self, portal: &Portal, subscription: &Subscription) -> String {
        let Subscription { id, items, status, .. } = subscription;
        if status.has_ended() {
            return String::new();
        }
        if is_locked(subscription) {
            return "<p><small>Stripe's portal cannot change or cancel it while a change is scheduled.</small></p>"
                .into();
        }
        let mut html = String::new();
        let can_switch =
            matches!(status, SubscriptionStatus::Active | SubscriptionStatus::Trialing) && items.len() == 1;
        let others = self.truth.prices.each(&portal.rules.prices).filter(|price| price.id != items[0].price);
        let others = others.filter(|price| price.amount_in(&items[0].currency).is_some());
        for price in others.filter(|price| can_switch && self.is_on_sale(price)) {
            let label = format!("Switch to {}", self.describe(&Item { price: price.id.clone(), ..items[0].clone() }));
            html += &button(&label, "switch", &format!("{id} {}", price.id));
        }
        if *status == SubscriptionStatus::Paused {
            html += &button("Resume", "resume", id);
        }
        html += &match subscription.cancel_at {
            Some(_) => button("Keep the subscription", "keep", id),
            None => button("Cancel at the period's end", "cancel", id),
        };
        html + &button("Cancel now", "end", id)
    }

    pub(super) fn manage(&self, portal: &Portal, verb: &str, id: String) -> Result<Submission, Refused> {
        let customer = portal.customer.clone();
        let action = match verb {
            "confirm" => {
                let next = portal.confirmation.as_ref().and_then(|confirmation| confirmation.redirect.clone());
                return Ok((vec![Action::ConfirmChange { portal: portal.id.clone() }], next));
            }
            "mend" => {
                let invoices = self.truth.invoices.each(&self.truth.customers[&customer].invoices);
                let owed = invoices.filter(|invoice| invoice.is_payable() && !invoice.failures.is_empty());
                let is_live = |id: &String| self.live_subscription(id).is_ok();
                let owed = owed.filter(|invoice| invoice.subscription.as_ref().is_some_and(is_live));
                let retries = owed.map(|invoice| Action::RetryInvoice { invoice: invoice.id.clone() });
                let mend = Action::SetCard { customer: customer.clone(), works: true };
                return Ok(([mend].into_iter().chain(retries).collect(), None));
            }
            "break" => Action::SetCard { customer, works: false },
            "switch" => {
                let (subscription, price) = id.split_once(' ').ok_or_else(unknown_button)?;
                require(portal.rules.prices.iter().any(|allowed| allowed == price), "That plan is not on offer.")?;
                let item = Item { price: price.to_owned(), ..self.live_subscription(subscription)?.items[0].clone() };
                Action::ChangePlan(self.portal_change(&portal.rules, subscription, &item))
            }
            "cancel" => {
                let by_date = self.live_subscription(&id)?.billing_mode == BillingMode::Flexible;
                Action::Cancel { subscription: id, when: if by_date { When::PeriodEndByDate } else { When::PeriodEnd } }
            }
            "end" => Action::Cancel { subscription: id, when: When::Now },
            "keep" => Action::Uncancel { subscription: id },
            "resume" => Action::Resume { subscription: id },
            _ => return Err(unknown_button()),
        };
        Ok((vec![action], None))
    }
}

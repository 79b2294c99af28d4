//! The clock page, the pay pages and the portal. Each shows the state, and its buttons post back to it.

mod portal;

use std::fmt::Write;

use http::Request;

use super::{
    Reply, Shared,
    html::{button, escape, link, moment, money, page, rate, redirect, word},
    lock,
};
use crate::{
    Action, Attempt, Checkout, CheckoutStatus, Invoice, Item, Provider, Refused, Sandbox, Subscription,
    billing::require,
};

enum Page<'a> {
    Clock,
    Pay(&'a str),
    Portal(&'a str),
    Invoice(&'a str),
}

/// What a button does, and where the browser goes next if not back to the same page.
type Submission = (Vec<Action>, Option<String>);

impl Shared {
    pub(super) async fn page(&self, request: &Request<Vec<u8>>) -> Reply {
        let path = request.uri().path();
        let shown = match path.split('/').collect::<Vec<_>>()[..] {
            ["", ""] => Page::Clock,
            ["", "pay", id] if lock(&self.sandbox).truth.checkouts.get(id).is_some() => Page::Pay(id),
            ["", "portal", id] if lock(&self.sandbox).portals.get(id).is_some() => Page::Portal(id),
            ["", "invoice", id] if lock(&self.sandbox).truth.invoices.get(id).is_some() => Page::Invoice(id),
            _ => {
                return page(
                    404,
                    "Not found",
                    None,
                    "<p>There is no such page. It may be from before the sandbox was reset.</p>",
                );
            }
        };
        let mut notice = None;
        if request.method() == "POST" {
            match self.submit(&shown, request.body()).await {
                Ok(next) => return redirect(next.as_deref().unwrap_or(path)),
                Err(refused) => notice = Some(refused.0),
            }
        }
        let sandbox = lock(&self.sandbox);
        let (title, content) = match shown {
            Page::Clock => ("Clock", sandbox.clock_page()),
            Page::Pay(id) => ("Checkout", sandbox.pay_page(&sandbox.truth.checkouts[id])),
            Page::Portal(id) => ("Billing", sandbox.portal_page(&sandbox.portals[id])),
            Page::Invoice(id) => ("Invoice", Sandbox::invoice_page(&sandbox.truth.invoices[id])),
        };
        page(200, title, notice.as_deref(), &content)
    }

    async fn submit(&self, shown: &Page<'_>, form: &[u8]) -> Result<Option<String>, Refused> {
        let field = |name| form_urlencoded::parse(form).find(|pair| pair.0 == name).map(|pair| pair.1.into_owned());
        let (verb, id) = (field("do").unwrap_or_default(), field("id").unwrap_or_default());
        let (actions, next) = {
            let sandbox = lock(&self.sandbox);
            match (shown, verb.as_str()) {
                (_, "clear" | "bounce") => (vec![Action::SettleDebit { payment: id, succeeds: verb == "clear" }], None),
                (Page::Clock, _) => (vec![advance(&verb)?], None),
                (Page::Pay(checkout), _) => pay(&sandbox.truth.checkouts[checkout], &verb)?,
                (Page::Invoice(invoice), "pay") => (vec![Action::PayInvoice { invoice: (*invoice).into() }], None),
                (Page::Invoice(_), _) => return Err(unknown_button()),
                (Page::Portal(portal), _) => sandbox.manage(&sandbox.portals[portal], &verb, id)?,
            }
        };
        for action in actions {
            match self.perform(action).await {
                Ok((made, _)) if matches!(verb.as_str(), "confirm" | "switch") => {
                    require(!lock(&self.sandbox).is_declined(&made), "Your card was declined.")?;
                }
                Ok(_) => {}
                Err(refused) => return lock(&self.sandbox).after_a_second_click(shown, &verb).ok_or(refused),
            }
        }
        require(verb != "decline", "Your card was declined.")?;
        Ok(next)
    }
}

fn unknown_button() -> Refused {
    Refused("There is no such button.".into())
}

fn advance(verb: &str) -> Result<Action, Refused> {
    let (months, days, seconds) = match verb {
        "hour" => (0, 0, crate::HOUR),
        "day" => (0, 1, 0),
        "week" => (0, 7, 0),
        "month" => (1, 0, 0),
        "year" => (12, 0, 0),
        _ => return Err(unknown_button()),
    };
    Ok(Action::Advance { months, days, seconds })
}

fn success_url(checkout: &Checkout) -> Option<String> {
    let url = checkout.success_url.as_ref()?;
    Some(url.replace("{CHECKOUT_SESSION_ID}", &checkout.id).replace("{CHECKOUT_ID}", &checkout.id))
}

fn pay(checkout: &Checkout, verb: &str) -> Result<Submission, Refused> {
    let payment = match verb {
        "pay" => Attempt::Pay,
        "decline" => Attempt::Decline,
        "delay" => Attempt::Delay,
        "abandon" => return Ok((vec![Action::AbandonAuthentication { checkout: checkout.id.clone() }], None)),
        _ => return Err(unknown_button()),
    };
    let action = Action::CompleteCheckout { checkout: checkout.id.clone(), payment, percent_off: 0 };
    Ok((vec![action], success_url(checkout)))
}

fn debit_buttons(checkout: &Checkout) -> String {
    button("Clear the debit", "clear", &checkout.id) + &button("Bounce the debit", "bounce", &checkout.id)
}

impl Sandbox {
    /// A double click posts twice. If the first post has done the work, the second goes where that one went.
    #[expect(clippy::option_option, reason = "the inner one is the next page, which may be this one")]
    fn after_a_second_click(&self, shown: &Page<'_>, verb: &str) -> Option<Option<String>> {
        match (shown, verb) {
            (Page::Pay(id), "pay" | "delay") => {
                let checkout = &self.truth.checkouts[id];
                matches!(checkout.status, CheckoutStatus::Complete | CheckoutStatus::Processing)
                    .then(|| success_url(checkout))
            }
            (Page::Portal(id), "confirm") => self.portals[id].confirmed_to.clone().map(Some),
            (Page::Invoice(id), "pay") => self.truth.invoices[id].paid_at.map(|_| None),
            _ => None,
        }
    }

    /// Stripe's hosted invoice page, which has no way back to the app.
    fn invoice_page(invoice: &Invoice) -> String {
        let pay = if invoice.is_payable() { button("Pay", "pay", "") } else { String::new() };
        let (due, status) = (money(invoice.due(), invoice.currency()), word(invoice.status));
        format!("<section><h2>{due}</h2><p>Status: <strong>{status}</strong>.</p>{pay}</section>")
    }

    /// A product's name as text, with the quantity if it is above one.
    fn name(&self, item: &Item) -> String {
        let name = &self.truth.products[&self.truth.prices[&item.price].product].name;
        if item.quantity > 1 { format!("{name} × {}", item.quantity) } else { name.clone() }
    }

    /// As text.
    fn describe(&self, item: &Item) -> String {
        format!("{}, {}", self.name(item), rate(&self.truth.prices[&item.price], &item.currency))
    }

    fn clock_page(&self) -> String {
        let steps = ["hour", "day", "week", "month", "year"].map(|step| button(&format!("+1 {step}"), step, ""));
        let mut html = format!(
            "<section><h2>{}</h2><p>Moving the clock plays each renewal, retry and expiry on the way. \
             Stripe charges a renewal {} minutes into its period.</p>{}</section>",
            moment(self.now),
            self.settings.renewal_delay / 60,
            steps.concat()
        );
        for checkout in self.truth.checkouts.all().iter().filter(|found| found.status == CheckoutStatus::Processing) {
            let item = escape(&self.describe(&checkout.cart.items[0]));
            let _ = write!(
                html,
                "<section><h2>Bank debit under way</h2><p>{item}</p>{}</section>",
                debit_buttons(checkout)
            );
        }
        let live = self.truth.subscriptions.all().iter().rev().filter(|subscription| !subscription.status.has_ended());
        for subscription in live.take(20) {
            let email = escape(&self.truth.customers[&subscription.customer].email);
            let provider = subscription.provider;
            let _ = write!(
                html,
                "<section>{}<p><small>{email} on {provider:?}</small></p></section>",
                self.summary(subscription)
            );
        }
        html
    }

    fn pay_page(&self, checkout: &Checkout) -> String {
        let mut rows = String::new();
        for item in &checkout.cart.items {
            let (name, rate) = (escape(&self.name(item)), rate(&self.truth.prices[&item.price], &item.currency));
            let _ = write!(rows, "<tr><th scope=\"row\">{name}</th><td>{rate}</td></tr>");
        }
        if let Some(days) = checkout.cart.trial_days {
            let _ = write!(rows, "<tr><th scope=\"row\">Free trial</th><td>{days} days</td></tr>");
        }
        let (subtotal, discount, tax) = self.checkout_amounts(checkout);
        let (state, back) = match checkout.status {
            CheckoutStatus::Open => {
                let buttons = [("Pay", "pay"), ("Decline", "decline"), ("Delay", "delay")];
                let mut buttons = buttons.map(|(label, verb)| button(label, verb, "")).concat();
                if checkout.needed_authentication {
                    buttons += "<p>The 3-D Secure prompt was closed. Pay asks again.</p>";
                } else if checkout.provider == Provider::Polar {
                    buttons += &button("Close 3-D Secure", "abandon", "");
                }
                let hint = "<p><small>Delay pays by bank debit, which you end later on the clock page.</small></p>";
                (buttons + hint, checkout.cancel_url.clone())
            }
            CheckoutStatus::Processing => {
                (format!("<p>The bank debit is under way.</p>{}", debit_buttons(checkout)), success_url(checkout))
            }
            CheckoutStatus::Complete => ("<p>This checkout has been paid.</p>".into(), success_url(checkout)),
            CheckoutStatus::Failed => ("<p>The bank debit failed.</p>".into(), checkout.cancel_url.clone()),
            CheckoutStatus::Expired => ("<p>This checkout has expired.</p>".into(), checkout.cancel_url.clone()),
        };
        format!(
            "<section><table><tbody>{rows}</tbody>\
             <tfoot><tr><th scope=\"row\">Total today</th><td>{}</td></tr></tfoot></table>\
             {state}</section>{}",
            money(subtotal - discount + tax, checkout.cart.currency()),
            link("Back to the app", back.as_deref())
        )
    }

    fn summary(&self, subscription: &Subscription) -> String {
        let when = match (subscription.ended_at, subscription.cancel_at) {
            (Some(ended), _) => format!("Ended {}", moment(ended)),
            (None, Some(end)) => format!("Cancels {}", moment(end)),
            (None, None) => format!("The period ends {}", moment(subscription.period_end)),
        };
        let change = subscription.pending_change.as_ref().map(|change| {
            let condition = if change.invoice.is_some() { "once that is paid" } else { "when the period ends" };
            format!("<p>Changes to {} {condition}.</p>", escape(&self.describe(&change.item)))
        });
        let (plan, status) = (escape(&self.describe(&subscription.items[0])), word(subscription.shown_status()));
        format!("<h2>{plan}</h2><p>Status: <strong>{status}</strong>. {when}.</p>{}", change.unwrap_or_default())
    }
}

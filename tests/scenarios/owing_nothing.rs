//! A subscription that owes nothing yet has access.

use crate::world::*;

fn buy_with_a_billing_date(w: &mut World, dashboard: bool) -> Made {
    let pro = w.pro();
    w.buy_with(&pro, |order| (order.billing_cycle_anchor, order.dashboard) = (Some(time("2027-04-21")), dashboard))
}

#[test]
fn a_billing_date_ahead_gives_the_plan_now_and_credits_with_the_first_payment() {
    for dashboard in [false, true] {
        every_order(SHAPES, |w| {
            buy_with_a_billing_date(w, dashboard);
            w.shows("plan=pro status=active available=0 paid_through=null next_grant_at=2027-04-21");
            // The first invoice is a draft for an hour.
            w.wait_until("2027-04-21");
            w.shows("plan=pro status=active available=0");
            w.wait(HOUR);
            w.shows("plan=pro status=active available=500 paid_through=2027-05-21");
        });
    }
}

#[test]
fn its_owner_can_change_the_plan() {
    once(STRIPE, |w| {
        buy_with_a_billing_date(w, true);
        let body = json!({"price": w.max().price, "success_url": "https://app.example/thanks"});
        w.post("/checkouts", body).shows("kind=plan_change");
    });
}

#[test]
fn a_first_payment_that_fails_on_that_date_has_grace() {
    every_order(STRIPE, |w| {
        let bought = buy_with_a_billing_date(w, true);
        w.fail_renewal(&bought);
        w.shows("plan=pro status=grace available=0 grace_until=2027-04-28T10:00:00Z");
    });
}

#[test]
fn a_free_product_gives_its_credits_once_with_or_without_an_order() {
    for by_api in [true, false] {
        every_order(POLAR, |w| {
            let hobby = w.monthly(0, "plan=hobby credits=50");
            let bought = w.buy_with(&hobby, |order| order.dashboard = by_api);
            assert_eq!(bought.payment.is_empty(), by_api);
            w.shows("plan=hobby status=active available=50");
            w.spend(20);
            w.renew(&bought);
            w.ledger_is("allowance+50 spend-20 expiry-30 allowance+50");
        });
    }
}

#[test]
fn a_free_subscriber_who_upgrades_gets_the_difference() {
    every_order(POLAR, |w| {
        let (hobby, pro) = (w.monthly(0, "plan=hobby credits=50"), w.pro());
        let bought = w.buy_with(&hobby, |order| order.dashboard = true);
        w.wait(15 * DAY);
        w.change(&bought, &pro, Proration::AlwaysInvoice);
        w.shows("plan=pro available=275");
    });
}

#[test]
fn grace_for_a_sent_invoice_runs_from_its_due_date() {
    every_order(SHAPES, |w| {
        let pro = w.pro();
        let bought = w.buy_with(&pro, |order| order.send_invoice = true);
        w.pay(&bought);
        w.renew(&bought);
        w.wait(30 * DAY + HOUR);
        let grace = "status=grace payment_failed_at=2027-05-31T10:00:00Z grace_until=2027-06-07T10:00:00Z";
        w.shows(grace).shows("plan=pro available=500");
        // The next invoice has been sent by now, and is not due yet.
        w.wait(3 * DAY);
        w.shows(grace);
        w.wait(4 * DAY);
        w.shows("plan=free status=suspended");
    });
}

#[test]
fn a_missed_due_date_still_counts_while_collection_is_paused() {
    once(SHAPES, |w| {
        let (pro, max) = (w.pro_annual(), w.yearly(60_000, "plan=max credits=2000"));
        let bought = w.buy_with(&pro, |order| order.send_invoice = true);
        w.pay(&bought);
        w.change(&bought, &max, Proration::AlwaysInvoice);
        w.wait(31 * DAY);
        let grace = "status=grace payment_failed_at=2027-05-01T09:00:00Z grace_until=2028-04-01T09:00:00Z";
        w.shows(grace);
        w.act(Action::PauseCollection { subscription: bought.subscription, behavior: PauseBehavior::KeepAsDraft });
        w.shows(grace);
    });
}

//! Where Polar differs from what one would expect.

use super::managing::restrict;
use crate::world::*;

fn by_link(w: &mut World, product: &Made) -> Made {
    w.buy_with(product, |order| order.account_in = AccountPlace::CheckoutMetadata("reference_id".into()))
}

#[test]
fn a_checkout_link_names_its_account_by_reference_id() {
    every_order(POLAR, |w| {
        let (pro, pack) = (w.pro(), w.pack());
        let bought = by_link(w, &pro);
        by_link(w, &pack);
        w.renew(&bought);
        w.shows("plan=pro allowance=500 purchased=1000 paid_through=2027-06-01");
    });
}

#[test]
fn a_links_checkout_counts_only_through_its_order() {
    once(POLAR, |w| {
        let pack = w.pack();
        let paying = w.buy_with(&pack, |order| order.payment = Attempt::Delay);
        w.admin_get("/accounts/ada").shows("checkouts=");
        w.act(Action::SettleDebit { payment: paying.payment, succeeds: true });
        w.admin_get("/accounts/ada").shows("checkouts.0.status=fulfilled account.credits.purchased=1000");
    });
}

fn team(w: &mut World) -> Made {
    let price = NewPrice { amount: 2000, interval: Some(Interval::Month), per_seat: true, ..NewPrice::default() };
    let (provider, metadata) = (Provider::Polar, keys("plan=team credits=500 limit_seats=quantity"));
    w.unheard(Action::DefineProduct(NewProduct { provider, metadata, price, ..NewProduct::default() }))
}

#[test]
fn a_renewal_that_is_read_late_grants_the_seats_that_it_paid_for() {
    once(POLAR, |w| {
        let team = team(w);
        let page = w.click_with(&team, &json!({"quantity": 2})).ok();
        let subscription = w.submit(&page, Attempt::Pay).subscription;
        w.deliver();
        w.spend(1000);
        w.unheard(Action::Renew { subscription: subscription.clone() });
        let order: Value = serde_json::from_slice(&w.take_payment().body).unwrap();
        order.shows("data.seats=null data.billing_reason=subscription_cycle");
        w.skip(DAY);
        let proration = Proration::CreateProrations;
        w.act(Action::ChangePlan(PlanChange { subscription, quantity: Some(9), proration, ..PlanChange::default() }));
        // The click reads the order from Polar, with the nine seats that the subscription has now.
        w.click_with(&team, &json!({"quantity": 9})).refused(409, "already_subscribed");
        w.shows("limits.seats=9 available=1000 paid_through=2027-06-01");
    });
}

/// Clicks on "buy" and on Pay, and closes the 3-D Secure prompt.
fn abandon_authentication(w: &mut World, product: &Made) -> Value {
    let page = w.click(product).ok();
    let checkout = w.behind(&page).id;
    w.act(Action::AbandonAuthentication { checkout });
    page
}

#[test]
fn a_closed_authentication_prompt_blocks_no_purchase() {
    once(BOTH, |w| {
        let (pro, max) = (w.pro(), w.max());
        let page = abandon_authentication(w, &pro);
        w.success_page(&page).shows("status=open");
        assert_eq!(w.click(&pro).ok(), page);
        let other = w.click_with(&max, &json!({"replace": true})).ok();
        w.submit(&other, Attempt::Pay);
        w.deliver();
        w.shows("plan=max available=2000");
    });
}

#[test]
fn a_closed_authentication_prompt_runs_out_and_blocks_no_deletion() {
    once(POLAR, |w| {
        let pro = w.pro();
        let page = abandon_authentication(w, &pro);
        w.wait(DAY);
        w.success_page(&page).shows("status=expired");
        let late = Action::CompleteCheckout { checkout: w.behind(&page).id, payment: Attempt::Pay, percent_off: 0 };
        assert_eq!(w.outside().sandbox.act(late).unwrap_err().0, "This checkout is no longer open.");
        assert_ne!(abandon_authentication(w, &pro)["url"], page["url"]);
        w.fetch(request("DELETE", &w.path(""), API_KEY, &Value::Null)).ok();
    });
}

#[test]
fn a_payment_that_may_have_followed_the_prompt_still_blocks_another() {
    for is_paying in [true, false] {
        once(POLAR, |w| {
            let (pro, max) = (w.pro(), w.max());
            let page = abandon_authentication(w, &pro);
            if is_paying {
                w.submit(&page, Attempt::Delay);
            } else {
                restrict(w, "payments:read");
            }
            w.click_with(&max, &json!({"replace": true})).refused(409, "already_subscribed");
        });
    }
}

#[test]
fn an_address_whose_domain_takes_no_mail_is_left_for_the_buyer_to_type() {
    once(POLAR, |w| {
        let pro = w.pro();
        let page = w.click_with(&pro, &json!({"email": "ada@nowhere.invalid"})).ok();
        assert_eq!(w.behind(&page).email, None);
        w.submit(&page, Attempt::Pay);
        w.success_page(&page).shows("status=fulfilled");
    });
}

#[test]
fn a_removed_api_version_is_named_and_is_not_taken_for_a_missing_object() {
    once(POLAR, |w| {
        let (pro, there) = (w.pro(), w.elsewhere(World::pro));
        let page = w.click(&pro).ok();
        w.submit(&page, Attempt::Pay);
        w.set("POLAR_API_VERSION", "2025-10");
        for product in [&pro, &there] {
            let refusal = w.click_with(product, &json!({"replace": true})).refused(502, "provider_error");
            refusal.shows("detail~POLAR_API_VERSION detail~2025-10");
        }
        w.set("POLAR_API_VERSION", "2027-01");
        w.success_page(&page).shows("status=fulfilled");
    });
}

#[test]
fn a_token_that_is_refused_may_have_expired() {
    once(POLAR, |w| {
        let pro = w.pro();
        w.set("POLAR_ACCESS_TOKEN", "polar_oat_of_last_month");
        w.click(&pro).refused(502, "provider_error").shows("detail~POLAR_ACCESS_TOKEN detail~expired");
    });
}

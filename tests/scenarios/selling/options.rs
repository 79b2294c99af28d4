//! Packs, trials, promotion codes, tax, and what is not on sale.

use crate::world::*;

#[test]
fn a_pack_can_be_bought_again_and_beside_any_subscription_checkout() {
    once(BOTH, |w| {
        let (pro, pack, large) = (w.pro(), w.pack(), w.product(5000, None, keys("credits=6000")));
        w.click(&pro).ok();
        w.click(&large).shows("kind=checkout");
        let first = w.click(&pack).ok();
        assert_eq!(w.click(&pack).ok(), first);
        w.skip(MINUTE);
        w.submit(&first, Attempt::Pay);
        w.skip(MINUTE);
        let second = w.click(&pack).ok();
        assert_ne!(second["url"], first["url"]);
        w.shows("purchased=1000");
        w.submit(&second, Attempt::Pay);
        w.deliver();
        w.ledger_is("purchase+1000 purchase+1000");
    });
}

#[test]
fn a_quantity_multiplies_a_pack_where_the_price_can_have_one() {
    once(BOTH, |w| {
        let pack = w.pack();
        let reply = w.click_with(&pack, &json!({"quantity": 3}));
        if w.is_polar() {
            reply.refused(400, "invalid_request").shows("detail~quantity");
            return;
        }
        w.submit(&reply.body, Attempt::Pay);
        w.success_page(&reply.body).shows("status=fulfilled amount=3000");
        w.shows("purchased=3000");
    });
}

#[test]
fn a_trial_is_offered_once_in_an_accounts_life_at_either_provider() {
    once(BOTH, |w| {
        let pro = w.monthly(2000, "plan=pro credits=500 trial_credits=50");
        let (there, trial) = (w.elsewhere(World::pro), json!({"trial_days": 14}));
        let page = w.click_with(&pro, &trial).ok();
        let first = w.submit(&page, Attempt::Pay);
        w.success_page(&page).shows("status=fulfilled");
        w.shows("status=trialing available=50 current_period_end=2027-04-15");
        w.cancel(&first, When::Now);
        for product in [&pro, &there] {
            let page = w.click_with(product, &trial).ok();
            let bought = w.submit(&page, Attempt::Pay);
            w.deliver();
            w.shows("status=active available=500");
            w.cancel(&bought, When::Now);
        }
    });
}

#[test]
fn a_trial_that_began_and_ended_unheard_counts() {
    once(BOTH, |w| {
        let (pro, trial) = (w.pro(), json!({"trial_days": 14}));
        let page = w.click_with(&pro, &trial).ok();
        let subscription = w.submit(&page, Attempt::Pay).subscription;
        w.skip(DAY);
        w.unheard(Action::Cancel { subscription, when: When::Now });
        let page = w.click_with(&pro, &trial).ok();
        assert_eq!(w.behind(&page).cart.trial_days, None);
    });
}

#[test]
fn promotion_codes_are_passed_on_and_a_total_of_nothing_still_grants() {
    for allowed in [true, false] {
        once(BOTH, |w| {
            for product in [w.pro(), w.pack()] {
                let page = w.click_with(&product, &json!({"allow_promotion_codes": allowed})).ok();
                let checkout = w.behind(&page);
                assert_eq!(checkout.allow_promotion_codes, allowed);
                let percent_off = if allowed { 100 } else { 0 };
                w.unheard(Action::CompleteCheckout { checkout: checkout.id, payment: Attempt::Pay, percent_off });
                assert_eq!(w.success_page(&page).shows("status=fulfilled").body["amount"] == 0, allowed);
            }
            w.shows("allowance=500 purchased=1000");
        });
    }
}

#[test]
fn what_is_not_on_sale_is_refused_before_anything_is_made() {
    once(BOTH, |w| {
        let (foreign, unreadable, archived) = (w.monthly(900, "colour=red"), w.monthly(900, "credits=5k"), w.pro());
        w.unheard(Action::Archive { id: archived.product.clone() });
        let unknown = Made { price: archived.price.replace('0', "9"), ..Made::default() };
        for product in [&foreign, &archived, &unknown] {
            w.click(product).refused(400, "invalid_request").shows("detail~price");
        }
        let catalogue_key = Made { price: "pro.monthly".into(), ..Made::default() };
        w.click(&catalogue_key).refused(400, "invalid_request").shows("detail~price detail~pro.monthly");
        let detail = format!("detail~{} detail~credits detail~5k", unreadable.product);
        w.click(&unreadable).refused(400, "invalid_request").shows(&detail);
        assert_eq!(w.census(), [0, 0, 0]);
    });
}

#[test]
fn a_bad_field_is_named() {
    once(BOTH, |w| {
        let pro = w.pro();
        let bad = json!({"success_url": "thanks", "cancel_url": "javascript:1", "provider": "paddle", "quantity": 0,
            "trial_days": 731, "replace": "yes", "price": "", "currency": "dollars", "customer_ip_address": "unknown",
            "automatic_tax": 1, "trial_without_card": "no"});
        for (name, value) in bad.as_object().unwrap() {
            w.click_with(&pro, &json!({name: value})).refused(400, "invalid_request").shows(&format!("detail~{name}"));
        }
    });
}

#[test]
fn the_checkouts_id_joins_the_query_of_the_success_url() {
    once(BOTH, |w| {
        let pro = w.pro();
        let page = w.click_with(&pro, &json!({"success_url": "https://app.example/?a=b&c=%20#/done?x"})).ok();
        let expected = format!("https://app.example/?a=b&c=%20&checkout={}#/done?x", page.text("id"));
        assert_eq!(w.behind(&page).success_url, Some(expected));
    });
}

#[test]
fn a_trial_without_a_card_ends_unless_one_is_added() {
    for (adds_card, expected) in [(false, "plan=free status=ended available=0"), (true, "status=active available=500")]
    {
        once(STRIPE, |w| {
            let pro = w.monthly(2000, "plan=pro credits=500 trial_credits=50");
            let page = w.click_with(&pro, &json!({"trial_days": 14, "trial_without_card": true})).ok();
            let bought = w.submit(&page, Attempt::Pay);
            w.deliver();
            w.shows("status=trialing available=50");
            if adds_card {
                w.card_works(&bought, true);
            }
            w.wait(15 * DAY);
            w.shows(expected);
        });
    }
}

#[test]
fn a_card_is_taken_where_there_is_no_trial_or_no_other_way() {
    once(BOTH, |w| {
        let (pro, pack, is_polar) = (w.pro(), w.pack(), w.is_polar());
        for (product, days) in [(&pack, 14), (&pro, if is_polar { 14 } else { 0 })] {
            let page = w.click_with(product, &json!({"trial_days": days, "trial_without_card": true})).ok();
            assert_eq!(w.behind(&page).cart.without_card, None);
        }
    });
}

#[test]
fn automatic_tax_is_accepted_for_a_customer_who_has_no_address() {
    once(BOTH, |w| {
        for product in [w.pro(), w.pack()] {
            let page = w.click_with(&product, &json!({"automatic_tax": true})).ok();
            assert_eq!(w.behind(&page).tax == Tax::Automatic, !w.is_polar());
        }
    });
}

#[test]
fn managed_payments_follows_our_setting_and_not_the_accounts_default() {
    once(STRIPE, |w| {
        w.outside().sandbox.settings.stripe_managed_payments = true;
        let (pro, pack) = (w.pro(), w.pack());
        let page = w.click(&pro).ok();
        assert_eq!(w.behind(&page).tax, Tax::Merchant);

        w.set("STRIPE_MANAGED_PAYMENTS", "True");
        w.click(&pack).refused(502, "provider_error").shows("detail~tax");
        w.unheard(Action::SetTaxCode { product: pack.product.clone(), tax_code: "txcd_10103000".into() });
        let page = w.click_with(&pack, &json!({"automatic_tax": true})).ok();
        assert_eq!(w.behind(&page).tax, Tax::ManagedPayments);

        w.set("STRIPE_MANAGED_PAYMENTS", "maybe");
        w.click(&pack).refused(503, "not_configured").shows("detail~STRIPE_MANAGED_PAYMENTS");
    });
}

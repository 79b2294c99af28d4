//! Whose payment it is.

use crate::world::*;

fn shows_for(w: &mut World, account: &str, expected: &str) {
    w.account = account.into();
    w.shows(expected);
}

#[test]
fn the_account_can_be_named_in_any_of_its_places() {
    let places = [
        AccountPlace::Metadata("user_id".into()),
        AccountPlace::Metadata("userId".into()),
        AccountPlace::CheckoutMetadata("account_id".into()),
        AccountPlace::Reference,
    ];
    for place in places {
        every_order(ALL, |w| {
            let (pro, pack) = (w.pro(), w.pack());
            let bought = w.buy_with(&pro, |order| order.account_in = place.clone());
            w.buy_with(&pack, |order| order.account_in = place.clone());
            w.shows("plan=pro available=1500");
            w.spend(500);
            w.renew(&bought);
            w.shows("available=1500");
        });
    }
}

#[test]
fn metadata_comes_before_the_reference() {
    once(BOTH, |w| {
        let pack = w.pack();
        w.unheard(Action::Buy(w.order(&pack)));
        let paid = w.take_payment();
        w.send_edited(&paid, |event| match event["data"].get_mut("object") {
            Some(session) => session["client_reference_id"] = json!("ben"),
            None => event["data"]["customer"]["external_id"] = json!("ben"),
        });
        shows_for(w, "ada", "available=1000");
        shows_for(w, "ben", "available=0");
    });
}

#[test]
fn a_purchase_that_names_nobody_goes_to_the_customers_first_account() {
    once(ALL, |w| {
        let (pack, pro) = (w.pack(), w.pro());
        let customer = Some(w.buy(&pack).customer);
        w.act(Action::Buy(Purchase { customer: customer.clone(), account: Some("ben".into()), ..purchase(&pack) }));
        w.act(Action::Buy(Purchase { customer, dashboard: !w.is_polar(), ..purchase(&pro) }));
        shows_for(w, "ada", "plan=pro allowance=500 purchased=1000");
        shows_for(w, "ben", "plan=free available=1000");
    });
}

#[test]
fn one_customer_can_pay_for_two_accounts() {
    once(ALL, |w| {
        let (pro, max) = (w.buy_pro(), w.max());
        w.account = "ben".into();
        let bens = w.buy_with(&max, |order| order.customer = Some(pro.customer));
        w.spend(2000);
        w.renew(&bens);
        shows_for(w, "ben", "plan=max available=2000");
        shows_for(w, "ada", "plan=pro available=500");
    });
}

#[test]
fn an_unmatched_payment_is_applied_once_its_customer_is_linked() {
    once(ALL, |w| {
        let (pro, pack) = (w.pro(), w.pack());
        let nameless = w.unheard(Action::Buy(purchase(&pro)));
        let paid = w.take_payment();
        w.send(&paid).shows("received=true");
        w.stored(&paid).shows("status=unmatched account_id=null");
        w.wait(2 * DAY);
        w.buy_with(&pack, |order| order.customer = Some(nameless.customer));
        w.wait(MINUTE);
        w.shows("plan=pro available=1500");
        w.stored(&paid).shows("status=done account_id=ada");
    });
}

#[test]
fn a_payment_that_waited_until_its_payload_was_erased_is_applied_by_a_reconciliation_that_rereads() {
    once(ALL, |w| {
        w.cron(RETRY_CRON);
        let pack = w.pack();
        let customer = Some(w.act(Action::Buy(purchase(&pack))).customer);
        for days in [1, 2, 97] {
            w.wait(days * DAY);
            w.cron(RETRY_CRON);
        }
        w.wait(HOUR);
        w.buy_with(&pack, |order| order.customer = customer);
        w.wait(MINUTE);
        w.shows("purchased=1000");
        w.reconcile(json!({"repair": true, "reread_keys": true}));
        w.shows("purchased=2000");
    });
}

#[test]
fn a_nameless_purchase_and_the_one_that_links_it_in_any_order() {
    every_order(ALL, |w| {
        let (pro, pack) = (w.pro(), w.pack());
        let customer = Some(w.unheard(Action::Buy(purchase(&pro))).customer);
        w.buy_with(&pack, |order| order.customer = customer);
        w.wait(MINUTE);
        w.shows("plan=pro available=1500");
    });
}

#[test]
fn a_dashboard_subscription_is_applied_once_its_metadata_names_the_account() {
    once(SHAPES, |w| {
        let pro = w.pro();
        let bought = w.act(Action::Buy(Purchase { dashboard: true, ..purchase(&pro) }));
        w.shows("plan=free");
        w.edit(&bought.subscription, "account_id=ada");
        w.wait(MINUTE);
        w.shows("plan=pro available=500");
        w.admin_get("/events?status=unmatched").shows("data=");
    });
}

#[test]
fn an_operators_link_comes_before_metadata() {
    once(ALL, |w| {
        let (provider, pack) = (w.setup.provider, w.pack());
        let customer = w.act(Action::CreateCustomer { provider, email: None, external_id: None }).customer;
        w.admin_post("/links", json!({"provider": provider, "customer": customer, "account_id": "ben"})).ok();
        w.buy_with(&pack, |order| order.customer = Some(customer));
        shows_for(w, "ada", "available=0");
        shows_for(w, "ben", "available=1000");
    });
}

#[test]
fn events_of_the_other_mode_or_a_connect_account_are_ignored() {
    for (field, value) in [("livemode", json!(true)), ("account", json!("acct_1"))] {
        once(SHAPES, |w| {
            let pack = w.pack();
            w.unheard(Action::Buy(w.order(&pack)));
            let paid = w.take_payment();
            w.send_edited(&paid, |event| event[field] = value.clone()).shows("received=true");
            assert!(w.stored(&paid).shows("status=ignored")["ignored_reason"].is_string());
            w.shows("available=0");
        });
    }
}

#[test]
fn an_account_id_is_any_text_and_case_counts() {
    once(BOTH, |w| {
        for account in ["Ünï/码 %2F?#&'\"🙂", "Ada", &"é".repeat(200)] {
            w.account = account.into();
            w.buy_pack();
            w.spend(1);
            assert_eq!(w.shows("available=999")["id"], account);
        }
        shows_for(w, "ada", "available=0");
    });
}

#[test]
fn an_unmatched_event_that_comes_again_days_later_and_fails_is_still_retried() {
    once(STRIPE, |w| {
        let pro = w.pro();
        w.unheard(Action::Buy(purchase(&pro)));
        let paid = w.take_payment();
        w.send(&paid).ok();
        w.skip(3 * DAY);
        w.provider_answers(Some(500));
        w.send(&paid).ok();
        w.stored(&paid).shows("status=failed");
        w.provider_answers(None);
        w.wait(HOUR);
        w.stored(&paid).shows("status=unmatched");
    });
}

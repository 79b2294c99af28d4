//! What links, imports and passes refuse, and what their previews show.

use tallyhook_testkit::Shuffled;

use crate::world::*;

fn link(w: &World, customer: &str) -> Value {
    json!({"account_id": w.account, "provider": w.provider_name(), "customer": customer})
}

fn import(w: &mut World, customer: &str) -> Value {
    let mut body = link(w, customer);
    (body["as_of"], body["allowance"], body["purchased"]) = (json!(format_time(w.now())), json!(120), json!(300));
    body
}

fn dry(body: &Value) -> Value {
    let mut body = body.clone();
    body["dry_run"] = json!(true);
    body
}

/// Checks that the dry run changes nothing, and that the real one then gives what it showed.
#[track_caller]
fn comes_true(w: &mut World, route: &str, body: Value, expected: &str) -> Value {
    let before = w.admin_get("/accounts/ada").ok();
    let preview = w.admin_post(route, dry(&body)).ok()["preview"].take();
    assert_eq!(w.admin_get("/accounts/ada").ok(), before);
    w.admin_post(route, body).shows("preview=null");
    w.worker().drain_queue();
    is_as_forecast(w, &preview["result"], expected);
    preview
}

#[track_caller]
fn is_as_forecast(w: &mut World, result: &Value, expected: &str) {
    let account = w.shows(expected);
    assert_eq!(result["plan"], account["plan"]);
    for (name, balance) in account["balances"].as_object().unwrap() {
        for field in ["available", "allowance", "purchased", "debt", "unlimited"] {
            assert_eq!(result["balances"][name][field], balance[field], "{name}.{field} in {result}");
        }
    }
}

fn forecast(w: &mut World, change: Value) -> Reply {
    w.admin_post("/accounts/ada/forecast", change)
}

#[test]
fn giving_and_ending_a_pass_come_to_what_was_forecast() {
    once(BOTH, |w| {
        w.set("FREE_PLAN", r#"{"credits": 50}"#);
        w.shows("available=50");
        w.buy_pack();
        let contract = json!({"keys": keys("plan=acme credits=700 credits.images=30 credits.video=unlimited")});
        let result = forecast(w, json!({"give_pass": contract})).ok();
        w.shows("plan=free available=1050");
        let pass = w.post("/passes", contract).ok().text("pass.id");
        is_as_forecast(w, &result, "plan=acme available=1700 balances.images.available=30");

        // The pass was given first, so its credits are spent first, and only the rest of them can go.
        w.wait(HOUR);
        w.buy_pro();
        w.spend(600);
        let result = forecast(w, json!({"end_pass": pass})).ok();
        w.shows("available=1600");
        w.post(&format!("/passes/{pass}/end"), Value::Null).ok();
        is_as_forecast(w, &result, "plan=pro available=1500");
        w.admin_get("/audit").shows("data=");
    });
}

#[test]
fn a_forecast_refuses_what_the_change_would() {
    once(STRIPE, |w| {
        let trial = json!({"keys": keys("plan=pro credits=500 trial_credits=20"), "trial": true, "days": 7});
        forecast(w, json!({"give_pass": trial})).shows("plan=pro balances.credits.available=20");
        w.post("/passes", trial.clone()).shows("account.credits.available=20");
        forecast(w, json!({"give_pass": trial})).refused(409, "trial_used");
        forecast(w, json!({"end_pass": "pass_nope"})).refused(404, "not_found");
        forecast(w, json!({})).refused(400, "invalid_request");
    });
}

#[test]
fn a_customer_that_the_provider_does_not_know_is_refused_in_a_dry_run_too() {
    once(BOTH, |w| {
        let (own, other) = w.as_account("ben", |w| (w.buy_pack(), w.elsewhere(World::buy_pack)));
        let (unused, longer) = ("00000000-0000-4000-8000-00000000beef", format!("{}0", own.customer));
        for customer in ["cus_nope", "cs_nope", "ada@example.com", unused, &longer, &other.customer, &own.checkout] {
            for (route, body) in [("/links", link(w, customer)), ("/imports", import(w, customer))] {
                for body in [dry(&body), body] {
                    w.admin_post(route, body).refused(400, "invalid_request").shows("detail~`customer`");
                }
            }
        }
        w.admin_get("/accounts/ada").shows("seen=false");
    });
}

#[test]
fn a_customer_is_known_though_it_has_bought_nothing_or_has_been_deleted() {
    once(BOTH, |w| {
        let (provider, email) = (w.setup.provider, Some("new@example.com".into()));
        let new = w.act(Action::CreateCustomer { provider, email, external_id: None }).customer;
        w.admin_post("/links", dry(&link(w, &new))).shows("preview.email=new@example.com preview.subscriptions=");
        let pack = w.pack();
        let customer = w.act(Action::Buy(purchase(&pack))).customer;
        w.act(Action::DeleteCustomer { customer: customer.clone() });
        w.link(&customer).ok();
        w.shows("purchased=1000");
    });
}

#[test]
fn a_token_that_may_not_read_customers_knows_one_by_its_orders() {
    once(POLAR, |w| {
        let (key, pack) = ("polar_oat_narrow", w.pack());
        let customer = w.act(Action::Buy(purchase(&pack))).customer;
        let permissions = ["orders:read", "subscriptions:read", "products:read"].map(String::from).into();
        w.act(Action::CreateKey { key: key.into(), permissions });
        w.set("POLAR_ACCESS_TOKEN", key);
        w.link("00000000-0000-4000-8000-00000000beef").refused(400, "invalid_request");
        w.link(&customer).ok();
        w.shows("purchased=1000");
    });
}

#[test]
fn one_customer_cannot_be_imported_for_two_accounts() {
    once(BOTH, |w| {
        let pro = w.pro();
        let customer = w.act(Action::Buy(purchase(&pro))).customer;
        let (first, second) = (import(w, &customer), w.as_account("ben", |w| import(w, &customer)));
        w.admin_post("/imports", first).ok();
        for body in [dry(&second), second] {
            w.admin_post("/imports", body).refused(409, "customer_linked").shows("detail~ada");
        }
        w.shows("plan=pro available=420");
        w.admin_get("/accounts/ben").shows("seen=false");
    });
}

#[test]
fn of_two_imports_of_one_customer_at_once_one_is_refused_and_gets_nothing_natively() {
    for seed in 0..10 {
        natively(BOTH, |w| {
            let pro = w.pro();
            let customer = w.act(Action::Buy(purchase(&pro))).customer;
            let bodies = ["ada", "ben"].map(|account| w.as_account(account, |w| import(w, &customer)));
            w.native().director = Box::new(Shuffled::new(seed));
            let replies = w.at_once(bodies.map(|body| request("POST", "/v1/admin/imports", ADMIN_KEY, &body)).into());
            assert_eq!(replies.iter().filter(|reply| reply.status == 200).count(), 1);
            for (account, reply) in ["ada", "ben"].into_iter().zip(replies) {
                let expected = if reply.status == 200 { "plan=pro available=420" } else { "plan=free available=0" };
                w.as_account(account, |w| w.shows(expected));
            }
        });
    }
}

#[test]
fn a_links_dry_run_shows_the_subscription_that_would_move_with_what_is_left_of_it() {
    once(ALL, |w| {
        w.grant(7, "bonus");
        let pro = w.as_account("ben", |w| {
            let pro = w.buy_monthly("plan=pro credits=500 credits.images=unlimited");
            w.grant(50, "purchased");
            w.spend(100);
            pro
        });
        let preview = comes_true(w, "/links", link(w, &pro.customer), "plan=pro available=407");
        preview["subscriptions"][0].shows(&format!("id={} plan=pro account_id=ben", pro.subscription));
        comes_true(w, "/links", link(w, &pro.customer), "available=407").shows("subscriptions=");
    });
}

#[test]
fn a_links_dry_run_counts_the_purchases_that_wait_for_it() {
    once(ALL, |w| {
        let customer = super::mending::buy_nameless(w);
        let preview = comes_true(w, "/links", link(w, &customer), "plan=pro allowance=500 purchased=750");
        preview["subscriptions"][0].shows("plan=pro account_id=null");
    });
}

#[test]
fn a_guest_is_previewed_and_linked_by_its_session() {
    once(SHAPES, |w| {
        let (pack, email) = (w.pack(), Some("guest@example.com".into()));
        let session = w.act(Action::Buy(Purchase { guest: true, email, ..purchase(&pack) })).checkout;
        comes_true(w, "/links", link(w, &session), "purchased=1000").shows("email=guest@example.com");
    });
}

#[test]
fn an_imports_dry_run_shows_the_resulting_plan_and_credits_wherever_the_subscription_is() {
    for holder in [None, Some("ada"), Some("old")] {
        for (days_later, allowance) in [(0, 120), (25, 620)] {
            once(BOTH, |w| {
                let pro = w.monthly(2000, "plan=pro credits=500 rollover=300");
                let customer =
                    w.act(Action::Buy(Purchase { account: holder.map(Into::into), ..purchase(&pro) })).customer;
                w.wait(10 * DAY);
                let body = import(w, &customer);
                w.wait(days_later * DAY);
                let expected = format!("plan=pro allowance={allowance} purchased=300");
                comes_true(w, "/imports", body.clone(), &expected);
                comes_true(w, "/imports", body, &expected);
            });
        }
    }
}

#[test]
fn an_imports_dry_run_without_a_customer_shows_that_it_replaces_an_earlier_pack() {
    once(BOTH, |w| {
        w.buy_pack();
        w.skip(DAY);
        let mut body = import(w, "");
        body["customer"] = Value::Null;
        comes_true(w, "/imports", body, "plan=free allowance=120 purchased=300");
    });
}

#[test]
fn a_dry_run_lists_more_subscriptions_than_it_can_read_and_then_shows_no_result_natively() {
    with_shards_natively(0, BOTH, |w| {
        w.account = "ben".into();
        let pro = w.pro();
        let customer = w.buy(&pro).customer;
        for _ in 1..30 {
            w.buy_with(&pro, |order| order.customer = Some(customer.clone()));
        }
        w.account = "ada".into();
        let preview = w.admin_post("/links", dry(&link(w, &customer))).ok()["preview"].take();
        assert_eq!(preview.shows("result=null")["subscriptions"].as_array().unwrap().len(), 30);
    });
}

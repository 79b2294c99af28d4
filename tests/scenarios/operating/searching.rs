//! Finding a buyer, a charge, a type of event and the place of a mistyped key from what an operator has at hand.

use super::looking::search;
use crate::world::*;

const ELISE: &str = "Élise@example.com";

fn buy_as_elise(w: &mut World, product: &Made, adjust: impl FnOnce(&mut Purchase)) -> Made {
    w.buy_with(product, |order| {
        order.email = Some(ELISE.into());
        adjust(order);
    })
}

#[track_caller]
fn is_found(w: &mut World, expected: &str) {
    for typed in [ELISE, "élise@EXAMPLE.com"] {
        search(w, typed).first().expect("a match").shows(expected).shows("email=élise@example.com");
    }
}

#[test]
fn a_buyer_with_a_customer_is_found_with_the_accounts_plan_and_without_the_applied_events() {
    once(ALL, |w| {
        let pro = w.pro();
        buy_as_elise(w, &pro, |_| {});
        is_found(w, "type=customer account_id=ada plan=pro");
        // Polar's checkout from a link counts only through its order, so its own event is an ignored one.
        let is_checkout = |found: &Value| found.text("event_type").starts_with("checkout.");
        let found = search(w, ELISE);
        assert!(found[1..].iter().all(|other| other["status"] == "ignored" && is_checkout(other)), "{found:?}");
    });
}

#[test]
fn the_buyer_of_an_ignored_product_is_found() {
    once(ALL, |w| {
        let foreign = w.product(1000, None, keys("colour=red"));
        buy_as_elise(w, &foreign, |_| {});
        is_found(w, "type=event status=ignored account_id=ada at=2027-04-01");
        // An earlier release kept the address only in the payload.
        w.sql("DELETE FROM event_emails");
        search(w, ELISE)[0].shows("type=event status=ignored");
    });
}

#[test]
fn a_guest_is_found_until_the_account_is_deleted() {
    once(SHAPES, |w| {
        let pack = w.pack();
        buy_as_elise(w, &pack, |order| order.guest = true);
        is_found(w, "account_id=ada status=done event_type=checkout.session.completed");
        w.delete().ok();
        assert_eq!(search(w, ELISE), [Value::Null; 0]);
    });
}

#[test]
fn a_buyer_whose_debit_is_pending_is_found() {
    for account in [None, Some("ada".to_owned())] {
        once(ALL, |w| {
            let pack = w.pack();
            buy_as_elise(w, &pack, |order| (order.payment, order.account) = (Attempt::Delay, account.clone()));
            is_found(w, &format!("provider={}", w.provider_name()));
        });
    }
}

#[test]
fn a_payment_is_found_by_its_charge_or_its_payment_intent() {
    once(SHAPES, |w| {
        let (pro, pack) = (w.buy_pro(), w.buy_pack());
        for (paid, id, amount) in [(&pro, &pro.payment, 2000), (&pack, &pack.checkout, 1000)] {
            for prefix in ["ch_", "pi_"] {
                let found = search(w, &paid.payment.replace("in_", prefix));
                found[0].shows(&format!("type=payment id={id} account_id=ada amount={amount} currency=usd plan=pro"));
            }
        }
        for unknown in ["ch_nope", "pi_nope"] {
            assert_eq!(search(w, unknown), [Value::Null; 0]);
        }
    });
}

#[test]
fn a_match_says_what_it_is() {
    once(BOTH, |w| {
        let pro = w.pro();
        let bought = w.check_out(&pro);
        search(w, "ada")[0].shows("type=account plan=pro email=ada@example.com");
        search(w, &bought.subscription)[0].shows("type=subscription status=active at=2027-04-01");
        search(w, &bought.checkout)[0].shows("type=checkout status=fulfilled amount=2000 currency=usd");
    });
}

#[test]
fn an_events_type_may_be_typed_in_part_but_a_whole_one_means_only_itself() {
    once(STRIPE, |w| {
        let bought = [w.buy_pro(), w.elsewhere(World::buy_pro)];
        for one in &bought {
            w.cancel(one, When::PeriodEnd);
        }
        for (typed, expected) in [
            ("Invoice%20paid", "invoice.paid"),
            ("subscription.updated", "subscription.updated"),
            ("subscription%20upd", "customer.subscription.updated subscription.updated"),
            ("nothing", ""),
            ("%25", ""),
        ] {
            let types = w.listed(&format!("/events?type={typed}")).into_iter().map(|event| event.text("type"));
            let types: Vec<_> = types.collect::<std::collections::BTreeSet<_>>().into_iter().collect();
            assert_eq!(types.join(" "), expected, "{typed}");
        }
        w.admin_post("/replays", json!({"type": "Invoice paid"})).shows("count=1");
        w.admin_post("/replays", json!({"type": ""})).shows("count=0");
    });
}

fn plans(w: &mut World) -> Value {
    w.fetch(request("GET", "/v1/plans?fresh=true", API_KEY, &Value::Null)).ok()
}

#[test]
fn a_fault_in_a_products_keys_names_the_product() {
    once(BOTH, |w| {
        let product = w.monthly(2000, "plan=pro credits=5k rollovers=1").product;
        let plans = plans(w);
        for fault in [&plans["problems"][0], &plans["warnings"][0]] {
            assert_eq!(fault.shows(&format!("product={product} price=null"))["name"], "A product");
        }
    });
}

#[test]
fn a_fault_in_a_prices_keys_is_blamed_on_the_price() {
    once(STRIPE, |w| {
        let Made { product, price, .. } = w.pro();
        w.edit(&price, "credits=5k rollovers=1");
        let plans = plans(w);
        for fault in [&plans["problems"][0], &plans["warnings"][0]] {
            fault.shows(&format!("product={product} price={price} detail~{price}"));
        }
    });
}

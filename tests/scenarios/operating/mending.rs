//! The attempt log, old payloads, replays and links.

use super::{FAULTS, at_every_step};
use crate::world::*;

/// The payment of a pack whose `credits` cannot be read, and that product.
pub(super) fn failing_payment(w: &mut World) -> (Event, Made) {
    let pack = w.product(1000, None, keys("credits=5k"));
    w.unheard(Action::Buy(w.order(&pack)));
    let paid = w.take_payment();
    w.send(&paid).ok();
    (paid, pack)
}

#[test]
fn every_attempt_is_recorded_and_the_waits_grow_until_the_event_is_dead() {
    once(BOTH, |w| {
        let (paid, _) = failing_payment(w);
        w.run_for(3 * HOUR);
        w.wait_until("2027-04-02T08:59:00Z");
        w.stored(&paid).shows("status=failed account_id=ada last_error~5k");
        w.wait(HOUR);
        let dead = w.stored(&paid);
        let log = dead.shows("status=dead")["attempt_log"].as_array().unwrap();
        assert_eq!(dead["attempts"], log.len());
        for (attempt, number) in log.iter().zip(1..) {
            let result = if number == log.len() { "dead" } else { "failed" };
            attempt.shows(&format!("number={number} result={result} error_code=unreadable_product message~5k"));
            assert!(time(&attempt.text("ended_at")) >= time(&attempt.text("started_at")));
        }
        let started = |number: usize| time(&log[number].text("started_at"));
        let waits: Vec<i64> = (1..log.len()).map(|number| started(number) - started(number - 1)).collect();
        assert!(waits[0] <= MINUTE && waits[..7].is_sorted() && waits[6] > 15 * MINUTE, "{waits:?}");
        assert!(waits.iter().all(|wait| *wait <= HOUR), "{waits:?}");
        w.crons_after(HOUR);
        assert_eq!(w.stored(&paid), dead);
    });
}

#[test]
fn an_attempt_that_died_shows_no_end_and_each_names_its_version_natively() {
    natively(BOTH, |w| {
        let paid = w.unheard_pack();
        w.set("WORKER_VERSION", "one");
        w.worker().fail_batches(Commit::Before, 1, 100);
        w.send(&paid).ok();
        w.worker().fail_batches(Commit::Before, 0, 0);
        w.set("WORKER_VERSION", "two");
        w.wait(MINUTE);
        let log = &w.stored(&paid)["attempt_log"];
        log.shows("0.result=null 0.ended_at=null 0.worker_version=one 1.result=done 1.worker_version=two");
    });
}

#[test]
fn old_payloads_are_erased_and_their_ids_stay() {
    once(BOTH, |w| {
        let old = w.unheard_pack();
        w.send(&old).ok();
        w.crons_after(89 * DAY);
        assert_eq!(w.stored(&old)["payload"], serde_json::from_slice::<Value>(&old.body).unwrap());
        let new = w.unheard_pack();
        w.send(&new).ok();
        w.crons_after(2 * DAY);
        w.send(&old).ok();
        w.stored(&old).shows("status=done attempts=1 payload=null");
        assert!(w.stored(&new)["payload"].is_object());
        w.admin_post("/replays", json!({"object": old.object})).shows("count=0");
        w.shows("available=2000");
    });
}

#[test]
fn a_payload_that_was_still_being_tried_is_erased_afterwards() {
    once(BOTH, |w| {
        w.set("PAYLOAD_RETENTION_DAYS", "1");
        let (paid, _) = failing_payment(w);
        w.wait(DAY + HOUR);
        replay(w, json!({"status": "dead"}));
        w.cron(RETRY_CRON);
        assert!(w.stored(&paid).shows("status=failed")["payload"].is_object());
        w.wait(DAY + HOUR);
        w.cron(RETRY_CRON);
        w.stored(&paid).shows("status=dead payload=null");
    });
}

pub fn replay(w: &mut World, mut filters: Value) -> Value {
    filters["confirm"] = w.admin_post("/replays", filters.clone()).shows("replayed=false").body["token"].clone();
    let replayed = w.admin_post("/replays", filters).ok();
    w.worker().drain_queue();
    replayed
}

#[test]
fn a_replay_lists_first_and_runs_only_when_confirmed() {
    once(BOTH, |w| {
        let (paid, pack) = failing_payment(w);
        w.wait(DAY + HOUR);
        w.edit(&pack.product, "credits=5000");
        let filters =
            json!({"status": "dead", "type": paid.kind, "object": paid.object, "since": START, "until": START});
        w.admin_post("/replays", filters.clone()).shows(&format!("count=1 events.0.id={}", paid.id));
        w.wait(HOUR);
        w.shows("available=0");
        replay(w, filters).shows("count=1 replayed=true");
        w.stored(&paid).shows("status=done last_error=null");
        w.shows("available=5000");
    });
}

#[test]
fn a_purchase_of_a_product_that_had_no_keys_is_listed_with_its_account_and_grants_on_replay() {
    for interval in [None, Some(Interval::Month)] {
        once(BOTH, |w| {
            let product = w.product(1000, interval, keys("colour=red"));
            w.buy(&product);
            w.skip(HOUR);
            w.edit(&product.product, "credits=1000");
            replay(w, json!({"account_id": "ada", "status": "ignored"}));
            w.shows("available=1000");
        });
    }
}

#[test]
fn a_replay_is_refused_if_the_selection_has_changed() {
    once(BOTH, |w| {
        let paid = w.unheard_pack();
        w.send(&paid).ok();
        let token = w.admin_post("/replays", json!({"account_id": "ada"})).text("token");
        w.buy_pack();
        w.admin_post("/replays", json!({"account_id": "ada", "confirm": token})).refused(409, "selection_changed");
        w.admin_post("/replays", json!({"confirm": ""})).refused(409, "selection_changed");
        w.admin_post("/replays", json!({"acount_id": "ada"})).refused(400, "invalid_request");
        w.wait(MINUTE);
        w.stored(&paid).shows("attempts=1");
    });
}

#[test]
fn replaying_a_whole_history_changes_nothing() {
    once(ALL, |w| {
        let (pro, pack, max) = (w.buy_pro(), w.buy_pack(), w.max());
        let refunded = w.refund(&pack, Some(300));
        w.spend(700);
        w.end_refund(&refunded, RefundStatus::Failed);
        w.fail_renewal(&pro);
        w.pay(&pro);
        w.card_works(&pro, true);
        w.change(&pro, &max, Proration::AlwaysInvoice);
        let before = (w.shows("plan=max status=active"), w.ledger());
        let count = replay(w, json!({}))["count"].clone();
        let events = w.listed("/events?limit=200");
        assert_eq!(count, events.len());
        assert!(events.iter().all(|event| event["attempts"] == 2 && event["last_error"].is_null()), "{events:?}");
        assert_eq!((w.get("").ok(), w.ledger()), before);
    });
}

pub(super) fn buy_nameless(w: &mut World) -> String {
    let (pro, pack) = (w.pro(), w.pack());
    let customer = w.act(Action::Buy(purchase(&pro))).customer;
    let paid = w.act(Action::Buy(Purchase { customer: Some(customer.clone()), ..purchase(&pack) }));
    w.refund(&paid, Some(250));
    customer
}

#[test]
fn a_link_applies_the_customers_unmatched_events() {
    once(ALL, |w| {
        let customer = buy_nameless(w);
        let unmatched = w.listed("/events?status=unmatched").len();
        let body = json!({"provider": w.provider_name(), "customer": customer, "account_id": "ada", "dry_run": true});
        let preview = w.admin_post("/links", body).ok();
        assert_eq!(
            preview.shows("linked=false previous_account_id=null")["events"].as_array().unwrap().len(),
            unmatched
        );
        w.shows("plan=free");
        w.link(&customer).shows("linked=true");
        w.worker().drain_queue();
        w.shows("plan=pro allowance=500 purchased=750");
        w.admin_get("/events?status=unmatched").shows("data=");
        w.link(&customer).shows("previous_account_id=ada events=");
        w.shows("available=1250");
    });
}

#[test]
fn a_guests_purchase_can_be_linked() {
    once(STRIPE, |w| {
        let pack = w.pack();
        w.act(Action::Buy(Purchase { guest: true, ..purchase(&pack) }));
        let customer = w.listed("/events?status=unmatched")[0].text("customer");
        w.link(&customer).ok();
        w.shows("purchased=1000");
        w.click(&pack).shows("kind=checkout");
    });
}

#[test]
fn a_link_moves_a_subscription_that_went_to_the_wrong_account() {
    once(BOTH, |w| {
        let pro = w.as_account("ben", World::buy_pro);
        w.link(&pro.customer).shows("previous_account_id=ben");
        w.shows("plan=pro");
        w.as_account("ben", |w| w.shows("plan=free available=0"));
        w.renew(&pro);
        w.shows("plan=pro available=500");
        w.as_account("ben", |w| w.shows("plan=free available=0"));
    });
}

#[test]
fn whatever_any_call_of_a_link_meets_it_can_be_sent_again_natively() {
    at_every_step(BOTH, &FAULTS[..3], |w, mishap| {
        let customer = buy_nameless(w);
        let body = json!({"provider": w.provider_name(), "customer": customer, "account_id": "ada"});
        mishap.request(w, request("POST", "/v1/admin/links", ADMIN_KEY, &body));
        w.link(&customer).ok();
        w.wait(5 * MINUTE);
        w.shows("plan=pro allowance=500 purchased=750");
    });
}

//! Many spends in one request.

use crate::operating::{FAULTS, at_every_step};
use std::collections::BTreeSet;

use tallyhook::store::layout::shard_of;

use crate::world::*;

fn spend(account: &str, key: &str, amount: i64) -> Value {
    json!({"account_id": account, "idempotency_key": key, "amount": amount})
}

fn batch(spends: &[Value]) -> tallyhook_testkit::Request {
    request("POST", "/v1/spends", API_KEY, &json!({"spends": spends}))
}

/// Checks each result against its line.
#[track_caller]
fn gives(w: &mut World, spends: &[Value], expected: &[&str]) -> Vec<Value> {
    let results: Vec<Value> = serde_json::from_value(w.fetch(batch(spends)).ok()["results"].take()).unwrap();
    assert_eq!(results.len(), expected.len());
    for (result, expected) in results.iter().zip(expected) {
        result.shows(expected);
    }
    results
}

fn one_each(accounts: usize) -> Vec<Value> {
    (0..accounts).map(|number| spend(&format!("user-{number}"), "k", 1)).collect()
}

#[test]
fn each_spend_stands_alone_and_an_accounts_are_applied_in_order_in_one_round_trip() {
    once(STRIPE, |w| {
        w.grant(100, "bonus");
        w.as_account("ben", |w| w.grant(10, "bonus"));
        w.put("/caps/key-1", json!({"amount": 5, "per": "day"})).ok();
        let capped = |key| json!({"account_id": "ada", "idempotency_key": key, "amount": 3, "spenders": ["key-1"]});
        let table = [
            (spend("ada", "a", 60), "status=200 replayed=false entry.amount=-60 available=40"),
            (spend("ben", "a", 10), "status=200 available=0"),
            (spend("ada", "b", 41), "status=402 code=insufficient_credits available=40"),
            (spend("ada", "a", 60), "status=200 replayed=true available=40"),
            (spend("ada", "a", 1), "status=409 code=idempotency_conflict"),
            (capped("c"), "status=200 available=37"),
            (capped("d"), "status=402 code=cap_reached spender=key-1"),
            (spend("ada", "e", 0), "status=200 entry=null available=37"),
            (spend("nobody", "a", 1), "status=402 available=0"),
            (spend("ada", "f", 37), "status=200 available=0"),
        ];
        let (spends, expected): (Vec<_>, Vec<_>) = table.into_iter().unzip();
        let count = w.worker().shard_count();
        let databases = BTreeSet::from(["ada", "ben", "nobody"].map(|account| shard_of(account, count))).len() as u64;
        assert_eq!(w.cost(|w| gives(w, &spends, &expected)), (databases, 0));
        w.ledger_is("bonus+100 spend-60 spend-3 spend-37");
    });
}

#[test]
fn a_malformed_spend_fails_alone_with_a_message_that_names_its_fault() {
    once(STRIPE, |w| {
        w.grant(10, "bonus");
        let table = [
            (spend("ada", "a", -1), "status=400 code=invalid_request detail~`amount`"),
            (spend("", "a", 1), "status=400 detail~`account_id`"),
            (spend("ada", " ", 1), "status=400 detail~`idempotency_key`"),
            (spend("ada", "a", 1), "status=200 available=9"),
            (json!({"account_id": "ada", "amount": 1}), "status=400 detail~idempotency_key"),
            (
                json!({"account_id": "ada", "idempotency_key": "b", "amount": 1, "resaon": ""}),
                "status=400 detail~resaon",
            ),
            (json!(["ada", "c", 1]), "status=400 detail~object"),
            (Value::Null, "status=400 detail~object"),
            (spend("ada", "d", 2), "status=200 available=7"),
        ];
        let (spends, expected): (Vec<_>, Vec<_>) = table.into_iter().unzip();
        gives(w, &spends, &expected);
        assert_eq!(w.cost(|w| gives(w, &[], &[])), (0, 0));
    });
}

#[test]
fn the_two_routes_share_their_keys() {
    once(STRIPE, |w| {
        w.grant(100, "bonus");
        let body = json!({"amount": 5, "reason": "chat", "metadata": {"b": 1, "a": 2}, "spenders": ["ann"]});
        let item = |key: &str| {
            let mut item = body.clone();
            (item["account_id"], item["idempotency_key"]) = ("ada".into(), key.into());
            item
        };
        let first = w.post_keyed("/spends", "single", body.clone()).ok();
        let results = gives(w, &[item(" single "), item("many")], &["replayed=true", "replayed=false"]);
        assert_eq!((&results[0]["entry"], &results[0]["credits"]), (&first["entry"], &first["credits"]));
        let again = w.post_keyed("/spends", "many", body);
        assert_eq!((again.header("idempotent-replayed"), &again.body["entry"]), (Some("true"), &results[1]["entry"]));
        w.shows("available=90");
    });
}

#[test]
fn a_request_past_its_limits_spends_nothing() {
    once(STRIPE, |w| {
        w.grant(1000, "bonus");
        let spends = |count: usize, filler: usize| -> Vec<Value> {
            let metadata = json!({"text": "x".repeat(filler)});
            let one = |key: usize| json!({"account_id": "ada", "idempotency_key": key.to_string(), "amount": 1, "metadata": metadata});
            (0..count).map(one).collect()
        };
        w.fetch(batch(&spends(101, 0))).refused(400, "invalid_request").shows("detail~100");
        w.fetch(batch(&spends(100, 2700))).refused(413, "too_large").shows("detail~262144");
        w.fetch(request("POST", "/v1/spends", "wrong", &json!({"spends": spends(1, 0)}))).refused(401, "unauthorized");
        w.shows("available=1000");
        assert_eq!(w.cost(|w| gives(w, &spends(100, 1000), &["status=200"; 100])), (1, 0));
        w.shows("available=900");
    });
}

#[test]
fn a_hundred_accounts_that_each_have_something_due_are_all_served() {
    once(STRIPE, |w| {
        w.free_plan("daily_credits=5");
        for _ in 0..2 {
            let mut spends = one_each(100);
            for spend in &mut spends {
                spend["idempotency_key"] = w.now().to_string().into();
            }
            let cost = w.cost(|w| gives(w, &spends, &["status=200 replayed=false available=4"; 100]));
            assert_eq!(cost, (if w.has_shards() { 30 } else { 11 }, 0));
            w.skip(DAY);
        }
    });
}

#[test]
fn an_account_that_cannot_be_read_fails_alone_and_those_past_the_calls_get_503_with_all_their_later_spends() {
    once(STRIPE, |w| {
        w.free_plan("daily_credits=5");
        w.account = "broken".into();
        w.shows("available=5");
        w.sql("UPDATE accounts SET balance_rules = 'x', free_at = 0 WHERE id = 'broken'");
        let spends = [vec![spend("broken", "k", 1)], one_each(49), one_each(49)].concat();
        let results = w.fetch(batch(&spends)).ok()["results"].take();
        results[0].shows("status=500 code=internal_error");
        let status = |index: usize| results[index].text("status");
        assert!((1..50).all(|index| status(index) == status(index + 49)), "{results}");
        assert!((1..50).all(|index| ["200", "503"].contains(&status(index).as_str())), "{results}");
        assert!((1..50).filter(|&index| status(index) == "200").count() >= 40, "{results}");
        gives(w, &one_each(49), &["status=200 available=4"; 49]);
        assert_eq!(w.alerts("internal_error").len(), 1);
        w.sql("UPDATE accounts SET balance_rules = '{}' WHERE id = 'broken'");
    });
}

#[test]
fn batches_that_race_never_overdraw_and_spend_each_key_once() {
    once(STRIPE, |w| {
        w.free_plan("credits=25");
        let spends = |from: usize| (from..from + 20).map(|key| spend("ada", &key.to_string(), 1)).collect::<Vec<_>>();
        let replies = w.at_once([0, 10, 20].map(|from| batch(&spends(from))).into());
        let results = replies.into_iter().flat_map(|reply| reply.ok()["results"].as_array().unwrap().clone());
        assert_eq!(results.filter(|result| result["replayed"] == false).count(), 25);
        w.shows("available=0");
    });
}

#[test]
fn a_batch_that_meets_a_fault_and_is_sent_again_spends_once_natively() {
    at_every_step(STRIPE, &FAULTS[..3], |w, mishap| {
        w.free_plan("daily_credits=5");
        w.shows("available=5");
        let spends = [spend("ada", "a", 2), spend("ben", "a", 4), spend("ada", "b", 3), spend("ben", "b", 2)];
        mishap.request(w, batch(&spends));
        gives(w, &spends, &["available=3", "available=1", "available=0", "status=402 available=1"]);
        w.ledger_is("allowance+5 spend-2 spend-3");
    });
}

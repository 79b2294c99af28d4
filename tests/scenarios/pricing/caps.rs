//! Caps on what a member, a key or the whole account may spend.

use super::each;
use crate::operating::deleting::traces;
use crate::world::*;

fn cap(w: &mut World, spender: &str, amount: i64, per: &str) -> Reply {
    w.put(&format!("/caps/{spender}"), json!({"amount": amount, "per": per}))
}

fn spend_as(w: &mut World, spenders: &[&str], amount: i64) -> Reply {
    w.post("/spends", json!({"amount": amount, "spenders": spenders}))
}

fn hold_as_ann(w: &mut World, amount: i64) -> String {
    w.hold_with(json!({"amount": amount, "spenders": ["ann"]}))
}

#[track_caller]
fn ann_has_used(w: &mut World, used: i64) {
    let caps = w.get("/caps").ok();
    let cap = caps["data"].as_array().unwrap().iter().find(|cap| cap["spender"] == "ann").unwrap();
    assert_eq!(cap["used"], used, "{cap}");
}

/// The account has 1,000, and Ann may spend 100 a day.
fn with_a_cap(scenario: impl Fn(&mut World)) {
    once(STRIPE, |w| {
        w.grant(1000, "purchased");
        cap(w, "ann", 100, "day").ok();
        scenario(w);
    });
}

#[test]
fn periods_are_utc_days_weeks_from_monday_and_months() {
    for (per, end, next) in [("day", "04-02", "04-03"), ("week", "04-05", "04-12"), ("month", "05-01", "06-01")] {
        with_a_cap(|w| {
            cap(w, "member:bob", 10, per)
                .shows(&format!("spender=member:bob balance=credits amount=10 per={per} used=0"))
                .shows(&format!("resets_at=2027-{end}T00:00:00Z"));
            spend_as(w, &["member:bob"], 10).ok();
            let seconds = time(&format!("2027-{end}T00:00:00Z")) - w.now();
            w.wait(seconds - 1);
            spend_as(w, &["member:bob"], 1).refused(402, "cap_reached");
            w.wait(1);
            cap(w, "member:bob", 10, per).shows(&format!("used=0 resets_at=2027-{next}T00:00:00Z"));
            spend_as(w, &["member:bob"], 10).ok();
        });
    }
}

#[test]
fn a_refusal_takes_nothing_from_anything_and_names_the_cap_that_resets_last() {
    with_a_cap(|w| {
        cap(w, "key", 150, "month").ok();
        cap(w, "*", 120, "week").ok();
        for (amount, named) in [
            (101, "spender=ann resets_at=2027-04-02T00:00:00Z"),
            (121, "spender=* resets_at=2027-04-05T00:00:00Z"),
            (5000, "spender=key resets_at=2027-05-01T00:00:00Z"),
        ] {
            for route in ["/spends", "/holds"] {
                let body = json!({"amount": amount, "spenders": ["ann", "key"]});
                w.post(route, body).refused(402, "cap_reached").shows(named);
            }
        }
        assert_eq!(each(&w.get("/caps").ok()["data"], "used"), "0 0 0");
        w.ledger_is("purchase+1000");
    });
}

#[test]
fn a_spend_that_lacks_credits_is_not_counted() {
    with_a_cap(|w| {
        w.spend(950);
        spend_as(w, &["ann"], 60).refused(402, "insufficient_credits");
        ann_has_used(w, 0);
    });
}

#[test]
fn a_cap_is_for_one_spender_one_balance_and_one_account() {
    with_a_cap(|w| {
        w.post("/grants", json!({"amount": 500, "balance": "images"})).ok();
        let images = |amount| json!({"amount": amount, "balance": "images", "spenders": ["ann"]});
        w.post("/spends", images(200)).ok();
        spend_as(w, &["Ann", "bob"], 200).ok();
        w.put("/caps/ann", json!({"amount": 5, "per": "day", "balance": "images"})).shows("balance=images used=0");
        w.post("/spends", images(6)).refused(402, "cap_reached");
        spend_as(w, &["ann"], 100).ok();
        w.remove("/caps/ann?balance=images").shows("ok=true");
        w.post("/spends", images(6)).ok();
        w.get("/caps").shows("data.0.balance=credits data.0.used=100 next=null");
        w.account = "ben".into();
        w.grant(500, "bonus");
        spend_as(w, &["ann"], 500).ok();
    });
}

#[test]
fn the_star_caps_every_spend_of_the_account() {
    with_a_cap(|w| {
        cap(w, "%2A", 50, "day").shows("spender=*");
        spend_as(w, &["bob"], 30).ok();
        w.spend(20);
        w.spend_from("credits", 1).refused(402, "cap_reached").shows("spender=*");
    });
}

#[test]
fn another_amount_keeps_the_count_and_another_period_starts_it_again() {
    with_a_cap(|w| {
        spend_as(w, &["ann"], 80).ok();
        cap(w, "ann", 50, "day").shows("amount=50 used=80");
        spend_as(w, &["ann"], 1).refused(402, "cap_reached");
        spend_as(w, &["ann"], 0).ok();
        cap(w, "ann", 50, "week").shows("used=0");
        spend_as(w, &["ann"], 50).ok();
        for _ in 0..2 {
            w.remove("/caps/ann").shows("ok=true");
        }
        spend_as(w, &["ann"], 200).ok();
        cap(w, "ann", 0, "week").shows("used=0");
        spend_as(w, &["ann"], 1).refused(402, "cap_reached");
    });
}

#[test]
fn what_is_given_back_in_the_same_period_is_uncounted() {
    with_a_cap(|w| {
        let spend = spend_as(w, &["ann"], 40).text("entry.id");
        let (released, captured, _expiring) = (hold_as_ann(w, 10), hold_as_ann(w, 20), hold_as_ann(w, 30));
        ann_has_used(w, 100);
        w.refund_spend(&spend, 5).shows("entry.spenders=ann");
        w.release(&released).ok();
        w.capture(&captured, 12).ok();
        ann_has_used(w, 77);
        w.wait(HOUR);
        ann_has_used(w, 47);
        spend_as(w, &["ann"], 53).ok();
        assert_eq!(each(&json!(w.entries("kind=hold_return")), "spenders"), "ann ann ann");
    });
}

#[test]
fn what_this_cap_did_not_count_in_this_period_is_not_uncounted() {
    let breaks: [fn(&mut World); 3] = [
        |w| w.wait(DAY),
        |w| drop((cap(w, "ann", 100, "week").ok(), cap(w, "ann", 100, "day").ok())),
        |w| drop((w.remove("/caps/ann").ok(), cap(w, "ann", 100, "day").ok())),
    ];
    for start_again in breaks {
        with_a_cap(|w| {
            let spend = spend_as(w, &["ann"], 40).text("entry.id");
            let hold = w.hold_with(json!({"amount": 30, "spenders": ["ann"], "expires_in": 2 * DAY}));
            start_again(w);
            spend_as(w, &["ann"], 90).ok();
            w.refund_spend(&spend, 40).ok();
            w.release(&hold).shows("available=910");
            ann_has_used(w, 90);
        });
    }
}

#[test]
fn a_capture_above_the_hold_is_counted_and_never_refused() {
    with_a_cap(|w| {
        let hold = hold_as_ann(w, 90);
        w.capture(&hold, 250).shows("captured=250 shortfall=0");
        ann_has_used(w, 250);
        w.entries("kind=spend")[0].shows("amount=-160 spenders=ann");
        let entry = w.entries("kind=hold")[0].text("id");
        w.refund_spend(&entry, 200).ok();
        ann_has_used(w, 50);
    });
}

#[test]
fn a_repeated_request_counts_once_and_a_refused_key_is_new_again() {
    with_a_cap(|w| {
        let spend = |spenders: &[&str]| json!({"amount": 60, "spenders": spenders});
        let first = w.post_keyed("/spends", "a", spend(&["key", "ann", "ann"])).ok();
        first.shows("entry.spenders=ann,key");
        assert_eq!(w.post_keyed("/spends", "a", spend(&["ann", "key"])).ok(), first);
        w.post_keyed("/spends", "a", spend(&["bob"])).refused(409, "idempotency_conflict");
        ann_has_used(w, 60);
        w.post_keyed("/spends", "b", spend(&["ann"])).refused(402, "cap_reached");
        w.wait(DAY);
        w.post_keyed("/spends", "b", spend(&["ann"])).shows("available=880");
    });
}

#[test]
fn the_list_of_caps_is_paged() {
    with_a_cap(|w| {
        cap(w, "bob", 1, "day").ok();
        w.put("/caps/ann", json!({"amount": 1, "per": "day", "balance": "images"})).ok();
        let first = w.get("/caps?limit=2").ok();
        let cursor =
            percent_encoding::utf8_percent_encode(first["next"].as_str().unwrap(), percent_encoding::NON_ALPHANUMERIC);
        let rest = w.get(&format!("/caps?limit=2&cursor={cursor}")).ok();
        let paged = [first["data"].as_array().unwrap().as_slice(), rest["data"].as_array().unwrap()].concat();
        assert_eq!((paged.len(), &rest["next"]), (3, &Value::Null));
        assert_eq!(json!(paged), w.get("/caps").ok()["data"]);
    });
}

#[test]
fn bad_caps_and_spenders_are_refused() {
    with_a_cap(|w| {
        for (named, body) in [
            ("amount", json!({"per": "day"})),
            ("amount", json!({"amount": -1, "per": "day"})),
            ("amount", json!({"amount": 1.5, "per": "day"})),
            ("per", json!({"amount": 1})),
            ("per", json!({"amount": 1, "per": "year"})),
            ("balance", json!({"amount": 1, "per": "day", "balance": "4k"})),
            ("used", json!({"amount": 1, "per": "day", "used": 0})),
        ] {
            w.refuses(named, |w| w.put("/caps/ann", body));
        }
        w.refuses("spender", |w| cap(w, &"a".repeat(201), 1, "day"));
        w.refuses("balance", |w| w.remove("/caps/ann?balance=4k"));
        let long = "a".repeat(201);
        for spenders in [
            json!(["a", "b", "c", "d"]),
            json!(["a", "a", "b", "c"]),
            json!([""]),
            json!(["*"]),
            json!([long]),
            json!("ann"),
            json!([7]),
        ] {
            for route in ["/spends", "/holds"] {
                w.refuses("spenders", |w| w.post(route, json!({"amount": 1, "spenders": spenders})));
            }
        }
    });
}

#[test]
fn deleting_the_account_erases_its_caps_and_spenders() {
    with_a_cap(|w| {
        cap(w, "private_member", 100, "day").ok();
        spend_as(w, &["private_member", "private_key"], 5).ok();
        w.hold_with(json!({"amount": 1, "spenders": ["private_member"]}));
        w.delete().ok();
        assert_eq!(traces(w, &["private_"]), [""; 0]);
        cap(w, "ann", 1, "day").refused(404, "not_found");
        w.ledger_is("purchase+1000 spend-5 hold-1");
    });
}

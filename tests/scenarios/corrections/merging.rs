//! Merging `ada` into `ben`.

use tallyhook_testkit::{Request, Shuffled};

use crate::operating::{FAULTS, at_every_step};
use crate::world::*;

fn merge_request(account: &str, into: &str, confirm: &Value) -> Request {
    request(
        "POST",
        &format!("/v1/admin/accounts/{account}/merge"),
        ADMIN_KEY,
        &json!({"into": into, "confirm": confirm}),
    )
}

fn preview(w: &mut World, account: &str, into: &str) -> Reply {
    w.fetch(merge_request(account, into, &Value::Null))
}

/// Gives the number of requests that it took.
#[track_caller]
fn confirm(w: &mut World, account: &str, into: &str, token: &Value) -> usize {
    (1..20).find(|_| w.fetch(merge_request(account, into, token)).ok()["done"] == true).expect("the merge ends")
}

#[track_caller]
fn merge(w: &mut World, account: &str, into: &str) -> usize {
    let token = preview(w, account, into).ok()["token"].take();
    confirm(w, account, into, &token)
}

#[track_caller]
fn both_show(w: &mut World, ada: &str, ben: &str) {
    w.shows(ada);
    w.as_account("ben", |w| w.shows(ben));
}

#[test]
fn case_16_a_refund_after_a_merge_falls_on_the_receiver() {
    every_order(ALL, |w| {
        let bought = w.buy_pack();
        w.spend(400);
        merge(w, "ada", "ben");
        both_show(w, "available=0", "available=600");
        w.refund(&bought, None);
        both_show(w, "available=0 debt=0", "available=0 debt=400");
    });
}

#[test]
fn the_preview_says_what_moves_and_changes_nothing() {
    once(BOTH, |w| {
        w.as_account("ben", World::buy_pro);
        w.buy_pro();
        w.buy_pack();
        w.spend(100);
        let shown = preview(w, "ada", "ben").ok();
        shown.shows("done=false payments=1 subscriptions.0.plan=pro warnings~subscription");
        shown.shows("balances.0.balance=credits balances.0.amount=1400 balances.0.resulting=1900");
        both_show(w, "available=1400", "available=500");
        w.spend(1);
        w.fetch(merge_request("ada", "ben", &shown["token"])).refused(409, "selection_changed");
        both_show(w, "plan=pro available=1399", "available=500");
    });
}

#[test]
fn plans_credits_and_their_expiry_move_and_the_free_allowance_stays() {
    every_order(BOTH, |w| {
        w.free_plan("daily_credits.images=3");
        let bought = w.buy_pro();
        w.post("/passes", json!({"keys": keys("plan=max rank=1 credits=2000"), "days": 45})).ok();
        w.bonus_until(30, "2027-04-10");
        w.post("/grants", json!({"amount": 9, "bucket": "purchased", "balance": "video"})).ok();
        w.spend(100);
        merge(w, "ada", "ben");
        both_show(w, "plan=free available=0 subscription=null passes=", "plan=max allowance=2400 bonus=30");
        w.balance("images", "available=3");
        w.account = "ben".into();
        w.balance("video", "purchased=9");
        w.wait_until("2027-04-11");
        w.shows("bonus=0");
        w.renew(&bought);
        w.wait_until("2027-05-20");
        w.shows("plan=pro available=500");
        w.as_account("ada", |w| w.shows("plan=free available=0"));
    });
}

#[test]
fn debt_moves_and_is_paid_from_the_receivers_credits() {
    once(STRIPE, |w| {
        for (account, spent) in [("ada", 400), ("cy", 50)] {
            w.as_account(account, |w| {
                let bought = w.buy_pack();
                w.spend(spent);
                w.refund(&bought, None);
            });
        }
        w.as_account("ben", |w| w.grant(100, "bonus"));
        merge(w, "ada", "ben");
        both_show(w, "debt=0 available=0", "debt=300 available=0");
        merge(w, "cy", "ben");
        w.as_account("ben", |w| w.shows("debt=350"));
    });
}

#[test]
fn having_had_a_trial_moves_and_a_passs_key_stays() {
    once(STRIPE, |w| {
        let trial = json!({"keys": keys("plan=pro trial_credits=50"), "days": 7, "trial": true});
        w.post_keyed("/passes", "trial", trial.clone()).ok();
        w.wait(8 * DAY);
        w.post_keyed("/passes", "gift", json!({"keys": keys("plan=pro credits=10")})).ok();
        merge(w, "ada", "ben");
        w.post_keyed("/passes", "gift", json!({"keys": keys("plan=pro credits=10")})).shows("account.plan=free");
        w.account = "ben".into();
        w.shows("plan=pro available=10");
        w.post("/passes", trial).refused(409, "trial_used");
    });
}

#[test]
fn later_events_follow_a_chain_of_merges_and_the_apps_requests_do_not() {
    every_order(BOTH, |w| {
        merge(w, "ada", "cy");
        merge(w, "cy", "ben");
        w.buy_pack();
        let bought = w.buy_pro();
        w.renew(&bought);
        w.grant(5, "bonus");
        both_show(w, "plan=free available=5", "plan=pro available=1500");
        w.admin_get("/accounts/ada").shows("merged_into=ben");
        let checkout = json!({"price": w.pro().price, "success_url": "https://app.example/done"});
        w.post("/checkouts", checkout).refused(400, "invalid_request").shows("detail~ben");
    });
}

#[test]
fn credits_that_return_to_a_grant_that_has_moved_are_gone() {
    once(STRIPE, |w| {
        w.grant(100, "bonus");
        let spend = w.spend(40);
        merge(w, "ada", "ben");
        w.refund_spend(&spend, 40).ok();
        both_show(w, "available=0", "available=60");
        w.account = "ben".into();
        let moved = w.get("/grants").shows("data.0.revocable=true").text("data.0.entry");
        w.post(&format!("/grants/{moved}/revoke"), Value::Null).shows("available=0");
    });
}

#[test]
fn an_import_on_either_side_neither_doubles_nor_hides_a_pack() {
    once(STRIPE, |w| {
        let import = |w: &mut World, allowance: i64, purchased: i64| {
            w.wait(HOUR);
            let as_of = format_time(w.now());
            let body = json!({"account_id": w.account, "as_of": as_of, "allowance": allowance, "purchased": purchased});
            w.admin_post("/imports", body).ok();
            w.wait(HOUR);
        };
        let counted = w.buy_pack();
        import(w, 20, 700);
        let later = w.buy_pack();
        w.as_account("ben", |w| import(w, 0, 5));
        merge(w, "ada", "ben");
        both_show(w, "available=0", "available=1725");
        w.refund(&counted, None);
        w.refund(&later, None);
        both_show(w, "available=0 debt=0", "available=725 debt=0");
    });
}

#[test]
fn what_cannot_be_merged_is_refused() {
    once(STRIPE, |w| {
        w.grant(100, "bonus");
        let hold = w.hold(10);
        preview(w, "ada", "ben").refused(409, "holds_open");
        w.release(&hold).ok();
        preview(w, "ada", "ada").refused(400, "invalid_request");
        w.as_account("gone", |w| w.remove("").ok());
        preview(w, "ada", "gone").refused(404, "not_found");
        preview(w, "gone", "ada").refused(404, "not_found");
        merge(w, "cy", "ben");
        preview(w, "ada", "cy").refused(400, "invalid_request").shows("detail~ben");
        preview(w, "cy", "ada").refused(400, "invalid_request").shows("detail~ben");
        w.shows("available=100");
    });
}

#[test]
fn a_large_account_takes_several_requests_with_one_token() {
    with_shards(0, STRIPE, |w| {
        let pack = w.pack();
        for _ in 0..20 {
            w.buy(&pack);
        }
        assert!(merge(w, "ada", "ben") > 1);
        both_show(w, "available=0", "available=20000");
    });
}

#[test]
fn opposite_merges_at_once_lose_nothing_natively() {
    for seed in 0..12 {
        natively(STRIPE, |w| {
            w.grant(100, "bonus");
            w.as_account("ben", |w| w.grant(10, "bonus"));
            let requests = [("ada", "ben"), ("ben", "ada")]
                .map(|(account, into)| merge_request(account, into, &preview(w, account, into).ok()["token"]));
            w.native().director = Box::new(Shuffled::new(seed));
            let replies = w.at_once(requests.into());
            assert_eq!(replies.iter().filter(|reply| reply.status == 200).count(), 1);
            let (ada, ben) = if replies[0].status == 200 { (0, 110) } else { (110, 0) };
            both_show(w, &format!("available={ada}"), &format!("available={ben}"));
        });
    }
}

#[test]
fn a_purchases_events_that_race_with_the_merge_grant_once_natively() {
    for seed in 0..25 {
        natively(BOTH, |w| {
            let paid = w.unheard_pack();
            w.send(&paid).ok();
            w.sql("UPDATE events SET status = 'failed'");
            let token = preview(w, "ada", "ben").ok()["token"].take();
            let requests = vec![merge_request("ada", "ben", &token), paid.request(w.now())];
            w.native().director = Box::new(Shuffled::new(seed));
            w.at_once(requests);
            confirm(w, "ada", "ben", &token);
            w.send(&paid).ok();
            both_show(w, "available=0", "available=1000");
        });
    }
}

#[test]
fn a_fault_at_any_step_loses_and_doubles_nothing_natively() {
    at_every_step(STRIPE, &FAULTS[..3], |w, mishap| {
        w.buy_pro();
        w.buy_pack();
        w.grant(7, "bonus");
        w.spend(100);
        let token = preview(w, "ada", "ben").ok()["token"].take();
        mishap.request(w, merge_request("ada", "ben", &token));
        confirm(w, "ada", "ben", &token);
        both_show(w, "plan=free available=0", "plan=pro allowance=400 bonus=7 purchased=1000");
    });
}

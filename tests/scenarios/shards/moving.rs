//! An installation on one database moves to shards.

use tallyhook_testkit::{Call, Fault, Waiting};

use super::{SHARDS, home, link, with_each_batch_failing};
use crate::world::*;

const ACCOUNTS: [&str; 4] = ["ada", "ben", "cy", "dee"];

pub(super) fn fill(w: &mut World) -> Made {
    let bought = w.buy_pro();
    let pack = w.buy_pack();
    w.refund(&pack, Some(200));
    w.post_keyed("/spends", "first", json!({"amount": 600, "reason": "café \"x\"", "metadata": {"a": [1]}})).ok();
    w.hold(30);
    w.post("/holds", json!({"amount": 0})).ok();
    w.as_account("ben", |w| {
        w.buy_once("plan=lifetime pass=lifetime credits=300");
        w.fetch(request("PUT", &w.path("/caps/kim"), API_KEY, &json!({"amount": 5, "per": "day"}))).ok();
    });
    w.cron(RETRY_CRON);
    w.as_account("cy", |w| w.bonus_until(9, "2027-04-05"));
    w.as_account("dee", |w| {
        w.grant(4, "bonus");
        w.fetch(request("DELETE", &w.path(""), API_KEY, &Value::Null)).ok();
    });
    bought
}

/// All that the app and the admin can see of the accounts.
pub(super) fn everything(w: &mut World) -> Vec<Value> {
    let own = ["", "/ledger", "/grants", "/caps", "/usage"];
    let mut paths: Vec<_> =
        ACCOUNTS.iter().flat_map(|id| own.map(|route| format!("/v1/accounts/{id}{route}"))).collect();
    paths.extend(ACCOUNTS.map(|id| format!("/v1/admin/accounts/{id}")));
    paths.extend(
        ["accounts", "reports/credits", "reports/revenue", "search?q=cy"].map(|route| format!("/v1/admin/{route}")),
    );
    paths.iter().map(|path| w.fetch(request("GET", path, ADMIN_KEY, &Value::Null)).body).collect()
}

fn move_all(w: &mut World) {
    assert!((0..20).any(|_| w.admin_post("/shards/move", json!({})).ok()["done"] == true));
}

fn in_directory(w: &mut World, sql: &str) -> Vec<Value> {
    w.worker().sql_at(Place::Directory, sql, &[])
}

#[test]
fn everything_reads_the_same_afterwards_and_goes_on() {
    with_shards(0, BOTH, |w| {
        let bought = fill(w);
        let before = everything(w);
        w.worker().bind_shards(SHARDS);
        assert_eq!(everything(w), before, "the accounts are still in D1");
        w.admin_get("/shards").shows("move.done=false move.accounts_left=4");
        move_all(w);
        assert_eq!(everything(w), before);
        w.admin_get("/shards").shows("move.accounts_moved=4 move.accounts_left=0");
        let left = "SELECT account_id FROM ledger UNION ALL SELECT account_id FROM holds UNION ALL SELECT account_id FROM caps";
        assert_eq!(in_directory(w, left), [json!(null); 0]);

        let again =
            w.post_keyed("/spends", "first", json!({"amount": 600, "reason": "café \"x\"", "metadata": {"a": [1]}}));
        assert_eq!(again.header("idempotent-replayed"), Some("true"));
        w.post(&format!("/spends/{}/refund", again.text("entry.id")), json!({})).shows("allowance=500 purchased=770");
        w.renew(&bought);
        w.cron(EXPIRY_CRON);
        w.shows("allowance=500 purchased=800");
        w.as_account("cy", |w| w.ledger_is("bonus+9 expiry-9"));
        w.cancel(&bought, When::Now);
        assert_eq!(w.admin_get("/reports/revenue").ok()["data"], json!([]));
    });
}

#[test]
fn a_move_that_dies_anywhere_is_finished_by_a_job_or_by_repeating_it() {
    with_each_batch_failing(0, STRIPE, |w, fail| {
        w.buy_pro();
        w.hold(30);
        w.as_account("ben", |w| w.grant(9, "bonus"));
        w.worker().bind_shards(SHARDS);
        let batches = w.attempt(fail, |w| w.admin_post("/shards/move", json!({})));
        w.worker().lose_messages();
        let first_try = w.post_keyed("/spends", "once", json!({"amount": 1}));
        assert!([200, 503].contains(&first_try.status));
        w.wait(2);
        w.post_keyed("/spends", "once", json!({"amount": 1})).shows("available=469 held=30");
        move_all(w);
        w.ledger_is("allowance+500 hold-30 spend-1");
        w.as_account("ben", |w| w.shows("available=9"));
        batches
    });
}

#[test]
fn a_grant_keeps_its_id_and_meets_no_other_with_the_same() {
    with_shards(0, STRIPE, |w| {
        // A step takes 100 accounts, so zoe stays behind while the others get new grants in both places.
        w.as_account("zoe", |w| w.grant(1, "bonus"));
        for n in 0..100 {
            w.as_account(&format!("a{n}"), |w| w.grant(1, "bonus"));
        }
        w.worker().bind_shards(1);
        while in_directory(w, "SELECT 1 FROM layout WHERE cleared_through > ''").is_empty() {
            w.attempt(&|w| w.die_at(Commit::Before, 15), |w| w.admin_post("/shards/move", json!({})));
        }
        w.admin_get("/shards").shows("move.accounts_left=1");
        for account in ["a0", "zoe"] {
            w.as_account(account, |w| w.grant(2, "bonus"));
        }
        move_all(w);
        for (account, expected) in [("a0", "available=3"), ("a99", "available=1"), ("zoe", "available=3")] {
            w.as_account(account, |w| w.shows(expected));
        }
    });
}

#[test]
fn a_subscription_moves_between_an_account_that_has_moved_and_one_that_has_not() {
    with_shards(0, BOTH, |w| {
        let bought = w.buy_pro();
        w.worker().bind_shards(SHARDS);
        w.spend(100);
        in_directory(w, "UPDATE layout SET moving_through = 'b'");
        w.get("").refused(503, "unavailable").shows("detail~moved");
        w.wait(2);
        for to in ["zoe", "ada"] {
            link(w, &bought, to).ok();
            w.as_account(to, |w| w.shows("plan=pro available=400"));
        }
        assert_eq!(w.worker().sql_at(home("ada"), "SELECT key FROM subscriptions", &[]).len(), 1);
        move_all(w);
    });
}

/// Gives the ids of the first two spends.
fn long_ledger(w: &mut World) -> [String; 2] {
    w.grant(5000, "purchased");
    let first = [w.spend(10), w.spend(20)];
    for round in 0..21 {
        let spend = |n| json!({"account_id": "ada", "amount": 1, "idempotency_key": format!("{round}-{n}"), "reason": format!("{round}-{n}")});
        w.fetch(request("POST", "/v1/spends", API_KEY, &json!({"spends": (0..100).map(spend).collect::<Vec<_>>()})))
            .ok();
    }
    first
}

#[test]
fn what_changes_in_a_long_ledger_after_its_early_copy_is_copied_again_natively() {
    with_shards_natively(0, STRIPE, |w| {
        let hold = w.post("/holds", json!({"amount": 0})).ok().text("hold.id");
        w.grant(50, "bonus");
        let open = w.hold(50);
        let [refunded, _] = long_ledger(w);
        w.get("/usage").shows("total=2130");
        w.worker().bind_shards(SHARDS);
        // The request dies as it is about to have the account refused.
        w.native().director = Box::new(|ready: &[Waiting]| {
            let begins = matches!(&ready[0].call, Call::Batch(batch) if batch.iter().any(|it| it.name.ends_with("move_begin_step")));
            (0, begins.then_some(Fault::FailBefore))
        });
        w.admin_post("/shards/move", json!({})).refused(503, "unavailable");
        w.native().director = Box::new(tallyhook_testkit::InOrder);
        assert_eq!(w.worker().sql_at(home("ada"), "SELECT count(*) AS entries FROM ledger", &[])[0]["entries"], 2105);

        w.post(&format!("/spends/{refunded}/refund"), json!({})).ok();
        w.post(&format!("/holds/{open}/capture"), json!({})).ok();
        let before = (w.ledger(), w.get("/usage?by=reason").ok());
        move_all(w);
        assert_eq!((w.ledger(), w.get("/usage?by=reason").ok()), before);
        w.post(&format!("/spends/{refunded}/refund"), json!({"amount": 1})).refused(400, "invalid_request");
        w.get(&format!("/holds/{open}")).shows("status=captured");
        w.get(&format!("/holds/{hold}")).shows("status=open");
        assert_eq!(w.sql("SELECT key FROM usage_totals WHERE dimension = 'reason'").len(), 2101);
    });
}

#[test]
fn a_directory_from_before_the_move_is_noticed() {
    with_shards(0, STRIPE, |w| {
        w.grant(5, "bonus");
        w.worker().bind_shards(SHARDS);
        move_all(w);
        let layout = in_directory(w, "SELECT moved_through FROM layout")[0]["moved_through"].clone();
        let set = "UPDATE layout SET moved_through = ?1, moving_through = ?1, cleared_through = ?1";
        w.worker().sql_at(Place::Directory, set, &[json!("")]);
        w.cron(RETRY_CRON);
        w.alerts("shard_down")[0].shows("message~before");
        w.worker().sql_at(Place::Directory, set, &[layout]);
    });
}

#[test]
fn there_is_nothing_to_move_to_without_shards() {
    with_shards(0, STRIPE, |w| {
        w.admin_post("/shards/move", json!({})).refused(503, "not_configured").shows("detail~SHARDS");
        w.admin_get("/shards").refused(503, "not_configured");
    });
}

#[test]
fn a_ledger_that_is_too_long_for_one_request_is_compared_over_several_natively() {
    with_shards_natively(0, STRIPE, |w| {
        w.grant(5, "bonus");
        // One entry in each of 300 stretches, with a gap in the middle as the archive leaves it.
        w.sql(
            "WITH RECURSIVE counter(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM counter WHERE n < 300)
             INSERT INTO ledger (account_id, seq, nonce, kind, amount, balance_after, parts, source, effective_at, created_at)
             SELECT 'ada', n * 100000 + (n > 150) * 1e9, 0, 'expiry', iif(n % 2, 1, -1), 5 + n % 2, '[]', '{\"type\":\"request\"}', 0, 0
             FROM counter",
        );
        w.worker().bind_shards(SHARDS);
        assert!((0..400).any(|_| w.admin_post("/shards/move", json!({})).ok()["done"] == true));
        assert_eq!(w.worker().sql_at(home("ada"), "SELECT seq FROM ledger", &[]).len(), 301);
    });
}

#[test]
fn no_account_is_refused_for_a_shard_that_is_down_already() {
    with_shards(0, STRIPE, |w| {
        for account in ["ada", "ben", "cy"] {
            w.as_account(account, |w| w.grant(5, "bonus"));
        }
        w.worker().bind_shards(SHARDS);
        w.spend(1);
        in_directory(w, "UPDATE layout SET moved_through = 'a', moving_through = 'a', cleared_through = 'a'");
        w.worker().take_down(&[home("cy")]);
        w.admin_post("/shards/move", json!({})).refused(503, "unavailable");
        w.shows("available=4");
        w.worker().take_down(&[]);
    });
}

//! The directory or a shard is down, or the Worker has the wrong layout.

use super::{SHARDS, far_and_near, home, on_shards};
use crate::world::*;

#[test]
fn a_read_and_a_spend_are_one_call_to_the_shard_even_in_a_new_isolate_with_d1_down() {
    on_shards(STRIPE, |w| {
        w.buy_pro();
        w.worker().take_down(&[Place::Directory]);
        for left in [490, 480] {
            assert_eq!(w.cost(|w| w.spend(10)), (1, 0));
            assert_eq!(w.cost(|w| w.shows(&format!("plan=pro available={left}"))), (1, 0));
            w.worker().restart();
        }
        w.worker().take_down(&[]);
    });
}

#[test]
fn what_is_due_is_applied_with_d1_down() {
    on_shards(STRIPE, |w| {
        w.set("FREE_PLAN", r#"{"credits": 20}"#);
        let annual = w.pro_annual();
        w.buy(&annual);
        w.spend(100);
        w.skip(31 * DAY);
        w.worker().take_down(&[Place::Directory]);
        w.worker().restart();
        w.shows("available=500");
        w.as_account("newcomer", |w| w.post("/spends", json!({"amount": 5})).shows("available=15").text("entry.id"));
        let spends = json!({"spends": [{"account_id": "second", "amount": 3, "idempotency_key": "k"}]});
        w.fetch(request("POST", "/v1/spends", API_KEY, &spends)).ok();
        w.worker().take_down(&[]);
        w.as_account("second", |w| w.shows("available=17"));
    });
}

#[test]
fn a_shard_that_is_down_stops_only_its_own_accounts_and_opens_an_alert() {
    on_shards(STRIPE, |w| {
        let [far, _] = far_and_near();
        let annual = w.pro_annual();
        w.as_account(&far, |w| w.buy(&annual));
        w.grant(50, "bonus");
        w.skip(31 * DAY);
        w.worker().take_down(&[home("ada")]);

        w.get("").refused(503, "unavailable");
        w.buy_pack();
        w.cron(ANNUAL_CRON);
        w.admin_get("/reports/revenue").refused(503, "unavailable");
        let spend = |account: &str| json!({"account_id": account, "amount": 1, "idempotency_key": "k"});
        let results =
            w.fetch(request("POST", "/v1/spends", API_KEY, &json!({"spends": [spend("ada"), spend(&far)]}))).ok();
        results.shows("results.0.status=503 results.1.credits.available=499");
        w.as_account(&far, |w| w.ledger_is("allowance+500 expiry-500 allowance+500 spend-1"));
        assert_eq!(w.alerts("shard_down").len(), 1);
        w.admin_get("/health").shows("status=failing");

        w.worker().take_down(&[]);
        w.wait(5 * MINUTE);
        w.shows("available=1050");
        assert_eq!(w.alerts("shard_down"), [json!(null); 0]);
    });
}

#[test]
fn the_number_of_shards_is_fixed_once_it_is_used() {
    on_shards(STRIPE, |w| {
        w.grant(50, "bonus");
        for (count, cause) in [("4", "what it was at first"), ("0", "from 1 to 256"), ("257", "from 1 to 256")] {
            w.set("SHARD_COUNT", count);
            let refusal = w.post("/spends", json!({"amount": 1})).refused(503, "not_configured");
            assert!(refusal.text("detail").contains(cause), "{refusal}");
        }
        w.set("SHARD_COUNT", &SHARDS.to_string());
        w.shows("available=50");
    });
}

#[test]
fn a_worker_that_has_lost_its_shards_refuses_and_shows_no_empty_account_natively() {
    with_shards_natively(SHARDS, STRIPE, |w| {
        w.buy_pro();
        let shards = std::mem::take(&mut w.native().machine.shards);
        w.get("").refused(503, "not_configured").shows("detail~SHARDS");
        w.native().machine.bind_shards(shards);
        w.shows("available=500");
    });
}

#[test]
fn a_shard_refuses_keys_of_the_other_mode() {
    on_shards(STRIPE, |w| {
        w.grant(50, "bonus");
        w.set("STRIPE_SECRET_KEY", "sk_live_0123456789");
        w.post("/spends", json!({"amount": 1})).refused(503, "not_configured").shows("detail~mode");
    });
}

#[test]
fn lists_reports_and_jobs_cover_64_shards_within_the_budget_natively() {
    with_shards_natively(64, STRIPE, |w| {
        let (annual, ids) = (w.pro_annual(), (10..50).map(|n| format!("user{n}")).collect::<Vec<_>>());
        for id in &ids {
            w.as_account(id, |w| w.buy(&annual));
        }
        w.skip(31 * DAY);
        w.cron(ANNUAL_CRON);
        w.cron(RETRY_CRON);
        assert_eq!(w.sql("SELECT seq FROM ledger WHERE kind = 'allowance'").len(), 80);
        w.admin_get("/reports/credits").shows("data.0.opening=20000 data.0.closing=20000");
        w.admin_get("/reports/revenue").shows("data.0.subscriptions=40");
        let first = w.admin_get("/accounts?limit=25").ok();
        let second = w.admin_get(&format!("/accounts?cursor={}", first.text("next"))).ok();
        let listed = [&first, &second].map(|page| page["data"].as_array().unwrap().iter().map(|row| row.text("id")));
        assert_eq!(listed.into_iter().flatten().collect::<Vec<_>>(), ids);
        w.admin_get("/reconciliations").shows("data.0.status=done");
    });
}

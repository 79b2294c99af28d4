//! Exporting the shards, and restoring them.

use tallyhook::store::layout::shard_of;

use super::moving::{everything, fill};
use super::{SHARDS, far_and_near, home, link, on_shards};
use crate::world::*;

struct Export {
    pages: Vec<Value>,
    handovers: Value,
}

fn export(w: &mut World) -> Export {
    let mut reply = w.admin_post("/shards/export", json!({})).ok();
    let mut export = Export { pages: vec![], handovers: reply["handovers"].clone() };
    while !reply["next_cursor"].is_null() {
        export.pages.extend(reply["pages"].as_array().unwrap().iter().cloned());
        reply = w.admin_post("/shards/export", json!({"cursor": reply["next_cursor"]})).ok();
    }
    export
}

fn step(w: &mut World, step: &str, page: &Value) -> Reply {
    let mut body = page.clone();
    body["step"] = step.into();
    w.admin_post("/shards/restore", body)
}

fn restore(w: &mut World, Export { pages, handovers }: &Export) {
    for shard in 0..SHARDS {
        step(w, "clear", &json!({"shard": shard})).shows("done=true");
    }
    for page in pages {
        step(w, "write", page).ok();
    }
    for shard in 0..SHARDS {
        step(w, "open", &json!({"shard": shard, "handovers": handovers[usize::from(shard)]})).shows("done=true");
    }
}

#[test]
fn a_restore_brings_back_what_was_exported_and_reconciliation_what_was_paid_since() {
    on_shards(BOTH, |w| {
        fill(w);
        let (before, exported) = (everything(w), export(w));
        w.spend(70);
        for page in &exported.pages {
            step(w, "check", page).ok();
        }
        restore(w, &exported);
        assert_eq!(everything(w), before);

        w.buy_pack();
        restore(w, &exported);
        w.admin_post("/reconciliations", json!({"repair": true})).ok();
        w.wait(MINUTE);
        w.shows("purchased=1670");
    });
}

#[test]
fn a_long_table_is_exported_in_pages_with_each_row_once() {
    on_shards(STRIPE, |w| {
        w.grant(5000, "purchased");
        for round in 0..11 {
            let spend = |n| json!({"account_id": "ada", "amount": 1, "idempotency_key": format!("{round}-{n}")});
            w.fetch(request(
                "POST",
                "/v1/spends",
                API_KEY,
                &json!({"spends": (0..100).map(spend).collect::<Vec<_>>()}),
            ))
            .ok();
        }
        let pages = export(w).pages;
        let ledger: Vec<_> = pages.iter().filter(|page| page["table"] == "ledger").collect();
        let places =
            ledger.iter().flat_map(|page| page["rows"].as_array().unwrap()).map(|row| row["seq"].as_i64().unwrap());
        assert_eq!((ledger.len(), places.collect::<Vec<_>>()), (2, (1..=1101).collect()));
    });
}

#[test]
fn an_export_pauses_one_shard_and_all_moves_and_both_end_if_it_stops() {
    on_shards(STRIPE, |w| {
        let [far, _] = far_and_near();
        let bought = w.buy_pro();
        let mut cursor = Value::Null;
        while w.get("").status == 200 {
            cursor = w.admin_post("/shards/export", json!({"cursor": cursor})).ok()["next_cursor"].clone();
        }
        w.get("").refused(503, "unavailable").shows("detail~exported");
        w.as_account(&far, |w| w.grant(5, "bonus"));
        w.skip(21);
        w.shows("available=500");

        cursor = w.admin_post("/shards/export", json!({})).ok()["next_cursor"].clone();
        link(w, &bought, &far).refused(503, "unavailable");
        w.skip(21);
        link(w, &bought, &far).ok();
        w.admin_post("/shards/export", json!({"cursor": cursor})).refused(400, "invalid_request").shows("detail~again");
        w.admin_post("/shards/export", json!({"cursor": "nonsense"})).refused(400, "invalid_request");
    });
}

#[test]
fn a_shard_that_is_half_restored_answers_nobody_and_opens_an_alert() {
    on_shards(STRIPE, |w| {
        w.grant(5, "bonus");
        let (exported, Place::Shard(shard)) = (export(w), home("ada")) else { unreachable!() };
        step(w, "write", &exported.pages[0]).refused(400, "invalid_request").shows("detail~cleared");
        step(w, "clear", &json!({"shard": shard})).ok();
        w.skip(DAY);
        w.get("").refused(503, "unavailable");
        w.cron(RETRY_CRON);
        w.alerts("shard_down")[0].shows("message~restore");
        restore(w, &exported);
        w.shows("available=5");
    });
}

#[test]
fn rows_that_would_give_a_wrong_balance_are_refused_before_anything_is_cleared() {
    on_shards(STRIPE, |w| {
        w.buy_pro();
        let pages = export(w).pages;
        let subscriptions = pages.iter().find(|page| page["table"] == "subscriptions").unwrap();
        let mut elsewhere = subscriptions.clone();
        elsewhere["shard"] = ((elsewhere["shard"].as_u64().unwrap() + 1) % u64::from(SHARDS)).into();
        step(w, "check", &elsewhere).refused(400, "invalid_request").shows("detail~SHARD_COUNT");
        step(w, "check", &json!({"shard": 0, "table": "events", "rows": []})).refused(400, "invalid_request");
        let newer = json!({"shard": 0, "table": "caps", "rows": [{"of_a_later_release": 1}]});
        step(w, "check", &newer).refused(400, "invalid_request").shows("detail~of_a_later_release");
        step(w, "check", &json!({"shard": 0, "handovers": 1})).refused(400, "invalid_request").shows("detail~every");
        step(w, "clear", &json!({"shard": SHARDS})).refused(400, "invalid_request");
    });
}

#[test]
fn after_a_merge_neither_shard_can_be_restored_alone_and_all_together_can() {
    on_shards(STRIPE, |w| {
        let [far, _] = far_and_near();
        w.grant(40, "bonus");
        let exported = export(w);
        let token = w.admin_post("/accounts/ada/merge", json!({"into": far})).ok().text("token");
        w.admin_post("/accounts/ada/merge", json!({"into": far, "confirm": token})).shows("done=true");
        for shard in ["ada", &far].map(|account| shard_of(account, SHARDS)) {
            let alone = json!({"shard": shard, "handovers": exported.handovers[usize::from(shard)]});
            for name in ["check", "clear", "open"] {
                step(w, name, &alone).refused(400, "invalid_request").shows("detail~every");
            }
        }
        restore(w, &exported);
        w.shows("available=40");
        w.as_account(&far, |w| w.shows("available=0"));
    });
}

#[test]
fn an_account_that_was_deleted_since_the_export_stays_deleted() {
    on_shards(STRIPE, |w| {
        let pack = w.pack();
        w.post("/grants", json!({"amount": 5, "reason": "personal"})).ok();
        w.click(&pack).ok();
        let exported = export(w);
        w.fetch(request("DELETE", &w.path(""), API_KEY, &Value::Null)).ok();
        restore(w, &exported);
        w.post("/spends", json!({"amount": 1})).refused(404, "not_found");
        assert_eq!(w.sql("SELECT reason FROM ledger UNION SELECT draft FROM checkouts"), [json!({"reason": null})]);
    });
}

#[test]
fn a_directory_that_has_lost_its_stubs_gets_them_back() {
    on_shards(BOTH, |w| {
        let bought = fill(w);
        for table in ["subscriptions", "payments", "reversals", "checkouts", "accounts"] {
            w.worker().sql_at(Place::Directory, &format!("DELETE FROM {table}"), &[]);
        }
        for page in export(w).pages {
            step(w, "index", &page).ok();
        }
        w.admin_get(&format!("/search?q={}", bought.subscription)).shows("data.0.account_id=ada");
        let deleted = w.worker().sql_at(Place::Directory, "SELECT id FROM accounts WHERE deleted_at IS NOT NULL", &[]);
        assert_eq!(deleted, [json!({"id": "dee"})]);
    });
}

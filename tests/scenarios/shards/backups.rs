//! Exporting the shards, and restoring them.

use super::moving::{everything, fill};
use super::{SHARDS, far_and_near, home, link, on_shards};
use crate::world::*;

fn export_from(w: &mut World, mut cursor: Value) -> Vec<Value> {
    let mut pages = vec![];
    loop {
        let reply = w.admin_post("/shards/export", json!({"cursor": cursor})).ok();
        pages.extend(reply["pages"].as_array().unwrap().iter().cloned());
        cursor = reply["next_cursor"].clone();
        if cursor.is_null() {
            return pages;
        }
    }
}

fn export(w: &mut World) -> Vec<Value> {
    export_from(w, Value::Null)
}

fn step(w: &mut World, step: &str, page: &Value) -> Reply {
    let mut body = page.clone();
    body["step"] = step.into();
    w.admin_post("/shards/restore", body)
}

fn restore(w: &mut World, pages: &[Value]) {
    for shard in 0..SHARDS {
        step(w, "clear", &json!({"shard": shard})).shows("done=true");
    }
    for page in pages {
        step(w, "write", page).ok();
    }
    for shard in 0..SHARDS {
        step(w, "open", &json!({"shard": shard})).ok();
    }
}

#[test]
fn a_restore_brings_back_what_was_exported_and_reconciliation_what_was_paid_since() {
    on_shards(BOTH, |w| {
        fill(w);
        let (before, pages) = (everything(w), export(w));
        w.spend(70);
        for page in &pages {
            step(w, "check", page).ok();
        }
        restore(w, &pages);
        assert_eq!(everything(w), before);

        w.buy_pack();
        restore(w, &pages);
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
        let pages = export(w);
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
        let (pages, Place::Shard(shard)) = (export(w), home("ada")) else { unreachable!() };
        step(w, "write", &pages[0]).refused(400, "invalid_request").shows("detail~cleared");
        step(w, "clear", &json!({"shard": shard})).ok();
        w.skip(DAY);
        w.get("").refused(503, "unavailable");
        w.cron(RETRY_CRON);
        w.alerts("shard_down")[0].shows("message~restore");
        restore(w, &pages);
        w.shows("available=5");
    });
}

#[test]
fn rows_that_would_give_a_wrong_balance_are_refused_before_anything_is_cleared() {
    on_shards(STRIPE, |w| {
        let [far, _] = far_and_near();
        let bought = w.buy_pro();
        let pages = export(w);
        let subscriptions = pages.iter().find(|page| page["table"] == "subscriptions").unwrap();
        let mut elsewhere = subscriptions.clone();
        elsewhere["shard"] = ((elsewhere["shard"].as_u64().unwrap() + 1) % u64::from(SHARDS)).into();
        step(w, "check", &elsewhere).refused(400, "invalid_request").shows("detail~SHARD_COUNT");
        step(w, "check", &json!({"shard": 0, "table": "events", "rows": []})).refused(400, "invalid_request");
        step(w, "clear", &json!({"shard": SHARDS})).refused(400, "invalid_request");

        link(w, &bought, &far).ok();
        step(w, "check", subscriptions)
            .refused(400, "invalid_request")
            .shows(&format!("detail~{}", bought.subscription));
    });
}

#[test]
fn a_directory_that_has_lost_its_stubs_gets_them_back() {
    on_shards(BOTH, |w| {
        let bought = fill(w);
        for table in ["subscriptions", "payments", "reversals", "checkouts", "accounts"] {
            w.worker().sql_at(Place::Directory, &format!("DELETE FROM {table}"), &[]);
        }
        for page in export(w) {
            step(w, "index", &page).ok();
        }
        w.admin_get(&format!("/search?q={}", bought.subscription)).shows("data.0.account_id=ada");
        let deleted = w.worker().sql_at(Place::Directory, "SELECT id FROM accounts WHERE deleted_at IS NOT NULL", &[]);
        assert_eq!(deleted, [json!({"id": "dee"})]);
    });
}

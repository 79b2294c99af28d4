//! What moves, when, and what that ends.

use crate::world::*;

/// All that a reader could notice, but for the ledger of the default balance.
fn reports(w: &mut World) -> Vec<Value> {
    let usage = |by| format!("/usage?by={by}&since=2027-04-01&until=2027-06-30");
    let own = [String::new(), "/ledger?balance=*".into(), "/grants".into(), usage("reason"), usage("spender")];
    let mut read: Vec<_> = own.iter().map(|route| w.get(route).ok()).collect();
    read.extend(["04", "05"].map(|month| w.admin_get(&format!("/reports/credits?month=2027-{month}")).ok()));
    read
}

#[test]
fn old_entries_move_to_a_file_of_json_lines_and_everything_reads_as_before() {
    once(BOTH, |w| {
        w.buy_monthly("plan=pro credits=500 credits.images=20");
        w.grant(100, "bonus");
        w.spend_often(3);
        w.spend_from("images", 4).ok();
        let (captured, released) = (w.hold(50), w.hold(5));
        w.capture(&captured, 80).ok();
        w.release(&released).ok();
        w.wait(36 * DAY);
        let (before, ledger) = (reports(w), w.ledger());

        w.keep_35_days();
        w.crons_after(0);
        assert_eq!(w.kinds_kept(), "bonus expiry allowance expiry allowance");
        assert_eq!((reports(w), w.ledger()), (before.clone(), ledger));
        for body in [json!({}), json!({"account_id": "ada"})] {
            assert_eq!(w.reconcile(body), [Value::Null; 0]);
        }

        // The key has the SHA-256 of "ada", and each line is the API's entry with its account.
        let key = "ledger/fdee430d40bd57deeac186cd9790033d0f06f909a8806e7ce6e717ab7c7d5029/0000000001.jsonl";
        assert_eq!(w.worker().archived_files().into_keys().collect::<Vec<_>>(), [key]);
        let mut expected: Vec<_> = before[1]["data"].as_array().unwrap().iter().rev().take(11).cloned().collect();
        for entry in &mut expected {
            entry["account_id"] = "ada".into();
        }
        assert_eq!(w.lines_archived(), expected);
    });
}

#[test]
fn an_archived_spend_cannot_be_refunded_and_its_key_is_new_again_but_a_grant_is_never_forgotten() {
    once(STRIPE, |w| {
        w.keep_35_days();
        let bonus = w.post_keyed("/grants", "welcome", json!({"amount": 100})).ok().text("entry.id");
        let old = w.post_keyed("/spends", "job", json!({"amount": 10})).ok().text("entry.id");
        let hold = w.post_keyed("/holds", "work", json!({"amount": 5})).ok().text("hold.id");
        w.capture(&hold, 5).ok();
        let empty = w.hold(0);
        w.skip(2 * DAY);
        let recent = w.spend(20);
        w.spend(1);
        w.crons_after(34 * DAY);

        w.refund_spend(&old, 10).refused(404, "not_found").shows("detail~archived");
        for id in [hold, empty] {
            w.get(&format!("/holds/{id}")).refused(404, "not_found");
        }
        w.refund_spend(&recent, 20).shows("available=84");
        w.post_keyed("/spends", "job", json!({"amount": 10})).shows("available=74");
        w.post_keyed("/holds", "work", json!({"amount": 5})).shows("status=open available=69");
        w.post_keyed("/grants", "welcome", json!({"amount": 100})).shows(&format!("entry.id={bonus}"));
        w.get("/grants").shows(&format!("data.0.entry={bonus} data.0.remaining=69"));
        w.post(&format!("/grants/{bonus}/revoke"), json!({})).shows("available=0");
    });
}

#[test]
fn a_refund_counts_under_the_reason_of_a_spend_that_is_archived_just_after_it() {
    once(STRIPE, |w| {
        w.keep_35_days();
        w.grant(1000, "bonus");
        let spend = w.post("/spends", json!({"amount": 10, "reason": "export"})).ok().text("entry.id");
        w.skip(36 * DAY);
        w.spend_often(600);
        w.refund_spend(&spend, 4).ok();
        w.crons_after(0);
        assert_eq!(w.lines_archived().len(), 2);
        w.get("/usage?by=reason&since=2027-04-01").shows("total=606 data.1.key=export data.1.used=6");
    });
}

#[test]
fn the_newest_entry_and_an_open_hold_stay_however_old_they_are() {
    once(STRIPE, |w| {
        w.keep_35_days();
        w.grant(100, "bonus");
        w.spend(1);
        let hold = w.hold(10);
        w.spend(2);
        // No request can keep a hold open for so long, but a sweep that keeps failing does.
        w.sql("UPDATE holds SET expires_at = expires_at + 40 * 86400");
        w.sql("UPDATE accounts SET due_at = due_at + 40 * 86400");
        w.crons_after(36 * DAY);
        assert_eq!(w.kinds_kept(), "bonus hold spend");
        w.release(&hold).shows("available=97");
        w.crons_after(36 * DAY);
        assert_eq!(w.kinds_kept(), "bonus hold_return");
        w.spend(7);
        w.ledger_is("bonus+100 spend-1 hold-10 spend-2 hold_return+10 spend-7");
    });
}

#[test]
fn a_few_entries_wait_for_a_week_after_the_last_move_and_a_whole_file_does_not() {
    once(STRIPE, |w| {
        w.keep_35_days();
        w.grant(1000, "bonus");
        for count in [2, 2, 600, 2, 1] {
            w.spend_often(count);
            w.skip(DAY);
        }
        w.skip(29 * DAY + HOUR);
        let mut archived_after = |days: i64| {
            w.crons_after(days * DAY);
            w.lines_archived().len()
        };
        assert_eq!([0, 1, 1, 1, 1, 3, 1].map(&mut archived_after), [0, 3, 3, 500, 500, 500, 607]);
    });
}

#[test]
fn more_accounts_than_one_step_takes_are_all_archived_with_a_queue_or_without() {
    for has_queue in [true, false] {
        natively(STRIPE, |w| {
            w.keep_35_days();
            w.worker().bind_queue(has_queue);
            w.free_plan("credits=5");
            for number in 0..120 {
                w.as_account(&format!("user-{number}"), |w| w.spend(1));
            }
            w.crons_after(36 * DAY);
            for _ in 0..if has_queue { 0 } else { 40 } {
                w.crons_after(15 * MINUTE);
            }
            assert_eq!(w.worker().archived_files().len(), 120);
        });
    }
}

#[test]
fn nothing_moves_without_both_the_setting_and_the_binding_and_the_set_up_check_says_which_is_wrong() {
    for (days, is_bound, named) in
        [(None, true, None), (Some("35"), false, Some("ARCHIVE")), (Some("34"), true, Some("LEDGER_RETENTION_DAYS"))]
    {
        once(STRIPE, |w| {
            w.worker().set("LEDGER_RETENTION_DAYS", days);
            w.worker().bind_archive(is_bound);
            w.buy_pack();
            w.spend_often(2);
            w.crons_after(400 * DAY);
            assert_eq!((w.kinds_kept().as_str(), w.lines_archived().len()), ("purchase spend spend", 0));
            let setup = w.admin_get("/setup").ok();
            let failed = setup["checks"].as_array().unwrap().iter().find(|check| check["status"] == "failed");
            assert_eq!(failed.is_some(), named.is_some(), "{setup}");
            assert!(failed.zip(named).is_none_or(|(check, name)| check.text("detail").contains(name)), "{setup}");
        });
    }
}

/// The bytes of all rows and index entries, apart from those that record payments and totals.
const SIZE: &str = "
    SELECT sum(payload) AS bytes FROM dbstat JOIN sqlite_schema USING (name)
    WHERE tbl_name NOT IN ('payments', 'events') AND tbl_name NOT LIKE '%totals%'";

#[test]
fn under_steady_use_the_database_stops_growing_natively() {
    natively(STRIPE, |w| {
        w.keep_35_days();
        w.buy_monthly("plan=pro credits=500 daily_credits=3");
        // Both times fall on the same day of the week, since the job moves a quiet account's entries weekly.
        let [after_3_months, after_12] = [91, 273].map(|days| {
            for _ in 0..days {
                w.spend_often(5);
                let hold = w.hold(4);
                w.capture(&hold, 2).ok();
                w.wait(DAY);
                w.cron(RETRY_CRON);
            }
            w.sql(SIZE)[0]["bytes"].as_i64().unwrap()
        });
        println!("{after_3_months} bytes after 3 months, and {after_12} after 12");
        assert!(after_12 * 10 <= after_3_months * 13, "{after_3_months} bytes have become {after_12}");
        w.get("/usage?since=2027-04-01&until=2028-03-30").shows(&format!("total={}", 364 * 7));
    });
}

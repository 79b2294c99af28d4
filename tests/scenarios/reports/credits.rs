//! The month's credits of all accounts.

use crate::world::*;

fn month(w: &mut World, month: &str) -> Value {
    w.admin_get(&format!("/reports/credits?month={month}")).ok()["data"].take()
}

#[test]
fn each_kind_of_change_leads_from_opening_to_closing() {
    once(BOTH, |w| {
        let (subscription, pack) = (w.buy_pro(), w.buy_pack());
        let bonus = w.post("/grants", json!({"amount": 50})).ok().text("entry.id");
        w.post(&format!("/grants/{bonus}/revoke"), json!({"amount": 20})).ok();
        w.spend(100);
        let hold = w.hold(40);
        w.capture(&hold, 25).ok();
        let open = w.hold_with(json!({"amount": 10, "expires_in": 30 * DAY}));
        w.refund(&pack, Some(500));
        let import = json!({"account_id": "ben", "as_of": format_time(w.now()), "allowance": 3, "purchased": 4});
        w.admin_post("/imports", import).ok();
        let april = month(w, "2027-04");
        april[0].shows("balance=credits opening=0 allowance=500 purchased=1000 bonus=50 imported=7 used=-125 held=-10");
        april[0].shows("expired=0 reversed=-500 revoked=-20 transferred=0 uncovered=0 closing=902");
        w.wait_until("2027-05-01T01:00:00Z");
        w.capture(&open, 10).ok();
        w.renew(&subscription);
        month(w, "2027-05")[0].shows("opening=902 allowance=500 expired=-365 held=10 used=-10 closing=1037");
        month(w, "2027-06")[0].shows("opening=1037 allowance=0 closing=1037");
        assert_eq!(month(w, "2027-04"), april);
        assert_eq!(month(w, "2027-03"), json!([]));
    });
}

#[test]
fn uncovered_use_is_beside_the_credits_and_the_file_has_every_field() {
    once(STRIPE, |w| {
        w.free_plan("credits=10 credits.images=unlimited");
        w.spend_from("images", 70).ok();
        let report = month(w, "2027-04");
        report[1].shows("balance=images used=0 uncovered=70 closing=0");
        let file = w.admin_get("/reports/credits?format=csv").ok();
        let mut columns: Vec<_> = file.as_str().unwrap().lines().next().unwrap().split(',').collect();
        columns.sort_unstable();
        let mut fields: Vec<_> = report[0].as_object().unwrap().keys().collect();
        fields.sort_unstable();
        assert_eq!(columns, fields);
        w.admin_get("/reports/credits?month=2027-13").refused(400, "invalid_request").shows("detail~month");
    });
}

#[test]
fn the_job_works_through_more_accounts_than_a_batch_holds_natively() {
    natively(STRIPE, |w| {
        for number in 0..100 {
            w.as_account(&format!("user_{number}"), |w| w.grant(1, "bonus"));
        }
        w.cron(RETRY_CRON);
        assert_eq!(w.sql("SELECT * FROM totals_owed").len(), 0);
        let databases = 1 + u64::from(w.worker().shard_count());
        assert_eq!(w.cost(|w| month(w, "2027-04")[0].shows("closing=100").clone()), (2 * databases, 0));
    });
}

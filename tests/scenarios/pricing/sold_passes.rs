//! Lifetime deals, and passes that are bought for a number of days.

use super::{LIFETIME, each, of_product};
use crate::notifications::{listen, received};
use crate::world::*;

const THIRTY_DAYS: &str = "plan=pro pass=30 credits=100";

/// When each of the account's passes starts, earliest first.
fn starts(w: &mut World) -> String {
    let mut days: Vec<_> =
        each(&w.get("").ok()["passes"], "starts_at").split(' ').map(|at| at[5..10].to_owned()).collect();
    days.sort();
    days.join(" ")
}

#[test]
fn a_pass_gives_its_plan_features_limits_and_allowance() {
    every_order(ALL, |w| {
        w.free_plan("credits=20 features=ads");
        w.buy_once("plan=lifetime Pass=Lifetime credits=300 credits.images=5 features=api limit_seats=3");
        w.shows("plan=lifetime features=api limits.seats=3 subscription=null next_grant_at=2027-05-01")
            .shows("allowance=300 purchased=0 available=300 balances.images.allowance=5")
            .shows(
                "passes.0.kind=purchased passes.0.plan=lifetime passes.0.starts_at=2027-04-01 passes.0.ends_at=null",
            );
    });
}

#[test]
fn windows_roll_over_and_missed_ones_are_not_made_up() {
    once(BOTH, |w| {
        w.buy_once("plan=lifetime pass=lifetime credits=300 rollover=1000");
        w.spend(100);
        w.wait_until("2027-05-01");
        w.shows("available=500 included=500");
        w.wait_until("2027-09-15");
        w.shows("available=800 resets_at=2027-10-01");
    });
}

#[test]
fn a_timed_pass_has_as_many_whole_windows_as_a_paid_period_of_its_length() {
    for (days, windows) in [(7, 1), (44, 1), (50, 2), (100, 3)] {
        once(BOTH, |w| {
            w.buy_once(&format!("plan=pro pass={days} credits=100"));
            let end = time(START) + days * DAY;
            w.shows(&format!("passes.0.ends_at={}", format_time(end)));
            while w.now() < end - 1 {
                let step = (end - 1 - w.now()).min(20 * DAY);
                w.wait(step);
                w.shows("plan=pro available=100");
            }
            w.wait(1);
            w.shows("plan=free available=0 passes=");
            assert_eq!(w.allowance_days().len(), windows);
        });
    }
}

#[test]
fn the_quantity_multiplies_credits_and_not_days() {
    once(STRIPE, |w| {
        let pass = w.one_time("plan=pro pass=30 credits=100 daily_credits.images=2 limit_seats=quantity");
        w.buy_with(&pass, |order| order.quantity = Some(3));
        w.shows("available=300 balances.images.available=6 limits.seats=3 passes.0.ends_at=2027-05-01");
    });
}

#[test]
fn only_a_reversal_in_full_ends_it_and_undoing_that_brings_back_what_was_left() {
    every_order(ALL, |w| {
        let deal = w.buy_once(LIFETIME);
        w.spend(100);
        w.refund(&deal, Some(900));
        w.shows("plan=lifetime available=200");
        let rest = w.refund(&deal, None);
        w.shows("plan=free available=0 debt=0 passes=");
        w.end_refund(&rest, RefundStatus::Failed);
        w.shows("plan=lifetime available=200");
    });
}

#[test]
fn a_refund_ahead_of_its_purchase_leaves_no_pass() {
    every_order(ALL, |w| {
        let deal = w.one_time(LIFETIME);
        let bought = w.unheard(Action::Buy(w.order(&deal)));
        w.refund(&bought, None);
        w.shows("plan=free available=0 passes=");
    });
}

#[test]
fn timed_passes_for_one_plan_run_in_the_order_of_payment_however_they_are_heard_of() {
    every_order(BOTH, |w| {
        let pass = w.one_time(THIRTY_DAYS);
        w.unheard(Action::Buy(w.order(&pass)));
        let first = w.take_events();
        w.skip(10 * DAY);
        w.unheard(Action::Buy(w.order(&pass)));
        w.deliver_then(&first);
        assert_eq!(starts(w), "04-01 05-01");
        w.shows("plan=pro");
        w.wait_until("2027-05-30");
        w.shows("plan=pro available=100 passes.0.ends_at=2027-05-31");
        w.wait_until("2027-06-05");
        w.shows("plan=free available=0");
        w.buy(&pass);
        assert_eq!(starts(w), "06-05");
    });
}

#[test]
fn a_pass_that_waits_gives_nothing_yet_and_one_for_another_plan_does_not_wait() {
    once(BOTH, |w| {
        w.buy_once(THIRTY_DAYS);
        w.wait(DAY);
        w.buy_once("plan=pro pass=30 credits=100 features=sso");
        w.shows("available=100 features=");
        w.buy_once("plan=video pass=30 credits=7");
        w.shows("available=107");
        assert_eq!(starts(w), "04-01 04-02 05-01");
    });
}

#[test]
fn a_reversal_moves_the_next_pass_and_no_window_is_granted_twice() {
    every_order(STRIPE, |w| {
        let first = w.buy_once(THIRTY_DAYS);
        w.wait(10 * DAY);
        w.buy_once(THIRTY_DAYS);
        w.wait(DAY);
        let dispute = w.dispute(&first, DisputeStatus::Open, None);
        assert_eq!(starts(w), "04-11");
        w.spend(100);
        w.end_dispute(&dispute, DisputeStatus::Won);
        assert_eq!(starts(w), "04-01 05-01");
        w.spend(100);
        w.wait_until("2027-05-02");
        w.shows("plan=pro available=0");
    });
}

#[test]
fn ending_a_bought_pass_lets_the_next_one_start() {
    once(BOTH, |w| {
        w.buy_once(THIRTY_DAYS);
        let first = w.shows("plan=pro").text("passes.0.id");
        w.wait(DAY);
        w.buy_once(THIRTY_DAYS);
        w.wait(4 * DAY);
        w.post(&format!("/passes/{first}/end"), Value::Null).shows("pass.ends_at=2027-04-06 account.plan=pro");
        assert_eq!(starts(w), "04-06");
        assert_eq!(w.reconcile(json!({"repair": true})), [Value::Null; 0]);
        w.shows("available=100 passes.0.ends_at=2027-05-06");
    });
}

#[test]
fn checkout_refuses_a_pass_for_a_plan_that_was_bought_for_life_until_that_is_refunded() {
    once(BOTH, |w| {
        let (deal, timed, other) = (w.one_time(LIFETIME), w.one_time("plan=lifetime pass=30"), w.one_time(THIRTY_DAYS));
        let page = w.click(&deal).ok();
        let bought = w.submit(&page, Attempt::Pay);
        w.skip(MINUTE);
        w.click(&deal).refused(409, "already_subscribed");
        w.success_page(&page).shows("status=fulfilled");
        w.click(&timed).refused(409, "already_subscribed");
        w.click(&other).shows("kind=checkout");
        w.refund(&bought, None);
        w.click(&deal).shows("kind=checkout");
    });
}

#[test]
fn a_pass_blocks_no_subscription_and_no_deletion_and_is_no_duplicate() {
    once(BOTH, |w| {
        w.buy_once(LIFETIME);
        let pro = w.pro();
        let bought = w.check_out(&pro);
        w.shows("plan=pro available=800");
        w.admin_get("/alerts").shows("data=");
        w.cancel(&bought, When::Now);
        w.shows("plan=lifetime available=300");
        w.delete().ok();
        let before = w.ledger().len();
        w.crons_after(40 * DAY);
        assert_eq!(w.ledger().len(), before);
    });
}

#[test]
fn pass_means_nothing_on_a_recurring_price_and_plan_nothing_on_a_pack() {
    once(BOTH, |w| {
        w.buy_once("plan=pro credits=500 features=api");
        w.shows("plan=free purchased=500 features= passes=");
        let monthly = w.buy_monthly(LIFETIME);
        w.shows("plan=lifetime allowance=300 passes=");
        w.cancel(&monthly, When::Now);
        w.shows("plan=free");
        w.admin_get("/alerts").shows("data=");
    });
}

#[test]
fn a_one_time_price_with_a_plan_that_gives_nothing_is_warned_of_and_its_payment_raises_an_alert() {
    every_order(BOTH, |w| {
        let forgotten = w.one_time("plan=lifetime features=api");
        of_product(&w.plans("")["warnings"], &forgotten).unwrap().shows("detail~pass");
        w.buy(&forgotten);
        w.shows("plan=free");
        assert_eq!(each(&json!(w.alerts("payment_gave_nothing")), "account_id"), "ada");
    });
}

#[test]
fn a_bad_pass_is_named() {
    once(BOTH, |w| {
        for pass in ["forever", "0", "36501", "30d", "-1"] {
            let product = w.one_time(&format!("plan=pro pass={pass}"));
            w.cannot_read(&product, "pass");
        }
        w.buy_once("plan=pro pass=1,096");
        w.shows("passes.0.ends_at=2030-04-01");
    });
}

#[test]
fn reconciliation_finds_a_lost_pass_and_its_lost_refund() {
    once(BOTH, |w| {
        let (pack, deal) = (w.buy_pack(), w.one_time(LIFETIME));
        w.skip(MINUTE);
        w.endpoint_is_on(false);
        let bought = w.buy_with(&deal, |order| order.customer = Some(pack.customer.clone()));
        assert_eq!(each(&json!(w.reconcile(json!({"repair": true}))), "kind"), "missing_payment");
        w.shows("plan=lifetime allowance=300");
        w.refund(&bought, None);
        assert_eq!(each(&json!(w.reconcile(json!({"repair": true}))), "kind"), "missing_reversal");
        w.shows("plan=free allowance=0");
        assert_eq!(w.reconcile(json!({})), [Value::Null; 0]);
    });
}

#[test]
fn an_import_replaces_the_window_in_force_and_the_pass_goes_on() {
    for heard_first in [true, false] {
        once(BOTH, |w| {
            let deal = w.one_time(LIFETIME);
            w.unheard(Action::Buy(w.order(&deal)));
            if heard_first {
                w.deliver();
            }
            w.skip(10 * DAY);
            w.import(json!({"allowance": 120, "purchased": 0})).ok();
            w.deliver();
            w.shows("plan=lifetime available=120");
            w.wait_until("2027-05-01");
            w.shows("plan=lifetime available=300");
        });
    }
}

#[test]
fn an_import_takes_nothing_from_a_pass_that_turns_out_to_begin_after_it() {
    for import_at in 0..3 {
        once(BOTH, |w| {
            let pass = w.one_time(THIRTY_DAYS);
            w.unheard(Action::Buy(w.order(&pass)));
            let first = w.take_events();
            w.skip(10 * DAY);
            w.unheard(Action::Buy(w.order(&pass)));
            let mut unheard = vec![first, w.take_events()];
            for step in 0..3 {
                w.skip(HOUR);
                if step == import_at {
                    w.import(json!({"allowance": 20, "purchased": 0})).ok();
                }
                if let Some(events) = unheard.pop() {
                    w.deliver_then(&events);
                }
            }
            w.shows("plan=pro available=20");
            w.wait_until("2027-05-02");
            w.shows("plan=pro available=100");
            w.spend(30);
            w.crons_after(DAY);
            w.shows("available=70");
        });
    }
}

#[test]
fn the_jobs_grant_each_window_and_end_the_pass_and_the_app_is_told() {
    once(BOTH, |w| {
        listen(w);
        w.buy_once("plan=pro pass=60 credits=100");
        received(w).pop().unwrap().shows("data.account.plan=pro data.account.passes.0.kind=purchased");
        w.spend(100);
        w.crons_after(31 * DAY);
        received(w).pop().unwrap().shows("data.account.credits.available=100");
        w.crons_after(30 * DAY);
        received(w).pop().unwrap().shows("data.account.plan=free data.account.passes=");
    });
}

//! Comparing the providers with the records.

use super::{FAULTS, at_every_step};
use crate::world::*;

fn kinds(findings: &[Value]) -> String {
    let mut kinds: Vec<_> = findings.iter().map(|finding| finding.text("kind")).collect();
    kinds.sort();
    kinds.join(" ")
}

/// A dry run reports and changes nothing, a repairing one mends, and after that there is nothing to find.
fn is_found_and_repaired(expected: &str, after: &str, damage: impl Fn(&mut World, &Made, &Made)) {
    for scope in [Value::Null, json!("ada")] {
        once(BOTH, |w| {
            let (pro, pack) = (w.buy_monthly("plan=pro credits=500 limit_seats=5"), w.buy_pack());
            w.skip(MINUTE);
            w.endpoint_is_on(false);
            damage(w, &pro, &pack);
            let before = (w.get("").ok(), w.ledger());
            for repair in [false, true] {
                assert_eq!((w.get("").ok(), w.ledger()), before);
                let findings = w.reconcile(json!({"repair": repair.then_some(true), "account_id": scope}));
                assert_eq!(kinds(&findings), expected, "{findings:?}");
                for finding in findings {
                    finding.shows(&format!("account_id=ada repaired={repair}"));
                    assert_ne!(finding["expected"], finding["actual"]);
                }
            }
            w.shows(after);
            assert_eq!(kinds(&w.reconcile(json!({"account_id": scope}))), "");
        });
    }
}

#[test]
fn live_here_and_ended_there() {
    is_found_and_repaired("status_mismatch", "plan=free available=1000", |w, pro, _| w.cancel(pro, When::Now));
}

#[test]
fn set_to_cancel_there() {
    is_found_and_repaired("status_mismatch", "cancel_at=2027-05-01", |w, pro, _| w.cancel(pro, When::PeriodEnd));
}

#[test]
fn live_there_and_unknown_here() {
    let expected = "missing_payment status_mismatch status_mismatch";
    is_found_and_repaired(expected, "plan=max available=3000", |w, pro, _| {
        let max = w.max();
        w.cancel(pro, When::Now);
        w.buy_with(&max, |order| order.customer = Some(pro.customer.clone()));
    });
}

#[test]
fn another_price_there() {
    is_found_and_repaired("plan_mismatch", "plan=max available=1500", |w, pro, _| {
        let max = w.max();
        w.change(pro, &max, Proration::CreateProrations);
    });
}

#[test]
fn limits_that_are_not_the_prices() {
    is_found_and_repaired("plan_mismatch", "limits.seats=5", |w, _, _| {
        w.sql("UPDATE accounts SET standing = replace(standing, '\"seats\":5', '\"seats\":50')");
        w.shows("limits.seats=50");
    });
}

#[test]
fn a_customer_that_does_not_own_the_subscription() {
    is_found_and_repaired("customer_mismatch", "plan=pro available=1500", |w, pro, pack| {
        w.sql(&format!("UPDATE subscriptions SET fact = replace(fact, '{}', '{}x')", pro.customer, pack.customer));
    });
}

#[test]
fn a_missing_renewal() {
    is_found_and_repaired("missing_payment", "allowance=500 paid_through=2027-06-01", |w, pro, _| {
        w.spend(100);
        w.renew(pro);
    });
}

#[test]
fn a_missing_pack() {
    is_found_and_repaired("missing_payment", "purchased=2000", |w, _, pack| {
        let product = w.pack();
        w.buy_with(&product, |order| order.customer = Some(pack.customer.clone()));
    });
}

#[test]
fn a_missing_refund_or_chargeback() {
    is_found_and_repaired("missing_reversal", "purchased=700", |w, _, pack| drop(w.refund(pack, Some(300))));
    is_found_and_repaired("missing_reversal", "purchased=0", |w, _, pack| {
        w.dispute(pack, DisputeStatus::Open, None);
    });
}

#[test]
fn a_refund_that_failed_unheard() {
    is_found_and_repaired("missing_reversal", "purchased=1000", |w, _, pack| {
        w.endpoint_is_on(true);
        let refunded = w.refund(pack, None);
        w.endpoint_is_on(false);
        w.skip(DAY);
        w.end_refund(&refunded, RefundStatus::Failed);
    });
}

#[test]
fn a_run_for_one_account_finds_its_first_checkout_and_leaves_the_others() {
    once(BOTH, |w| {
        let pack = w.pack();
        w.endpoint_is_on(false);
        w.check_out(&pack);
        w.as_account("ben", World::buy_pro);
        assert_eq!(kinds(&w.reconcile(json!({"repair": true, "account_id": "ada"}))), "missing_payment");
        w.shows("purchased=1000");
        w.as_account("ben", |w| w.shows("plan=free"));
    });
}

#[test]
fn what_the_provider_does_not_decide_is_reported_and_left() {
    once(BOTH, |w| {
        w.buy_pro();
        w.buy_pro();
        w.as_account("ben", World::buy_pack);
        w.sql("UPDATE grants SET remaining = remaining + 1 WHERE account_id = 'ben'");
        let findings = w.reconcile(json!({"repair": true}));
        assert_eq!(kinds(&findings), "duplicate_subscription ledger_mismatch");
        findings[0].shows("account_id=ada repaired=false");
        findings[1].shows("account_id=ben repaired=false expected~1000 actual~1001");
        w.sql("UPDATE grants SET remaining = remaining - 1 WHERE account_id = 'ben'");
    });
}

#[test]
fn a_dry_run_sees_duplicates_of_which_nothing_is_recorded() {
    once(BOTH, |w| {
        w.endpoint_is_on(false);
        let [first, second] = [w.buy_pro(), w.buy_pro()].map(|bought| bought.subscription);
        let findings = w.reconcile(json!({}));
        findings[0].shows(&format!("kind=duplicate_subscription account_id=ada actual~{first} actual~{second}"));
        w.shows("plan=free");
    });
}

#[test]
fn a_subscription_with_no_account_or_no_readable_plan_is_reported() {
    once(BOTH, |w| {
        let (pro, max) = (w.pro(), w.max());
        w.buy(&max);
        let nameless = w.act(Action::Buy(purchase(&pro)));
        w.skip(MINUTE);
        w.edit(&max.product, "credits=5k");
        let findings = w.reconcile(json!({"repair": true}));
        assert_eq!(kinds(&findings), "missing_payment plan_mismatch status_mismatch");
        findings[1].shows("account_id=ada repaired=false actual~5k");
        findings[2].shows(&format!("account_id=null repaired=false actual~{}", nameless.customer));
        w.shows("plan=max available=2000");
    });
}

#[test]
fn ordinary_histories_have_no_findings_and_cost_no_read_of_their_own_natively() {
    natively(MODES_AND_POLAR, |w| {
        w.cron(RETRY_CRON);
        let idle = w.cost(|w| w.reconcile(json!({}))).1;
        let (pro, max, pack, foreign) = (w.pro(), w.max(), w.pack(), w.monthly(900, "colour=red"));
        let bought = w.buy(&pro);
        let paid = w.buy(&pack);
        w.refund(&paid, Some(100));
        w.buy(&foreign);
        w.as_account("ben", |w| w.buy_with(&pro, |order| order.trial_days = Some(60)));
        let failing = w.as_account("cy", |w| w.buy(&pro));
        let leaving = w.as_account("dee", |w| w.buy(&pro));
        w.card_works(&failing, false);
        w.wait(10 * DAY);
        w.change(&bought, &max, Proration::AlwaysInvoice);
        w.cancel(&leaving, When::PeriodEnd);
        w.wait(22 * DAY);
        let calls = w.cost(|w| assert_eq!(w.reconcile(json!({})), [Value::Null; 0])).1;
        assert_eq!(calls, idle + u64::from(!w.is_polar()), "the lists, and at Stripe their products");
    });
}

#[test]
fn the_daily_run_repairs_by_itself_once_a_day_natively() {
    natively(BOTH, |w| {
        let pro = w.pro();
        w.buy(&pro);
        w.run_for(HOUR);
        w.edit(&pro.product, "features=export");
        w.run_for(DAY);
        w.shows("features=export");
        let runs = w.listed("/reconciliations");
        assert_eq!(runs.len(), 2);
        runs[0].shows("status=done repair=true account_id=null");
    });
}

#[test]
fn a_run_reads_every_page_natively() {
    natively(BOTH, |w| {
        let pro = w.pro();
        let bought: Vec<Made> = (0..220).map(|n| w.as_account(&format!("user_{n:03}"), |w| w.buy(&pro))).collect();
        w.endpoint_is_on(false);
        w.skip(MINUTE);
        for one in &bought[160..] {
            w.cancel(one, When::Now);
        }
        w.cancel(&bought[0], When::PeriodEnd);
        w.as_account("user_159", |w| w.buy(&pro));
        w.outside().sandbox.settings.rate_limit = Some(25);
        let run = w.start_reconciliation(json!({"repair": true}));
        w.wait(10 * MINUTE);
        let findings = w.admin_get(&run).ok().shows("status=done")["findings"].as_array().unwrap().clone();
        assert_eq!(
            kinds(&findings),
            format!("duplicate_subscription missing_payment{}", " status_mismatch".repeat(62))
        );
        assert_eq!(w.sql("SELECT key FROM subscriptions WHERE live").len(), 161);
    });
}

#[test]
fn a_page_that_fails_is_never_read_as_empty() {
    for status in [403, 404, 429] {
        once(BOTH, |w| {
            w.buy_pro();
            w.outside().outage = Some((format!("/{}/v1/subscriptions", w.provider_name()), status));
            let run = w.start_reconciliation(json!({"repair": true}));
            w.wait(MINUTE);
            w.admin_get(&run).shows("status=running findings=");
            w.wait(HOUR);
            assert!(w.admin_get(&run).shows("status=failed findings=").body["error"].is_string());
            w.shows("plan=pro available=500");

            let run = w.start_reconciliation(json!({}));
            w.wait(MINUTE);
            w.outside().outage = None;
            w.wait(5 * MINUTE);
            w.admin_get(&run).shows("status=done findings= error=null");
        });
    }
}

#[test]
fn whatever_any_call_meets_the_run_resumes_and_reports_the_same_natively() {
    at_every_step(BOTH, &FAULTS, |w, mishap| {
        let (pro, pack) = (w.buy_pro(), w.buy_pack());
        w.cron(RETRY_CRON);
        w.endpoint_is_on(false);
        w.cancel(&pro, When::Now);
        w.refund(&pack, Some(500));
        let run = w.start_reconciliation(json!({"repair": true}));
        mishap.during(w, |w| {
            w.worker().drain_queue();
        });
        w.run_for(15 * MINUTE);
        let ended = w.admin_get(&run).ok();
        assert_eq!(
            kinds(ended.shows("status=done")["findings"].as_array().unwrap()),
            "missing_reversal status_mismatch"
        );
        w.shows("plan=free available=500");
    });
}

#[test]
fn a_run_ends_without_the_queue() {
    once(BOTH, |w| {
        w.worker().bind_queue(false);
        let pro = w.buy_pro();
        w.endpoint_is_on(false);
        w.cancel(&pro, When::Now);
        let run = w.start_reconciliation(json!({}));
        w.run_for(2 * HOUR);
        w.admin_get(&run).shows("status=done findings.0.kind=status_mismatch");
        w.admin_get("/reconciliations/99").refused(404, "not_found");
    });
}

#[test]
fn a_run_for_one_account_finds_a_payment_link_purchase_that_was_never_heard_of() {
    for account_in in [AccountPlace::Reference, AccountPlace::default()] {
        once(BOTH, |w| {
            let (pro, pack) = (w.pro(), w.pack());
            w.cron(ANNUAL_CRON);
            w.endpoint_is_on(false);
            w.buy_with(&pro, |order| order.account_in = account_in.clone());
            let paid = w.buy_with(&pack, |order| order.account_in = account_in.clone());
            w.refund(&paid, Some(250));
            w.as_account("ben", |w| w.buy(&pack));
            let found = w.reconcile(json!({"account_id": "ada"}));
            assert_eq!(kinds(&found).matches("missing_payment").count(), 2, "{found:?}");
            w.shows("plan=free available=0");
            w.reconcile(json!({"account_id": "ada", "repair": true}));
            w.shows("plan=pro allowance=500 purchased=750");
            w.as_account("ben", |w| w.shows("available=0"));
            assert_eq!(kinds(&w.reconcile(json!({"account_id": "ada"}))), "");
        });
    }
}

#[test]
fn a_run_for_one_account_finds_what_was_bought_before_its_product_had_plan_keys() {
    for days_later in [0, 50] {
        once(BOTH, |w| {
            let (year, pack) = (w.yearly(20_000, "colour=red"), w.product(1000, None, keys("colour=red")));
            w.buy(&year);
            w.buy(&pack);
            w.skip(days_later * DAY);
            w.reconcile(json!({"repair": true}));
            assert_eq!(kinds(&w.reconcile(json!({"account_id": "ada"}))), "");
            w.edit(&year.product, "plan=pro credits=500");
            w.edit(&pack.product, "credits=1000");
            for repair in [false, true] {
                let found = w.reconcile(json!({"account_id": "ada", "repair": repair}));
                assert_eq!(kinds(&found), "missing_payment missing_payment status_mismatch");
            }
            w.shows("plan=pro allowance=500 purchased=1000");
        });
    }
}

#[test]
fn a_finding_gives_its_money_as_numbers_with_their_currency() {
    once(BOTH, |w| {
        let pack = w.buy_pack();
        w.endpoint_is_on(false);
        w.buy_pro();
        w.refund(&pack, Some(300));
        let found = w.reconcile(json!({}));
        found[0].shows("kind=missing_payment money.expected=2000 money.actual=0 money.currency=usd");
        found[1].shows("kind=missing_reversal money.expected=300 money.actual=0 money.currency=usd");
        found[2].shows("kind=status_mismatch money=null");
    });
}

#[test]
fn a_run_that_waits_for_a_provider_says_why_and_until_when() {
    once(BOTH, |w| {
        w.provider_answers(Some(429));
        let run = w.start_reconciliation(json!({}));
        w.worker().drain_queue();
        let until = time(&w.admin_get(&run).shows("status=running error~limiting").text("waiting_until"));
        let left = until - w.now();
        assert!(left > 0);
        w.provider_answers(None);
        w.wait(left);
        w.admin_get(&run).shows("status=done waiting_until=null");
    });
}

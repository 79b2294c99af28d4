//! Rare turns that real providers take, each of which could cost somebody money.

use crate::world::*;

/// Where an invoice event of the new shape has its lines.
const LINES: &str = "/data/object/lines/data";

#[test]
fn a_second_trial_on_one_subscription_grants_nothing_and_blocks_nothing() {
    with_shards(0, STRIPE, |w| {
        let pro = w.pro();
        let bought = w.buy_with(&pro, |order| order.trial_days = Some(14));
        for _ in 0..3 {
            w.renew(&bought);
        }
        w.spend(100);
        w.skip(DAY);
        // A month for free, as a merchant gives it by setting `trial_end`: a line of 0 inside a trial.
        let (key, now) = (format!("stripe:{}", bought.subscription), w.now());
        w.sql(&format!(
            "INSERT INTO payments (key, account_id, subscription, charge, revision, until, paid_at, fact)
             SELECT 'stripe:in_gift', account_id, subscription, NULL, 0, {end}, {now},
               json_set(fact, '$.key', 'stripe:in_gift', '$.amount', 0, '$.billed_at', {now}, '$.paid_at', {now},
                 '$.lines[0].kind', 'trial', '$.lines[0].start', {now}, '$.lines[0].end', {end})
             FROM payments WHERE subscription = '{key}' ORDER BY until DESC LIMIT 1",
            end = now + 40 * DAY
        ));
        w.cancel(&bought, When::PeriodEnd);
        assert_ne!(w.shows("plan=pro available=400")["subscription"]["cancel_at"], Value::Null);
    });
}

#[test]
fn an_upgrade_that_was_refunded_can_be_bought_again() {
    once(BOTH, |w| {
        let (pro, max) = (w.pro(), w.max());
        let bought = w.buy(&pro);
        w.wait(15 * DAY);
        let upgrade = w.change(&bought, &max, Proration::AlwaysInvoice);
        w.refund(&upgrade, None);
        w.shows("available=500");
        w.wait(DAY);
        w.change(&bought, &pro, Proration::CreateProrations);
        w.wait(4 * DAY);
        w.change(&bought, &max, Proration::AlwaysInvoice);
        w.shows("plan=max available=1000");
    });
}

#[test]
fn an_earlier_change_that_is_billed_with_a_later_one_counts_at_its_own_size() {
    once(BOTH, |w| {
        let (pro, plus, max) = (w.pro(), w.monthly(3000, "plan=plus credits=800"), w.max());
        let bought = w.buy(&pro);
        w.wait(10 * DAY);
        w.change(&bought, &plus, Proration::CreateProrations);
        w.wait(10 * DAY);
        w.change(&bought, &max, Proration::AlwaysInvoice);
        // 500, and 300 for two thirds of the month, and 1,200 for the last third.
        w.shows("plan=max available=1100");
    });
}

#[test]
fn an_earlier_change_never_counts_with_seats_that_were_added_later() {
    once(POLAR, |w| {
        let (pro, plus, max) = (w.pro(), w.monthly(3000, "plan=plus credits=800"), w.max());
        let bought = w.buy_with(&pro, |purchase| purchase.quantity = Some(2));
        w.wait(10 * DAY);
        w.change(&bought, &plus, Proration::CreateProrations);
        w.wait(5 * DAY);
        let (subscription, proration) = (bought.subscription.clone(), Proration::CreateProrations);
        w.act(Action::ChangePlan(PlanChange { subscription, quantity: Some(5), proration, ..PlanChange::default() }));
        w.wait(5 * DAY);
        w.change(&bought, &max, Proration::AlwaysInvoice);
        w.shows(&format!("plan=max available={}", 1000 + (4000 - 1000) / 2 + (10_000 - 4000) / 3));
    });
}

#[test]
fn periods_that_are_billed_in_advance_are_granted_one_by_one() {
    once(STRIPE, |w| {
        let pro = w.pro();
        w.unheard(Action::Buy(w.order(&pro)));
        let paid = w.take_event("invoice.paid");
        w.send_edited(&paid, |event| {
            let lines = event.pointer_mut(LINES).unwrap().as_array_mut().unwrap();
            for (start, end) in [("2027-05-01", "2027-06-01"), ("2027-06-01", "2027-07-01")] {
                lines.push(lines[0].clone());
                lines.last_mut().unwrap()["period"] = json!({"start": time(start), "end": time(end)});
            }
        })
        .ok();
        assert_eq!(w.shows("available=500")["subscription"]["paid_through"], "2027-07-01T09:00:00Z");
        for _ in 0..3 {
            w.spend(500);
            w.skip(31 * DAY);
        }
        assert_eq!(w.allowance_days(), ["2027-04-01", "2027-05-01", "2027-06-01"]);
    });
}

#[test]
fn our_checkout_credits_its_own_account_though_polar_picks_a_customer_that_was_linked_before() {
    once(POLAR, |w| {
        let (pro, pack) = (w.pro(), w.pack());
        let first = w.check_out(&pro);
        w.link(&first.customer).ok();
        w.wait(DAY);
        w.account = "second".into();
        assert_eq!(w.check_out(&pack).customer, first.customer);
        w.shows("plan=free available=1000");
        w.post("/portal", json!({"return_url": "https://app.example/"})).refused(409, "no_customer");
        w.account = "ada".into();
        w.shows("plan=pro available=500");
    });
}

#[test]
fn a_subscription_on_another_accounts_customer_does_not_open_that_customers_portal() {
    once(BOTH, |w| {
        let (pro, max) = (w.pro(), w.max());
        let first = w.buy_pack();
        w.account = "eve".into();
        w.buy_with(&pro, |order| order.customer = Some(first.customer.clone()));
        w.shows("plan=pro");
        w.post("/portal", json!({"return_url": "https://app.example/"})).refused(409, "no_customer");
        w.click(&max).refused(409, "no_customer");
    });
}

#[test]
fn a_customer_that_an_operator_has_moved_is_not_used_again() {
    once(STRIPE, |w| {
        let pack = w.pack();
        let first = w.check_out(&pack);
        w.account = "bob".into();
        w.link(&first.customer).ok();
        w.account = "ada".into();
        assert_ne!(w.check_out(&pack).customer, first.customer);
        w.shows("available=2000");
    });
}

#[test]
fn a_team_at_polar_gets_its_portal() {
    once(POLAR, |w| {
        let pro = w.pro();
        w.buy_with(&pro, |order| order.quantity = Some(3));
        assert!(w.post("/portal", json!({"return_url": "https://app.example/"})).ok().text("url").contains("portal"));
    });
}

#[test]
fn the_end_of_polars_api_version_is_announced() {
    once(POLAR, |w| {
        w.set("POLAR_API_VERSION", "2026-04");
        w.cron(RETRY_CRON);
        w.alerts("api_version_retiring")[0].clone().shows("message~POLAR_API_VERSION");
        w.worker().set("POLAR_API_VERSION", None);
        w.skip(HOUR);
        w.cron(RETRY_CRON);
        assert_eq!(w.alerts("api_version_retiring").len(), 0);
    });
}

#[test]
fn a_later_list_that_always_fails_keeps_its_alert_open() {
    once(POLAR, |w| {
        w.outside().outage = Some(("/disputes/".into(), 403));
        for _ in 0..12 {
            w.skip(15 * MINUTE);
            w.cron(RETRY_CRON);
        }
        assert_eq!(w.sql("SELECT closed_at FROM alerts WHERE kind = 'catch_up_failing'"), [json!({"closed_at": null})]);
    });
}

#[test]
fn one_record_that_cannot_be_read_does_not_stop_a_reconciliation() {
    once(STRIPE, |w| {
        let broken = w.buy_pack();
        w.sql("UPDATE payments SET fact = json_remove(fact, '$.lines')");
        w.account = "bob".into();
        let sound = w.buy_pack();
        w.unheard(Action::Refund { payment: broken.payment, amount: None });
        w.unheard(Action::Refund { payment: sound.payment, amount: Some(500) });
        w.take_events();
        let run =
            format!("/reconciliations/{}", w.admin_post("/reconciliations", json!({"repair": true})).ok().text("id"));
        w.wait(HOUR);
        let report = w.admin_get(&run).ok().shows("status=done").clone();
        assert!(report["findings"].to_string().contains("not settled"), "{report}");
        w.shows("available=500");
    });
}

#[test]
fn a_fault_in_a_setting_that_moves_no_money_stops_nothing_else() {
    once(STRIPE, |w| {
        w.set("ALERT_WEBHOOK_URL", "hooks.example/typo");
        w.set("NOTIFY_URL", "https://app.example/notify");
        w.set("NOTIFY_SECRET", "not base64!");
        w.buy_pack();
        w.spend(10);
        w.cron(RETRY_CRON);
        w.shows("available=990");
        assert_eq!(w.outside().posts.len(), 0, "nothing goes out unsigned");
        let checks = w.admin_get("/setup").ok().shows("ok=false")["checks"].to_string();
        assert!(checks.contains("ALERT_WEBHOOK_URL is not") && checks.contains("NOTIFY_SECRET"), "{checks}");
    });
}

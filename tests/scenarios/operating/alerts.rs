//! What opens each alert, and what closes it.

use super::chat::{chat, listen};
use super::mending::{failing_payment, replay};
use crate::world::*;

/// The alert opens once however often its cause is met, closes when that is gone, and the chat hears of each once.
fn opens_and_closes<T>(setups: &[Setup], kind: &str, cause: impl Fn(&mut World) -> T, cure: impl Fn(&mut World, T)) {
    once(setups, |w| {
        listen(w, "/slack");
        w.crons_after(0);
        let made = cause(w);
        w.wait(MINUTE);
        let [opened] = &w.alerts(kind)[..] else { panic!("one {kind} in {:?}", w.listed("/alerts")) };
        if kind != "cron_stopped" {
            w.run_for(30 * MINUTE);
        }
        let [still] = &w.alerts(kind)[..] else { panic!("{kind} is still open") };
        assert_eq!((&still["id"], &still["first_seen"]), (&opened["id"], &opened["first_seen"]));
        cure(w, made);
        w.run_for(30 * MINUTE);
        assert_eq!(w.alerts(kind), [Value::Null; 0]);
        // Counts in the message may have moved meanwhile.
        let words = |text: &str| text.replace(|c: char| c.is_ascii_digit(), "");
        let told = words(&chat(w, "text").join("\n"));
        for news in ["alert", "resolved"] {
            let line = words(&format!("Tallyhook {news}: {}", opened.text("message")));
            assert_eq!(told.matches(&line).count(), 1, "{line} in {told}");
        }
    });
}

#[test]
fn duplicate_subscription() {
    let cause = |w: &mut World| [w.buy_pro(), w.buy_pro()];
    opens_and_closes(BOTH, "duplicate_subscription", cause, |w, [_, second]| w.cancel(&second, When::Now));
}

#[test]
fn unknown_status() {
    let cause = |w: &mut World| {
        let subscription = w.buy_pro().subscription;
        w.act(Action::ForceStatus { subscription: subscription.clone(), status: Some("dormant".into()) });
        subscription
    };
    let cure = |w: &mut World, subscription| drop(w.act(Action::ForceStatus { subscription, status: None }));
    opens_and_closes(BOTH, "unknown_status", cause, cure);
}

#[test]
fn payment_after_end() {
    let cause = |w: &mut World| {
        let pro = w.buy_pro();
        w.fail_renewal(&pro);
        w.cancel(&pro, When::PaymentFailed);
        w.wait(HOUR);
        w.pay(&pro)
    };
    opens_and_closes(STRIPE, "payment_after_end", cause, |w, paid| drop(w.refund(&paid, None)));
}

#[test]
fn reversed_with_access() {
    let cause = |w: &mut World| {
        let pro = w.buy_pro();
        w.refund(&pro, None);
        pro
    };
    opens_and_closes(BOTH, "reversed_with_access", cause, |w, pro| w.cancel(&pro, When::Now));
}

#[test]
fn foreign_product() {
    let cause = |w: &mut World| {
        let (pro, foreign) = (w.buy_pro(), w.monthly(3000, "colour=red"));
        w.change(&pro, &foreign, Proration::CreateProrations);
        foreign
    };
    let cure = |w: &mut World, foreign: Made| {
        w.edit(&foreign.product, "plan=plus credits=700");
        w.run_for(HOUR);
        w.shows("plan=plus");
    };
    opens_and_closes(BOTH, "foreign_product", cause, cure);
}

#[test]
fn abandoned_checkout_paid() {
    let cause = |w: &mut World| {
        let (pro, max) = (w.pro(), w.max());
        let pages = [w.click(&pro).ok(), w.click_with(&max, &json!({"replace": true})).ok()];
        let [old, _] = pages.map(|page| w.submit(&page, Attempt::Pay));
        w.deliver();
        w.crons_after(2 * DAY);
        old
    };
    opens_and_closes(POLAR, "abandoned_checkout_paid", cause, |w, old| w.cancel(&old, When::Now));
}

#[test]
fn payment_for_deleted_account() {
    let cause = |w: &mut World| {
        w.delete().ok();
        w.skip(MINUTE);
        w.buy_pack()
    };
    opens_and_closes(BOTH, "payment_for_deleted_account", cause, |w, paid| drop(w.refund(&paid, None)));
}

#[test]
fn broken_account() {
    let cause = |w: &mut World| {
        w.bonus_until(5, "2027-04-01T10:00:00Z");
        w.sql("UPDATE accounts SET history = '7'");
        w.crons_after(2 * HOUR);
    };
    opens_and_closes(STRIPE, "broken_account", cause, |w, ()| drop(w.sql("UPDATE accounts SET history = NULL")));
}

fn failing_events(w: &mut World, count: usize) -> Vec<Made> {
    (0..count).map(|_| failing_payment(w).1).collect()
}

fn correct(w: &mut World, products: Vec<Made>) {
    for product in products {
        w.edit(&product.product, "credits=5000");
    }
    w.run_for(HOUR);
}

#[test]
fn events_backlog_is_more_than_five_for_five_minutes() {
    let cause = |w: &mut World| {
        let mut products = failing_events(w, 5);
        w.crons_after(10 * MINUTE);
        products.extend(failing_events(w, 1));
        w.crons_after(4 * MINUTE);
        assert!(w.alerts("events_backlog").is_empty());
        w.crons_after(MINUTE);
        products
    };
    opens_and_closes(STRIPE, "events_backlog", cause, correct);
}

#[test]
fn events_failing_is_under_99_in_100() {
    let cause = |w: &mut World| {
        let mut paid = w.unheard_pack();
        let original = paid.id.clone();
        w.send(&paid).ok();
        for n in 0..98 {
            paid.id = format!("{original}_{n}");
            w.send_edited(&paid, |body| body["id"] = json!(paid.id)).ok();
        }
        let mut products = failing_events(w, 1);
        w.crons_after(10 * MINUTE);
        assert!(w.alerts("events_failing").is_empty());
        products.extend(failing_events(w, 1));
        w.crons_after(10 * MINUTE);
        products
    };
    opens_and_closes(STRIPE, "events_failing", cause, correct);
}

#[test]
fn dead_event() {
    let cause = |w: &mut World| {
        let products = failing_events(w, 1);
        w.wait(DAY + HOUR);
        w.crons_after(0);
        products
    };
    opens_and_closes(BOTH, "dead_event", cause, |w, products| {
        correct(w, products);
        replay(w, json!({"status": "dead"}));
    });
}

#[test]
fn unmatched_payment() {
    let cause = |w: &mut World| {
        let pack = w.pack();
        let paid = w.act(Action::Buy(purchase(&pack)));
        w.run_for(15 * MINUTE);
        paid
    };
    opens_and_closes(BOTH, "unmatched_payment", cause, |w, paid| drop(w.link(&paid.customer).ok()));
}

fn send_badly_signed(w: &mut World, times: usize) {
    let paid = w.unheard_pack();
    let mut request = paid.request(w.now());
    request.body_mut().push(b' ');
    for _ in 0..times {
        w.fetch(request.clone()).refused(400, "invalid_signature");
    }
}

#[test]
fn bad_signatures_are_counted_without_a_write_for_each() {
    let cause = |w: &mut World| {
        w.elsewhere(|w| send_badly_signed(w, 4));
        assert_eq!(w.cost(|w| send_badly_signed(w, 4)), (0, 0));
        assert_eq!(w.cost(|w| send_badly_signed(w, 100)), (1, 0));
        let name = w.provider_name();
        w.alerts("bad_signatures")[0].shows(&format!("message~{name}"));
    };
    opens_and_closes(BOTH, "bad_signatures", cause, |w, ()| w.run_for(HOUR));
}

#[test]
fn endpoint_disabled() {
    let turn = |w: &mut World, on| {
        w.endpoint_is_on(on);
        w.run_for(HOUR);
    };
    opens_and_closes(BOTH, "endpoint_disabled", |w| turn(w, false), |w, ()| turn(w, true));
}

#[test]
fn catch_up_failing() {
    let cause = |w: &mut World| {
        w.provider_answers(Some(401));
        w.run_for(HOUR);
    };
    opens_and_closes(BOTH, "catch_up_failing", cause, |w, ()| w.provider_answers(None));
}

#[test]
fn a_daily_cron_that_has_stopped_is_noticed_by_the_other() {
    once(STRIPE, |w| {
        w.crons_after(0);
        w.skip(27 * HOUR);
        w.cron(RETRY_CRON);
        assert_eq!(w.alerts("cron_stopped").len(), 2);
        w.cron(EXPIRY_CRON);
        assert!(matches!(&w.alerts("cron_stopped")[..], [left] if left.text("message").contains("`0 0 * * *`")));
        w.cron(ANNUAL_CRON);
        assert!(w.alerts("cron_stopped").is_empty());
    });
}

#[test]
fn when_every_cron_has_stopped_a_webhook_notices() {
    let cause = |w: &mut World| {
        w.skip(2 * HOUR);
        w.buy_pack();
    };
    opens_and_closes(BOTH, "cron_stopped", cause, |_, ()| {});
}

#[test]
fn database_size() {
    let cause = |w: &mut World| {
        w.set("DATABASE_LIMIT_MB", "1");
        w.crons_after(0);
        assert!(w.alerts("database_size").is_empty());
        w.sql("INSERT INTO jobs (name, state) VALUES ('ballast', hex(zeroblob(300000)))");
        w.crons_after(0);
    };
    opens_and_closes(STRIPE, "database_size", cause, |w, ()| w.set("DATABASE_LIMIT_MB", "10"));
}

#[test]
fn reconciliation() {
    let cause = |w: &mut World| {
        w.buy_pro();
        let second = w.buy_pro();
        w.crons_after(DAY);
        second
    };
    opens_and_closes(BOTH, "reconciliation", cause, |w, second| w.cancel(&second, When::Now));
}

#[test]
fn the_alert_about_a_reconciliation_goes_as_soon_as_its_last_finding_is_fixed() {
    once(BOTH, |w| {
        let [_, second] = [w.buy_pro(), w.buy_pro()];
        let pack = w.pack();
        let unmatched = w.act(Action::Buy(purchase(&pack)));
        w.as_account("ben", |w| w.grant(5, "bonus"));
        w.sql("UPDATE grants SET remaining = 4 WHERE account_id = 'ben'");
        assert_eq!(w.reconcile(json!({"repair": true})).len(), 3);
        let fixes: [&dyn Fn(&mut World); 4] = [
            &|w| assert_eq!(w.reconcile(json!({"account_id": "ben"})).len(), 1),
            &|w| w.cancel(&second, When::Now),
            &|w| {
                w.sql("UPDATE grants SET remaining = 5 WHERE account_id = 'ben'");
                assert_eq!(w.reconcile(json!({"account_id": "ben"})).len(), 0);
            },
            &|w| drop(w.link(&unmatched.customer).ok()),
        ];
        for fix in fixes {
            assert_eq!(w.alerts("reconciliation").len(), 1);
            fix(w);
        }
        w.worker().drain_queue();
        assert_eq!(w.alerts("reconciliation"), [Value::Null; 0]);
    });
}

#[test]
fn the_alert_about_a_reconciliation_stays_while_a_finding_about_an_account_is_found_again() {
    once(STRIPE, |w| {
        w.grant(5, "bonus");
        w.sql("UPDATE grants SET remaining = 4");
        for body in [json!({"repair": true}), json!({"account_id": "ben"}), json!({"account_id": "ada"})] {
            w.reconcile(body);
            assert_eq!(w.alerts("reconciliation").len(), 1);
        }
        w.sql("UPDATE grants SET remaining = 5");
    });
}

#[test]
fn a_reconciliation_that_repairs_all_that_it_finds_opens_no_alert() {
    once(BOTH, |w| {
        let pro = w.pro();
        w.buy(&pro);
        w.edit(&pro.product, "limit_seats=9");
        w.skip(MINUTE);
        w.reconcile(json!({"repair": true}))[0].shows("kind=plan_mismatch repaired=true");
        w.admin_get("/alerts").shows("data=");
    });
}

#[test]
fn webhooks_missing() {
    let cause = |w: &mut World| {
        w.skip(MINUTE);
        w.unheard_pack();
        w.run_for(2 * HOUR);
    };
    opens_and_closes(BOTH, "webhooks_missing", cause, |w, ()| drop(w.buy_pack()));
}

#[test]
fn notifications_failing() {
    let cause = |w: &mut World| {
        // No provider has this route, so it answers 404.
        let url = format!("{}/polar/notify", w.outside().origin);
        w.set("NOTIFY_URL", &url);
        w.set("NOTIFY_SECRET", NOTIFY_SECRET);
        w.buy_pack();
        w.run_for(HOUR);
    };
    opens_and_closes(STRIPE, "notifications_failing", cause, |w, ()| {
        let url = format!("{}/notify", w.outside().origin);
        w.set("NOTIFY_URL", &url);
        w.run_for(HOUR);
    });
}

#[test]
fn a_dismissed_alert_stays_hidden_until_its_cause_has_gone_and_come_back() {
    once(BOTH, |w| {
        w.buy_pro();
        let second = w.buy_pro();
        let id = w.alerts("duplicate_subscription")[0].shows("account_id=ada").text("id");
        w.admin_post(&format!("/alerts/{id}/dismiss"), json!({})).ok();
        w.admin_post("/alerts/999/dismiss", json!({})).refused(404, "not_found");
        w.renew(&second);
        assert!(w.alerts("duplicate_subscription").is_empty());
        w.cancel(&second, When::Now);
        w.buy_pro();
        assert_eq!(w.alerts("duplicate_subscription").len(), 1);
    });
}

fn dismiss(w: &mut World, kind: &str) {
    let id = w.alerts(kind)[0].text("id");
    w.admin_post(&format!("/alerts/{id}/dismiss"), json!({})).ok();
    w.run_for(30 * MINUTE);
    assert_eq!(w.alerts(kind), [Value::Null; 0]);
    w.admin_get("/alerts?dismissed=true").shows(&format!("data.0.id={id} data.0.dismissed=true"));
}

fn pay_with_no_account(w: &mut World) -> Made {
    let pack = w.pack();
    let paid = w.act(Action::Buy(purchase(&pack)));
    w.run_for(30 * MINUTE);
    paid
}

#[test]
fn a_dismissed_alert_comes_back_for_another_buyer_and_not_when_one_is_linked() {
    once(BOTH, |w| {
        listen(w, "/slack");
        pay_with_no_account(w);
        dismiss(w, "unmatched_payment");
        let second = pay_with_no_account(w);
        w.alerts("unmatched_payment")[0].shows("dismissed=false");
        w.admin_get("/alerts?dismissed=true").shows("data=");
        assert_eq!(chat(w, "text").join("\n").matches("alert: Paid events with no account").count(), 2);

        dismiss(w, "unmatched_payment");
        w.link(&second.customer).ok();
        w.run_for(30 * MINUTE);
        assert_eq!(w.alerts("unmatched_payment"), [Value::Null; 0]);
    });
}

#[test]
fn a_dismissed_alert_comes_back_for_a_third_subscription() {
    once(BOTH, |w| {
        w.crons_after(0);
        w.buy_pro();
        w.buy_pro();
        dismiss(w, "duplicate_subscription");
        let third = w.buy_pro();
        w.alerts("duplicate_subscription")[0].shows(&format!("message~{}", third.subscription));
    });
}

#[test]
fn an_alert_whose_fault_is_fixed_is_gone_when_somebody_looks() {
    once(BOTH, |w| {
        let paid = pay_with_no_account(w);
        assert_eq!(w.alerts("unmatched_payment").len(), 1);
        w.link(&paid.customer).ok();
        assert_eq!(w.alerts("unmatched_payment"), [Value::Null; 0]);
    });
}

#[test]
fn an_alerts_filters_list_exactly_the_events_that_it_counts() {
    once(BOTH, |w| {
        failing_events(w, 2);
        w.wait(DAY + HOUR);
        failing_events(w, 6);
        pay_with_no_account(w);
        w.crons_after(0);
        // These are too new to be counted.
        failing_events(w, 1);
        let pack = w.pack();
        w.act(Action::Buy(purchase(&pack)));
        for kind in ["dead_event", "events_backlog", "events_failing", "unmatched_payment"] {
            let alert = w.alerts(kind).remove(0);
            let message = alert.text("message");
            let counted = message.split(|c: char| !c.is_ascii_digit()).find(|digits| !digits.is_empty()).unwrap();
            assert_eq!(w.selected(&alert["events"]).len().to_string(), counted, "{alert}");
        }
        let by_status = w.listed("/events?status=failed").len() + w.listed("/events?status=dead").len();
        assert_eq!(w.listed("/events?set=failing").len(), by_status);
    });
}

//! However work dies, races or is put off, each charge is made once.

use tallyhook_testkit::{Director, Fault, Shuffled, Start};

use super::*;
use crate::notifications::listen;
use crate::operating::at_every_step;

/// A status of 500 is Stripe's own fault, which it may repeat under the same key.
const FAULTS: [Fault; 5] = [Fault::Kill, Fault::FailBefore, Fault::FailAfter, Fault::Status(500), Fault::Lose];
/// The next try comes while Stripe still knows the idempotency keys, or after it has forgotten them.
const DELAYS: [i64; 2] = [15 * MINUTE, 25 * HOUR];

/// The worst case: every event and every queue message is lost, and only the cron is left.
fn recover_after(w: &mut World, delay: i64) {
    w.take_events();
    w.worker().lose_messages();
    stripe_fails(w, "/events", 403);
    cron_after(w, delay);
    cron_after(w, HOUR);
}

#[test]
fn a_recharge_is_paid_once_whatever_fails_natively() {
    for delay in DELAYS {
        at_every_step(STRIPE, &FAULTS, |w, mishap| {
            with_recharge(w);
            let spend = |w: &World| w.keyed("/spends", "the spend", json!({"amount": 100}));
            mishap.during(w, |w| {
                let request = spend(w);
                w.worker().send(vec![request]);
                w.worker().drain_queue();
            });
            w.fetch(spend(w)).ok();
            recover_after(w, delay);
            invoices_are(w, "paid:1000");
            w.ledger_is("purchase+150 spend-100 purchase+1000");
            w.get(RECHARGE).shows("used_this_month=1 last_error=null");
        });
    }
}

#[test]
fn a_decline_is_tried_counted_and_told_once_whatever_fails_natively() {
    for delay in DELAYS {
        at_every_step(STRIPE, &FAULTS, |w, mishap| {
            let (_, bought) = with_recharge(w);
            listen(w);
            use_card(w, &bought, CardBehavior::Declines);
            w.spend(100);
            mishap.during(w, |w| {
                w.worker().drain_queue();
            });
            use_card(w, &bought, CardBehavior::Declines);
            recover_after(w, delay);
            invoices_are(w, "void:1000");
            assert_eq!(invoices(w)[0].failures.len(), 1);
            assert_eq!(w.sql("SELECT failures FROM recharges"), [json!({"failures": 1})]);
            let posts = w.outside().posts.clone();
            let told = posts.iter().filter(|post| post.body.contains("recharge.failed"));
            let ids: std::collections::BTreeSet<_> = told.map(|post| post.headers["webhook-id"].clone()).collect();
            assert_eq!(ids.len(), 1);
        });
    }
}

#[test]
fn overage_is_paid_once_whatever_fails_natively() {
    for delay in DELAYS {
        at_every_step(STRIPE, &FAULTS, |w, mishap| {
            let bought = with_overage(w);
            w.spend(750);
            w.unheard(Action::Renew { subscription: bought.subscription });
            let renewal = w.take_payment();
            mishap.during(w, |w| {
                let delivery = renewal.request(w.now());
                w.worker().send(vec![delivery]);
                w.worker().drain_queue();
            });
            w.send(&renewal).ok();
            recover_after(w, delay);
            invoices_are(w, "paid:600");
            last_charge(w).shows("status=paid");
            w.shows("available=500 overage.used=0");
        });
    }
}

/// Jobs run side by side while the clock jumps, so that tries overtake each other and outlive their keys.
fn race_jobs(w: &mut World, seed: u64) {
    let mut dice = Shuffled::new(seed);
    let (message, machine) = (w.job("collect"), &mut w.native().machine);
    for round in 0..6 {
        for _ in 0..2 {
            machine.start(Start::Message(message.clone()));
        }
        for _ in 0..(seed + round * 7) % 40 {
            if !machine.ready().is_empty() {
                let (position, _) = dice.choose(machine.ready());
                machine.step(position, None);
            }
        }
        machine.advance_to(machine.now() + 1000 * if seed.is_multiple_of(3) { 25 * HOUR } else { 3 * MINUTE });
    }
    machine.run(&mut dice);
    cron_after(w, 2 * HOUR);
}

#[track_caller]
fn charged_at_most_once(w: &mut World, amount: i64) {
    let finalized: Vec<_> = invoices(w).into_iter().filter(|invoice| invoice.finalized_at.is_some()).collect();
    let paid: Vec<_> = finalized.iter().filter(|invoice| invoice.paid_at.is_some()).map(Invoice::total).collect();
    // A call that is held up for over a day can add a second line. Such an invoice is left for a person.
    let is_left = w.alerts("charge_stuck").iter().any(|alert| alert.text("message").contains("lines"));
    assert!(finalized.len() <= 1 && paid == if is_left { vec![] } else { vec![amount] }, "{finalized:?}");
}

#[test]
fn jobs_that_race_and_overtake_each_other_charge_once_natively() {
    for seed in 0..60 {
        natively(STRIPE, |w| {
            with_recharge(w);
            w.spend(100);
            race_jobs(w, seed);
            charged_at_most_once(w, 1000);
        });
        natively(STRIPE, |w| {
            let bought = with_overage(w);
            w.spend(750);
            w.renew(&bought);
            race_jobs(w, seed);
            charged_at_most_once(w, 600);
        });
    }
}

#[test]
fn an_outage_is_no_decline_and_an_alert_opens_after_an_hour() {
    once(STRIPE, |w| {
        with_recharge(w);
        listen(w);
        stripe_fails(w, "/stripe/", 429);
        w.spend(100);
        w.wait(30 * MINUTE);
        assert!(w.alerts("charge_stuck").is_empty());
        w.wait(2 * HOUR);
        assert_eq!(w.alerts("charge_stuck").len(), 1);
        w.get(RECHARGE).shows("status=on last_error=null");
        stripe_recovers(w);
        w.wait(HOUR);
        w.shows("available=1050");
        assert!(w.alerts("charge_stuck").is_empty() && failures_told(w).is_empty());
    });
}

#[test]
fn with_no_queue_the_cron_collects() {
    once(STRIPE, |w| {
        w.worker().bind_queue(false);
        with_recharge(w);
        w.spend(100);
        cron_after(w, 15 * MINUTE);
        cron_after(w, 15 * MINUTE);
        w.shows("available=1050");
    });
}

#[test]
fn many_charges_at_once_stay_within_each_invocations_calls() {
    once(STRIPE, |w| {
        let (pack, starter) = (w.pack(), w.one_time("credits=150"));
        for number in 0..12 {
            w.account = format!("user-{number}");
            w.buy_with(&starter, |order| order.save_card = true);
            set_recharge(w, &pack, &Value::Null).ok();
            w.spend(100);
        }
        w.worker().lose_messages();
        cron_after(w, MINUTE);
        invoices_are(w, ["paid:1000"; 12].join(" ").as_str());
    });
}

#[test]
fn an_invoice_whose_lines_were_changed_is_not_charged() {
    once(STRIPE, |w| {
        let (pack, bought) = with_recharge(w);
        stripe_fails(w, "/finalize", 429);
        w.spend(100);
        collect(w);
        stripe_recovers(w);
        let invoice = last_invoice(w).payment;
        let line = format!("customer={}&invoice={invoice}&pricing[price]={}", bought.customer, pack.price);
        as_merchant(w, "POST", "/invoiceitems", &line);
        w.wait(HOUR);
        invoices_are(w, "draft:2000");
        w.alerts("charge_stuck")[0].shows(&format!("message~{invoice}"));

        as_merchant(w, "DELETE", &format!("/invoices/{invoice}"), "");
        w.wait(HOUR);
        last_charge(w).shows("status=canceled");
        assert!(w.alerts("charge_stuck").is_empty());
    });
}

//! Storing events, and trying them again.

use tallyhook_testkit::{Call, Fault, InOrder, Waiting};

use crate::world::*;

fn unheard_renewal(w: &mut World) -> Event {
    let subscription = w.buy_pro().subscription;
    w.spend(120);
    w.unheard(Action::Renew { subscription });
    w.take_payment()
}

fn stripe_answers(w: &mut World, status: Option<u16>) {
    w.outside().outage = status.map(|status| ("/stripe/".into(), status));
}

fn attempt_times(w: &mut World, event: &Event) -> Vec<Time> {
    w.stored(event)["attempt_log"].as_array().unwrap().iter().map(|attempt| time(&attempt.text("started_at"))).collect()
}

#[test]
fn a_signed_body_that_is_no_event_is_refused() {
    once(BOTH, |w| {
        let mut event = w.unheard_pack();
        for body in [&b""[..], b"{}", b"[]", b"\xff\xfe", br#"{"id": 1, "type": 2}"#, &[b'['; 10_000]] {
            event.body = body.to_vec();
            w.send(&event).refused(400, "invalid_request");
        }
        w.admin_get("/events").shows("data=");
    });
}

#[test]
fn a_webhook_body_has_at_most_one_mebibyte() {
    once(BOTH, |w| {
        let mut paid = w.unheard_pack();
        paid.body.resize((1 << 20) + 1, b' ');
        w.send(&paid).refused(413, "too_large");
        paid.body.pop();
        w.send(&paid).ok();
        w.shows("available=1000");
    });
}

#[test]
fn a_duplicate_is_not_tried_again() {
    once(ALL, |w| {
        let paid = w.unheard_pack();
        for _ in 0..3 {
            w.send(&paid).shows("received=true");
        }
        w.stored(&paid).shows("status=done attempts=1 account_id=ada last_error=null");
    });
}

#[test]
fn a_failed_event_is_retried_within_a_minute() {
    for (status, told) in [(401, "STRIPE_SECRET_KEY"), (429, "Stripe"), (500, "500")] {
        once(STRIPE, |w| {
            let paid = unheard_renewal(w);
            stripe_answers(w, Some(status));
            w.send(&paid).shows("received=true");
            w.stored(&paid).shows(&format!("status=failed last_error~{told}"));
            stripe_answers(w, None);
            w.wait(MINUTE);
            w.stored(&paid).shows("status=done attempts=2");
            w.shows("available=500");
        });
    }
}

#[test]
fn retries_are_at_most_an_hour_apart_and_stop_after_a_day() {
    once(STRIPE, |w| {
        let paid = unheard_renewal(w);
        stripe_answers(w, Some(401));
        w.send(&paid).ok();
        w.wait(23 * HOUR);
        w.stored(&paid).shows("status=failed");
        w.wait(2 * HOUR);
        w.stored(&paid).shows("status=dead");
        let times = attempt_times(w, &paid);
        assert!(times.len() > 24 && times.windows(2).all(|pair| pair[1] - pair[0] <= HOUR), "{times:?}");

        stripe_answers(w, None);
        w.send(&paid).ok();
        w.stored(&paid).shows("status=done");
        w.shows("available=500");
    });
}

#[test]
fn a_day_without_retries_gives_no_event_up() {
    once(STRIPE, |w| {
        let paid = unheard_renewal(w);
        w.worker().bind_queue(false);
        stripe_answers(w, Some(500));
        w.send(&paid).ok();
        for attempts in 2..=8 {
            w.skip(DAY);
            w.cron(RETRY_CRON);
            let status = if attempts < 8 { "failed" } else { "dead" };
            w.stored(&paid).shows(&format!("status={status} attempts={attempts}"));
        }
    });
}

#[test]
fn the_15_minute_job_retries_without_the_queue_or_its_message() {
    for bound in [false, true] {
        once(BOTH, |w| {
            w.worker().bind_queue(bound);
            let paid = unheard_renewal(w);
            w.worker().fail_batches(Commit::Before, 1, 100);
            w.send(&paid).shows("received=true");
            w.worker().fail_batches(Commit::Before, 0, 0);
            w.worker().lose_messages();
            w.skip(15 * MINUTE);
            w.shows("available=380");
            w.cron(RETRY_CRON);
            w.stored(&paid).shows("status=done");
            w.shows("available=500");
        });
    }
}

#[test]
fn whatever_one_call_meets_an_acknowledged_event_is_applied_by_our_own_retry_natively() {
    let faults = [Fault::Kill, Fault::FailBefore, Fault::FailAfter, Fault::Status(500), Fault::Lose];
    for (fault, step) in faults.into_iter().flat_map(|fault| (0..8).map(move |step| (fault, step))) {
        natively(BOTH, |w| {
            let paid = unheard_renewal(w);
            let mut steps = 0..;
            w.native().director = Box::new(move |_: &[Waiting]| (0, (steps.next() == Some(step)).then_some(fault)));
            let request = paid.request(w.now());
            let reply = w.worker().send(vec![request]).remove(0);
            w.native().director = Box::new(InOrder);
            if reply.is_none_or(|reply| reply.status() != 200) {
                w.send(&paid).ok();
            }
            w.skip(15 * MINUTE);
            w.cron(RETRY_CRON);
            w.stored(&paid).shows("status=done");
            w.ledger_is("allowance+500 spend-120 expiry-380 allowance+500");
        });
    }
}

#[test]
fn a_slow_provider_does_not_hold_up_the_reply_natively() {
    natively(STRIPE, |w| {
        let paid = unheard_renewal(w);
        let request = paid.request(w.now());
        let machine = &mut w.native().machine;
        let start = machine.now();
        machine.start(request);
        while let Some(waiting) = machine.ready().first() {
            let is_fetch = matches!(waiting.call, Call::Fetch { .. });
            machine.step(0, is_fetch.then_some(Fault::FailBefore));
        }
        machine.advance_to(start + 1500);
        machine.step(0, None);
        assert_eq!(machine.replies.remove(0).1.status(), 200);
        assert_eq!(machine.next_timer(), Some(start + 8000), "the call gives up after 8 seconds");
        machine.run(&mut InOrder);
        w.wait(MINUTE);
        w.shows("available=500");
    });
}

#[test]
fn an_older_answer_from_stripe_cannot_overwrite_a_newer_one_natively() {
    natively(SHAPES, |w| {
        let subscription = w.buy_pro().subscription;
        w.unheard(Action::Cancel { subscription: subscription.clone(), when: When::PeriodEnd });
        let slow = w.take_event("customer.subscription.updated").request(w.now());
        let machine = &mut w.native().machine;
        machine.start(slow);
        while !matches!(&machine.ready()[0], waiting @ Waiting { call: Call::Fetch { .. }, .. } if waiting.is_answered())
        {
            machine.step(0, None);
        }
        w.unheard(Action::Uncancel { subscription });
        w.native().director = Box::new(|ready: &[Waiting]| (ready.len() - 1, None));
        w.deliver();
        w.shows("status=active cancel_at=null");
    });
}

#[test]
fn logs_are_json_lines_that_name_the_event_natively() {
    natively(BOTH, |w| {
        let paid = w.unheard_pack();
        w.send(&paid).ok();
        let lines: Vec<Value> = w.worker().logs().iter().map(|line| serde_json::from_str(line).unwrap()).collect();
        assert!(lines.iter().any(|line| line.to_string().contains(&paid.id)));
    });
}

#[test]
fn a_key_that_stripe_refuses_is_not_repeated_anywhere() {
    once(STRIPE, |w| {
        let paid = unheard_renewal(w);
        w.set("STRIPE_SECRET_KEY", "sk_test_revoked123456");
        w.send(&paid).ok();
        let told = [w.stored(&paid).shows("status=failed").to_string(), w.worker().logs().concat()].concat();
        assert!(!told.contains("revoked123456"), "{told}");
    });
}

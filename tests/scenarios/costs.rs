//! Round trips to the database and calls to the provider, which decide how fast a deployed Worker is.

use crate::world::*;

#[test]
fn the_apps_routes_take_one_round_trip() {
    once(STRIPE, |w| {
        assert_eq!(w.cost(|w| w.get("").ok()), (1, 0), "an unknown account");
        w.buy_pro();
        w.buy_pack();
        assert_eq!(w.cost(|w| w.get("").ok()), (1, 0), "read");
        for what in ["spend", "replayed spend"] {
            assert_eq!(w.cost(|w| w.post_keyed("/spends", "k", json!({"amount": 600})).ok()), (1, 0), "{what}");
        }
        assert_eq!(w.cost(|w| w.post("/spends", json!({"amount": 5000}))), (1, 0), "refused spend");
        for (closing, body) in
            [("capture", json!({"amount": 5})), ("capture", json!({"amount": 15})), ("release", Value::Null)]
        {
            let mut hold = String::new();
            assert_eq!(w.cost(|w| hold = w.hold(10)), (1, 0), "hold");
            assert_eq!(w.cost(|w| w.post(&format!("/holds/{hold}/{closing}"), body).ok()), (1, 0), "{closing}");
        }
    });
}

#[test]
fn free_credits_cost_extra_only_once_a_month() {
    once(STRIPE, |w| {
        w.set("FREE_PLAN", r#"{"credits": 50}"#);
        w.shows("available=50");
        assert_eq!(w.cost(|w| (w.get("").ok(), w.spend(1))), (2, 0));
    });
}

#[test]
fn a_duplicate_event_takes_one_round_trip() {
    once(ALL, |w| {
        let paid = w.unheard_pack();
        w.send(&paid).ok();
        assert_eq!(w.cost(|w| w.send(&paid).ok()), (1, 0));
    });
}

#[test]
fn a_renewal_or_a_change_takes_two_round_trips_and_one_call_to_stripe() {
    once(ALL, |w| {
        let (subscription, max) = (w.buy_pro().subscription, w.max());
        // With shards: store the event, load, claim the new payment, commit, and finish the event. A change claims nothing.
        let (renewal, change) = if w.has_shards() { (5, 4) } else { (2, 2) };
        let (calls, updated) =
            if w.is_polar() { (0, "subscription.updated") } else { (1, "customer.subscription.updated") };
        w.spend(120);
        w.unheard(Action::Renew { subscription: subscription.clone() });
        let paid = w.take_payment();
        assert_eq!(w.cost(|w| w.send(&paid).ok()), (renewal, calls), "renewal");
        w.shows("available=500");

        let (price, proration) = (Some(max.price), Proration::CreateProrations);
        w.unheard(Action::ChangePlan(PlanChange { subscription, price, proration, ..PlanChange::default() }));
        let changed = w.take_event(updated);
        assert_eq!(w.cost(|w| w.send(&changed).ok()), (change, calls), "change");
        w.shows("plan=max");
    });
}

#[test]
fn ordinary_polar_events_need_no_call_to_polar() {
    once(POLAR, |w| {
        let (_, calls) = w.cost(|w| {
            let (pro, pack, max) = (w.buy_pro(), w.buy_pack(), w.max());
            w.refund(&pack, Some(100));
            w.fail_renewal(&pro);
            w.pay(&pro);
            w.card_works(&pro, true);
            w.change(&pro, &max, Proration::AlwaysInvoice);
            w.cancel(&pro, When::Now);
        });
        assert_eq!(calls, 0);
    });
}

#[test]
fn the_events_of_one_checkout_at_once_take_at_most_two_calls_each() {
    once(ALL, |w| {
        let pro = w.pro();
        w.unheard(Action::Buy(w.order(&pro)));
        let now = w.now();
        let requests = w.take_events().iter().map(|event| event.request(now)).collect();
        w.at_once(requests);
        let (_, most) = w.worker().take_usage();
        assert!(most.fetches <= 2 && most.round_trips <= 45, "{most:?}");
        w.shows("plan=pro available=500");
    });
}

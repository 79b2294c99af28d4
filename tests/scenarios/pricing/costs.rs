//! The round trips that the pricing models take.

use crate::world::*;

#[test]
fn five_balances_and_a_pass_are_read_in_one_round_trip() {
    once(STRIPE, |w| {
        w.buy_monthly("credits=500 credits.images=10 daily_credits.video=3 credits.chat=unlimited low_at=10%");
        w.give_pass("plan=gift credits.audio=5", Value::Null).ok();
        assert_eq!(w.get("").ok()["balances"].as_object().unwrap().len(), 5);
        assert_eq!(w.cost(|w| w.get("").ok()), (1, 0));
        for balance in ["credits", "images", "video", "chat", "audio"] {
            assert_eq!(w.cost(|w| w.spend_from(balance, 1).ok()), (1, 0), "{balance}");
        }
    });
}

#[test]
fn three_capped_spenders_take_one_round_trip_even_in_a_new_period() {
    once(STRIPE, |w| {
        w.buy_pro();
        for spender in ["ann", "key", "team", "*"] {
            w.put(&format!("/caps/{spender}"), json!({"amount": 10, "per": "day"})).ok();
        }
        let body = json!({"amount": 5, "spenders": ["ann", "key", "team"]});
        for _ in 0..2 {
            for (route, status) in [("/spends", 200), ("/holds", 200), ("/spends", 402)] {
                assert_eq!(w.cost(|w| assert_eq!(w.post(route, body.clone()).status, status)), (1, 0), "{route}");
            }
            w.wait(HOUR);
            w.shows("held=0");
            w.wait(DAY);
        }
    });
}

#[test]
fn the_first_spend_of_a_day_takes_at_most_three_round_trips() {
    once(STRIPE, |w| {
        w.free_plan("daily_credits=10 daily_credits.images=5");
        for _ in 0..2 {
            let (round_trips, fetches) = w.cost(|w| w.spend(1));
            // With shards, the directory is asked apart from the account.
            assert!(
                round_trips <= 3 + u64::from(w.has_shards()) && fetches == 0,
                "{round_trips} round trips, {fetches} fetches"
            );
            assert_eq!(w.cost(|w| (w.spend(1), w.spend_from("images", 1).ok(), w.get("").ok())), (3, 0));
            w.wait(DAY);
        }
    });
}

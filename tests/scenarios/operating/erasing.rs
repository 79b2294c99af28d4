//! Payloads that must not be kept, however their events come and go.

use crate::world::*;

#[test]
fn a_payload_that_retention_erased_and_that_comes_again_is_erased_again() {
    once(BOTH, |w| {
        w.set("PAYLOAD_RETENTION_DAYS", "1");
        let pack = w.pack();
        w.unheard(Action::Buy(purchase(&pack)));
        let paid = w.take_payment();
        for _ in 0..2 {
            w.send(&paid).ok();
            assert!(w.stored(&paid).shows("status=unmatched")["payload"].is_object());
            w.crons_after(2 * DAY);
            w.stored(&paid).shows("payload=null");
        }
    });
}

#[test]
fn an_event_that_dies_for_a_deleted_account_is_erased() {
    once(STRIPE, |w| {
        let paid = w.unheard_pack();
        w.fetch(request("DELETE", &w.path(""), API_KEY, &Value::Null)).ok();
        w.provider_answers(Some(500));
        w.send(&paid).ok();
        w.stored(&paid).shows("status=failed");
        for _attempt in 2..=8 {
            w.crons_after(6 * HOUR);
        }
        w.stored(&paid).shows("status=ignored ignored_reason=account_deleted payload=null customer=null");
    });
}

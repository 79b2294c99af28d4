//! Where an account's newest purchase has stopped.

use super::mending::failing_payment;
use crate::world::*;

/// `signs` are checkout, payment, subscription, access and grant: + fine, ? needs a look, x broken, - does not apply.
#[track_caller]
fn diagnosis_is(w: &mut World, signs: &str, title: &str) -> Value {
    let diagnosis = w.admin_get("/accounts/ada").ok()["diagnosis"].take();
    let sign = |step: &str| match diagnosis["steps"][step].text("tone").as_str() {
        "good" => '+',
        "warn" => '?',
        "bad" => 'x',
        _ => '-',
    };
    let found = String::from_iter(["checkout", "payment", "subscription", "access", "grant"].map(sign));
    assert!(found == signs && diagnosis.text("verdict.title").contains(title), "{found} in {diagnosis}");
    diagnosis
}

#[test]
fn an_account_that_has_never_been_seen_says_so_however_often_it_is_looked_at() {
    once(STRIPE, |w| {
        diagnosis_is(w, "-?---", "No payment is known").shows("verdict.remedies=unmatched,reconcile");
        w.admin_get("/accounts/ada").shows("seen=false");
        w.grant(5, "bonus");
        w.admin_get("/accounts/ada").shows("seen=true");
    });
}

#[test]
fn a_pack_is_followed_from_its_checkout_to_its_debt() {
    once(BOTH, |w| {
        let pack = w.pack();
        let page = w.click(&pack).ok();
        diagnosis_is(w, "?----", "No payment has arrived");
        let paid = w.submit(&page, Attempt::Pay);
        w.deliver();
        let steps = diagnosis_is(w, "++--+", "applied in full")["steps"].take();
        assert_eq!([&steps["payment"]["state"], &steps["grant"]["state"]], ["Paid $10.00", "1,000 credits"]);
        w.spend(1000);
        w.refund(&paid, Some(250));
        diagnosis_is(w, "+?--?", "$2.50 of $10.00 was refunded").shows("steps.grant.detail~250");
    });
}

#[test]
fn a_checkout_that_was_left_counts_only_if_it_is_newer_than_the_last_payment() {
    once(STRIPE, |w| {
        let (pro, pack) = (w.pro(), w.pack());
        w.check_out(&pack);
        w.skip(MINUTE);
        w.click(&pro).ok();
        diagnosis_is(w, "?----", "No payment has arrived");
        w.skip(MINUTE);
        w.check_out(&pack);
        diagnosis_is(w, "++--+", "applied in full");
    });
}

#[test]
fn a_debit_is_shown_while_it_clears_and_when_it_fails() {
    once(STRIPE, |w| {
        let pack = w.pack();
        let page = w.click(&pack).ok();
        let payment = w.submit(&page, Attempt::Delay).checkout;
        w.deliver();
        diagnosis_is(w, "?----", "not cleared");
        w.act(Action::SettleDebit { payment, succeeds: false });
        diagnosis_is(w, "x----", "payment failed");
    });
}

#[test]
fn a_subscription_is_followed_through_grace_to_its_end() {
    once(BOTH, |w| {
        let pro = w.pro();
        let bought = w.check_out(&pro);
        diagnosis_is(w, "+++++", "applied in full");
        w.fail_renewal(&bought);
        diagnosis_is(w, "++?++", "the grace ends on 2027-05-08");
        w.skip(8 * DAY);
        diagnosis_is(w, "++xx+", "the grace ran out on 2027-05-08");
        w.cancel(&bought, When::Now);
        diagnosis_is(w, "++?-+", "has ended");
        let pack = w.pack();
        w.check_out(&pack);
        diagnosis_is(w, "++--+", "applied in full");
    });
}

#[test]
fn a_duplicate_comes_first_and_once_it_is_undone_the_kept_subscription_is_followed() {
    once(BOTH, |w| {
        let pro = w.pro();
        w.check_out(&pro);
        w.skip(MINUTE);
        let second = w.buy(&pro);
        diagnosis_is(w, "++x++", "2 live subscriptions").shows("verdict.remedies=duplicate");
        w.refund(&second, None);
        w.cancel(&second, When::Now);
        diagnosis_is(w, "+++++", "applied in full");
    });
}

#[test]
fn a_payment_that_grants_nothing_is_trouble_unless_its_plan_gives_something_else() {
    for (metadata, signs, state) in [
        ("plan=pro", "++++?", "0 credits"),
        ("plan=pro credits=unlimited", "+++++", "Unlimited"),
        ("plan=pro daily_credits=10", "+++++", "A daily allowance"),
        ("plan=pro credits.images=20", "+++++", "20 images"),
    ] {
        once(STRIPE, |w| {
            w.buy_monthly(metadata);
            w.shows("plan=pro");
            assert_eq!(diagnosis_is(w, signs, "The last payment")["steps"]["grant"]["state"], state);
        });
    }
}

#[test]
fn a_pass_needs_no_subscription_and_a_given_one_no_payment() {
    once(STRIPE, |w| {
        let pass = w.product(9900, None, keys("plan=pro pass=lifetime"));
        w.post("/passes", json!({"price": pass.price})).ok();
        diagnosis_is(w, "---+-", "No payment is due");
        w.buy(&pass);
        diagnosis_is(w, "++-++", "applied in full");
    });
}

#[test]
fn an_event_that_is_stuck_explains_the_rest_and_a_deletion_ends_the_matter() {
    once(BOTH, |w| {
        let (paid, _) = failing_payment(w);
        let verdict = diagnosis_is(w, "-x---", "has not been applied")["verdict"].take();
        verdict.shows(&format!("tone=bad hint~5k remedies=event event.id={}", paid.id));
        w.admin_get("/accounts/ada").shows("seen=true");
        w.delete().ok();
        w.admin_get("/accounts/ada").shows("diagnosis.verdict.tone=plain diagnosis.verdict.title~deleted");
    });
}

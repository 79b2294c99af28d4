//! A request dies between a shard's commit and the directory's.

use super::{SHARDS, far_and_near, home, link, on_shards, with_each_batch_failing};
use crate::world::*;

#[test]
fn a_purchase_is_granted_once_wherever_its_event_dies() {
    with_each_batch_failing(SHARDS, BOTH, |w, fail| {
        let pro = w.pro();
        let bought = w.unheard(Action::Buy(w.order(&pro)));
        let paid = w.take_payment();
        let batches = w.attempt(fail, |w| w.send(&paid));
        w.send(&paid).ok();
        w.ledger_is("allowance+500");
        w.admin_get(&format!("/search?q={}", bought.subscription)).shows("data.0.account_id=ada");
        w.refund(&bought, None);
        w.shows("available=0");
        batches
    });
}

#[test]
fn a_customer_that_the_app_named_is_the_accounts_own_wherever_its_first_event_dies() {
    for is_pack in [true, false] {
        with_each_batch_failing(SHARDS, BOTH, |w, fail| {
            let product = if is_pack { w.pack() } else { w.pro() };
            let account_in = AccountPlace::CheckoutMetadata("account_id".into());
            w.unheard(Action::Buy(Purchase { account_in, ..w.order(&product) }));
            let events = w.take_events();
            let naming = events.iter().find(|it| ["checkout.session.completed", "order.paid"].contains(&it.kind));
            let batches = w.attempt(fail, |w| w.send(naming.unwrap()));
            w.send(naming.unwrap()).ok();
            assert_eq!(w.sql("SELECT linked_by FROM customers"), [json!({"linked_by": "app"})]);
            batches
        });
    }
}

#[test]
fn a_subscription_reaches_another_shard_once_wherever_its_move_dies() {
    let [far, near] = far_and_near();
    for (to, setups) in [(far, STRIPE), (near, POLAR)] {
        with_each_batch_failing(SHARDS, setups, |w, fail| {
            let bought = w.buy_pro();
            w.spend(100);
            let batches = w.attempt(fail, |w| link(w, &bought, &to));
            w.cron(RETRY_CRON);
            assert_eq!(w.sql("SELECT id FROM intents UNION ALL SELECT id FROM handovers"), [json!(null); 0]);
            link(w, &bought, &to).ok();
            w.ledger_is("allowance+500 spend-100 transfer-400");
            w.account.clone_from(&to);
            w.ledger_is("transfer+400");
            w.renew(&bought);
            w.shows("plan=pro available=500");
            batches
        });
    }
}

/// A purchase of a plan with a benefit. Gives the benefit's own event, which alone names its subscription, and the rest.
fn buy_with_a_benefit(w: &mut World) -> (Made, Event, Vec<Event>) {
    let pro = w.pro();
    w.act(Action::DefineBenefit { id: None, metadata: keys("features=sso"), products: vec![pro.product.clone()] });
    let customer = Some(w.buy_pack().customer);
    let bought = w.unheard(Action::Buy(Purchase { customer, ..w.order(&pro) }));
    let (mut own, rest): (Vec<_>, _) = w.take_events().into_iter().partition(|it| it.kind.starts_with("benefit_grant"));
    (bought, own.remove(0), rest)
}

fn hear_only_of_the_subscription(w: &mut World, action: Action) {
    w.unheard(action);
    let mut events = w.take_events();
    events.retain(|event| event.kind.starts_with("subscription"));
    w.deliver_these(&events);
}

/// A shard's benefit that had no stub could be stored on a second account, and would then block every move between them.
fn assert_benefits_have_stubs(w: &mut World) {
    let benefits = "SELECT key, account_id FROM benefits";
    let stubs = w.worker().sql_at(Place::Directory, benefits, &[]);
    let lacking: Vec<_> = w.sql(benefits).into_iter().filter(|row| !stubs.contains(row)).collect();
    assert_eq!(lacking, [json!(null); 0]);
}

#[test]
fn a_benefit_follows_a_move_wherever_its_own_event_has_died() {
    let [far, _] = far_and_near();
    with_each_batch_failing(SHARDS, POLAR, |w, fail| {
        let (bought, own, mut rest) = buy_with_a_benefit(w);
        let batches = w.attempt(fail, |w| w.send(&own));
        rest.sort_by_key(|event| event.kind != "customer.state_changed");
        w.deliver_these(&rest);
        let metadata = keys(&format!("account_id={far}"));
        hear_only_of_the_subscription(w, Action::SetMetadata { id: bought.subscription.clone(), metadata });
        assert_benefits_have_stubs(w);
        w.send(&own).ok();
        link(w, &bought, &far).ok();
        w.shows("features=");
        w.as_account(&far, |w| w.shows("plan=pro features=sso"));
        batches
    });
}

#[test]
fn a_deleted_account_keeps_the_stub_of_its_benefit_wherever_the_benefits_own_event_has_died() {
    with_each_batch_failing(SHARDS, POLAR, |w, fail| {
        let (bought, own, rest) = buy_with_a_benefit(w);
        w.deliver_these(&rest);
        let batches = w.attempt(fail, |w| w.send(&own));
        hear_only_of_the_subscription(w, Action::Cancel { subscription: bought.subscription, when: When::Now });
        w.fetch(request("DELETE", "/v1/accounts/ada", API_KEY, &Value::Null)).ok();
        assert_benefits_have_stubs(w);
        batches
    });
}

#[test]
fn a_merge_moves_everything_once_wherever_it_dies() {
    let [far, _] = far_and_near();
    with_each_batch_failing(SHARDS, STRIPE, |w, fail| {
        w.buy_pack();
        w.grant(7, "bonus");
        let token = w.admin_post("/accounts/ada/merge", json!({"into": far})).ok().text("token");
        let merge = |w: &mut World| w.admin_post("/accounts/ada/merge", json!({"into": far, "confirm": token}));
        let batches = w.attempt(fail, merge);
        merge(w).shows("done=true");
        w.shows("available=0");
        w.as_account(&far, |w| w.shows("purchased=1000 bonus=7"));
        batches
    });
}

#[test]
fn a_deletion_that_has_reached_the_shard_reaches_the_directory_without_being_repeated() {
    with_each_batch_failing(SHARDS, STRIPE, |w, fail| {
        w.buy_pack();
        let batches = w.attempt(fail, |w| w.fetch(request("DELETE", "/v1/accounts/ada", API_KEY, &Value::Null)));
        w.cron(RETRY_CRON);
        let is_deleted = !w.sql("SELECT id FROM accounts WHERE deleted_at IS NOT NULL").is_empty();
        let personal = w.sql("SELECT key FROM customers UNION ALL SELECT id FROM events WHERE account_id = 'ada' AND payload IS NOT NULL");
        assert_eq!(personal.is_empty(), is_deleted, "{personal:?}");
        batches
    });
}

/// Leaves the directory with a claim on the purchase that ada's shard knows nothing of.
fn claim_and_die(w: &mut World, product: &Made) -> (Made, Event) {
    let bought = w.unheard(Action::Buy(w.order(product)));
    let paid = w.take_payment();
    // The event is stored, the account is loaded, and the directory takes the claim. A checkout is looked up too.
    for nth in 3..=4 {
        if w.worker().sql_at(Place::Directory, "SELECT key FROM payments", &[]).is_empty() {
            w.attempt(&|w| w.die_at(Commit::Before, nth), |w| w.send(&paid));
        }
    }
    assert_eq!(
        w.worker().sql_at(Place::Directory, "SELECT account_id FROM payments", &[]),
        [json!({"account_id": "ada"})]
    );
    assert_eq!(w.worker().sql_at(home("ada"), "SELECT key FROM payments", &[]), [json!(null); 0]);
    (bought, paid)
}

#[test]
fn a_claim_that_was_never_stored_does_not_keep_a_purchase_from_its_owner() {
    let [far, _] = far_and_near();
    for (product, expected) in
        [(World::pro as fn(&mut World) -> Made, "available=500"), (World::pack, "available=1000")]
    {
        on_shards(BOTH, |w| {
            let product = product(w);
            let (bought, paid) = claim_and_die(w, &product);
            link(w, &bought, &far).ok();
            w.send(&paid).ok();
            w.shows("available=0");
            w.as_account(&far, |w| w.shows(expected));
        });
    }
}

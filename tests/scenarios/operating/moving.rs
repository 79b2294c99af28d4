//! A subscription that moves takes everything of its own with it.

use tallyhook_testkit::{Overtaken, Shuffled};

use super::{FAULTS, at_every_step};
use crate::world::*;

fn link_to(w: &mut World, account: &str, bought: &Made) {
    w.as_account(account, |w| w.link(&bought.customer).ok());
}

fn link_request(w: &World, account: &str, bought: &Made) -> tallyhook_testkit::Request {
    let body = json!({"provider": w.provider_name(), "customer": bought.customer, "account_id": account});
    request("POST", "/v1/admin/links", ADMIN_KEY, &body)
}

#[track_caller]
fn both_show(w: &mut World, ada: &str, ben: &str) {
    w.shows(ada);
    w.as_account("ben", |w| w.shows(ben));
}

#[test]
fn what_is_left_of_the_window_goes_there_and_back() {
    once(ALL, |w| {
        let bought = w.buy_pro();
        w.spend(100);
        link_to(w, "ben", &bought);
        w.crons_after(HOUR);
        both_show(w, "plan=free available=0 subscription=null", "plan=pro available=400");
        link_to(w, "ada", &bought);
        both_show(w, "plan=pro available=400", "plan=free available=0");
        w.ledger_is("allowance+500 spend-100 transfer-400 transfer+400");
        w.ledger()[2].shows(&format!("source.type=handover source.subscription={}", bought.subscription));
        w.renew(&bought);
        both_show(w, "available=500", "available=0");
    });
}

#[test]
fn a_change_of_metadata_moves_it_in_every_order() {
    every_order(ALL, |w| {
        let bought = w.buy_monthly("plan=pro credits=500 rollover=300");
        w.renew(&bought);
        w.spend(100);
        w.edit(&bought.subscription, "account_id=ben");
        both_show(w, "plan=free available=0", "plan=pro available=700");
        w.renew(&bought);
        both_show(w, "available=0", "available=800");
    });
}

#[test]
fn later_refunds_fall_on_the_new_account() {
    every_order(ALL, |w| {
        let year = w.pro_annual();
        let bought = w.buy(&year);
        link_to(w, "ben", &bought);
        w.account = "ben".into();
        w.wait(31 * DAY);
        w.refund(&bought, Some(1000));
        w.shows("available=500");
        w.refund(&bought, None);
        w.shows("plan=pro available=0");
        assert_eq!(w.alerts("reversed_with_access")[0]["account_id"], "ben");
        w.wait(31 * DAY);
        w.shows("available=0");
    });
}

#[test]
fn its_alert_and_its_withheld_credits_move_with_it() {
    once(STRIPE, |w| {
        let bought = w.buy_pro();
        let disputed = w.dispute(&bought, DisputeStatus::Open, None);
        link_to(w, "ben", &bought);
        assert_eq!(w.alerts("reversed_with_access")[0]["account_id"], "ben");
        w.end_dispute(&disputed, DisputeStatus::Won);
        both_show(w, "available=0", "available=500");
        w.admin_get("/alerts").shows("data=");
    });
}

#[test]
fn benefits_move_with_their_subscription_or_their_customer() {
    once(POLAR, |w| {
        let pro = w.pro();
        let define = |w: &mut World, feature: &str, products| {
            w.act(Action::DefineBenefit { id: None, metadata: keys(&format!("features={feature}")), products }).benefit
        };
        define(w, "sso", vec![pro.product.clone()]);
        let (benefit, bought) = (define(w, "beta", vec![]), w.buy(&pro));
        w.act(Action::GrantBenefit { customer: bought.customer.clone(), benefit });
        both_show(w, "features=beta,sso", "features=");
        link_to(w, "ben", &bought);
        both_show(w, "features=", "features=beta,sso");
    });
}

#[test]
fn a_customer_that_pays_for_two_accounts_leaves_each_benefit_with_its_subscription() {
    every_order(POLAR, |w| {
        let (pro, max) = (w.pro(), w.max());
        w.act(Action::DefineBenefit { id: None, metadata: keys("features=sso"), products: vec![max.product.clone()] });
        let customer = Some(w.buy(&pro).customer);
        w.as_account("ben", |w| w.buy_with(&max, |order| order.customer = customer));
        both_show(w, "plan=pro features=", "plan=max features=sso");
    });
}

#[test]
fn a_duplicate_that_came_by_a_link_is_refunded() {
    once(ALL, |w| {
        let year = w.pro_annual();
        let (keep, other) = (w.buy(&year), w.as_account("ben", |w| w.buy(&year)));
        link_to(w, "ada", &other);
        let mut body = json!({"keep": keep.subscription});
        body["confirm"] = w.admin_post("/accounts/ada/duplicates", body.clone()).ok()["token"].take();
        w.admin_post("/accounts/ada/duplicates", body).shows("done=true cancel.0.payments.0.refund=20000");
        let refunded: Vec<_> = w.outside().sandbox.truth().refunds.all().iter().map(|refund| refund.amount).collect();
        assert_eq!(refunded, [20_000]);
        w.shows("available=500 other_subscriptions=");
    });
}

#[test]
fn a_pack_on_its_invoice_moves_and_one_that_was_bought_alone_stays() {
    once(SHAPES, |w| {
        let (pro, pack) = (w.pro(), w.pack());
        let bought = w.buy_with(&pro, |order| order.extra_items = vec![(pack.price.clone(), 1)]);
        w.buy_with(&pack, |order| order.customer = Some(bought.customer.clone()));
        link_to(w, "ben", &bought);
        both_show(w, "available=1000", "allowance=500 purchased=1000");
        w.refund(&bought, None);
        both_show(w, "available=1000", "available=0 debt=0");
    });
}

#[test]
fn a_trial_can_move_to_an_account_that_has_had_its_own() {
    once(BOTH, |w| {
        let pro = w.pro();
        let trial = |w: &mut World| w.buy_with(&pro, |order| order.trial_days = Some(14));
        let (bought, bens) = (trial(w), w.as_account("ben", trial));
        w.cancel(&bens, When::Now);
        w.spend(100);
        link_to(w, "ben", &bought);
        both_show(w, "available=0", "status=trialing available=400");
    });
}

#[test]
fn credits_that_return_to_a_grant_that_has_moved_are_gone() {
    once(BOTH, |w| {
        let bought = w.buy_pro();
        let entry = w.spend(100);
        link_to(w, "ben", &bought);
        w.post(&format!("/spends/{entry}/refund"), json!({})).shows("available=0");
        both_show(w, "available=0", "available=400");
    });
}

#[test]
fn it_does_not_move_to_a_deleted_account_and_goes_on_working() {
    once(BOTH, |w| {
        let bought = w.buy_pro();
        w.as_account("ben", |w| w.delete().ok());
        w.edit(&bought.subscription, "account_id=ben");
        w.spend(500);
        w.renew(&bought);
        both_show(w, "plan=pro available=500", "plan=free available=0");
        w.cancel(&bought, When::Now);
        w.shows("plan=free");
    });
}

#[test]
fn deleting_the_old_account_does_not_harm_the_new_one() {
    once(BOTH, |w| {
        let year = w.pro_annual();
        let bought = w.buy(&year);
        link_to(w, "ben", &bought);
        w.delete().ok();
        w.wait(31 * DAY);
        both_show(w, "available=0", "available=500");
        w.refund(&bought, None);
        both_show(w, "available=0", "available=0");
    });
}

#[test]
fn whatever_any_call_of_a_move_meets_no_credit_is_lost_or_made_natively() {
    for is_repeated in [true, false] {
        at_every_step(BOTH, &FAULTS, |w, mishap| {
            let bought = w.buy_pro();
            w.spend(100);
            mishap.request(w, link_request(w, "ben", &bought));
            if is_repeated {
                link_to(w, "ben", &bought);
            } else {
                w.cron(RETRY_CRON);
            }
            let has_moved = w.get("").ok()["plan"] == "free";
            assert!(has_moved || !is_repeated);
            let (with, without) = ("plan=pro available=400", "plan=free available=0");
            both_show(w, if has_moved { without } else { with }, if has_moved { with } else { without });
        });
    }
}

#[test]
fn moves_that_race_with_spends_and_a_renewal_lose_nothing_natively() {
    for seed in 0..30 {
        natively(BOTH, |w| {
            let bought = w.buy_monthly("plan=pro credits=500 rollover=500");
            w.unheard(Action::Renew { subscription: bought.subscription.clone() });
            let (events, now) = (w.take_events(), w.now());
            let mut requests: Vec<_> =
                (0..3).map(|key| w.keyed("/spends", &key.to_string(), json!({"amount": 50}))).collect();
            requests.extend(["ben", "cat"].map(|account| link_request(w, account, &bought)));
            requests.extend(events.iter().map(|event| event.request(now)));
            w.native().director = Box::new(Shuffled::new(seed));
            let spent = 50 * w.at_once(requests)[..3].iter().filter(|reply| reply.status == 200).count();
            w.wait(HOUR);
            link_to(w, "ben", &bought);
            both_show(w, "plan=free available=0", &format!("plan=pro available={}", 1000 - spent));
            w.as_account("cat", |w| w.shows("plan=free available=0"));
        });
    }
}

#[test]
fn a_benefit_whose_own_event_was_lost_moves_with_its_subscription() {
    once(POLAR, |w| {
        w.cron(RETRY_CRON);
        let pro = w.pro();
        w.act(Action::DefineBenefit { id: None, metadata: keys("features=sso"), products: vec![pro.product.clone()] });
        let bought = w.unheard(Action::Buy(w.order(&pro)));
        let mut events = w.take_events();
        events.retain(|event| !event.kind.starts_with("benefit_grant"));
        w.deliver_these(&events);
        w.shows("features=sso");
        w.run_for(2 * HOUR);
        w.edit(&bought.subscription, "account_id=ben");
        both_show(w, "features=", "features=sso");
    });
}

#[test]
fn a_benefit_that_comes_home_while_its_customers_list_is_heard_of_is_kept_natively() {
    for race in 0..80 {
        natively(POLAR, |w| {
            let (pro, metadata) = (w.pro(), keys("features=sso"));
            w.act(Action::DefineBenefit { id: None, metadata, products: vec![pro.product.clone()] });
            let bought = w.buy(&pro);
            w.edit(&bought.subscription, "account_id=ben");
            w.wait(MINUTE);
            w.unheard(Action::SetMetadata { id: bought.subscription, metadata: keys("account_id=ada") });
            let (now, mut events) = (w.now(), w.take_events());
            events.sort_by_key(|event| event.kind != "customer.state_changed");
            w.native().director =
                if race < 20 { Box::new(Overtaken::after(race)) } else { Box::new(Shuffled::new(race.into())) };
            w.at_once(events.iter().map(|event| event.request(now)).collect());
            w.wait(HOUR);
            both_show(w, "features=sso", "features=");
        });
    }
}

#[test]
fn a_benefit_goes_to_its_subscriptions_account_however_the_two_race_natively() {
    for seed in 0..30 {
        natively(POLAR, |w| {
            let (pro, metadata) = (w.pro(), keys("features=sso"));
            w.act(Action::DefineBenefit { id: None, metadata, products: vec![pro.product.clone()] });
            let customer = Some(w.buy_pack().customer);
            w.unheard(Action::Buy(Purchase { customer, account: Some("ben".into()), ..purchase(&pro) }));
            let (now, mut events) = (w.now(), w.take_events());
            events.retain(|event| ["subscription.created", "benefit_grant.created"].contains(&event.kind));
            w.native().director = Box::new(Shuffled::new(seed));
            w.at_once(events.iter().map(|event| event.request(now)).collect());
            both_show(w, "features=", "features=sso");
        });
    }
}

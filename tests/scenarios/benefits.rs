//! Polar's benefits.

use crate::world::*;

fn benefit(w: &mut World, metadata: &str, products: &[&Made]) -> String {
    let products = products.iter().map(|made| made.product.clone()).collect();
    w.act(Action::DefineBenefit { id: None, metadata: keys(metadata), products }).benefit
}

fn buy_pro_with_a_benefit(w: &mut World) -> Made {
    let pro = w.monthly(2000, "plan=pro credits=500 features=api limit_seats=5 limit_projects=10");
    benefit(w, "features=sso limit_seats=20 limit_projects=2 credits=99", &[&pro]);
    w.buy(&pro)
}

#[test]
fn a_benefit_adds_its_features_and_limits_until_it_is_revoked() {
    every_order(POLAR, |w| {
        let pro = buy_pro_with_a_benefit(w);
        w.shows("features=api,sso limits.seats=20 limits.projects=10 available=500");
        w.cancel(&pro, When::Now);
        w.shows("plan=free features= limits={}");
    });
}

#[test]
fn a_benefit_stays_through_grace_and_no_longer() {
    every_order(POLAR, |w| {
        let pro = buy_pro_with_a_benefit(w);
        w.fail_renewal(&pro);
        w.shows("status=grace features=api,sso limits.seats=20");
        w.wait(7 * DAY);
        w.shows("status=suspended features= limits={}");
        w.pay(&pro);
        w.shows("status=active features=api,sso");
    });
}

#[test]
fn a_benefit_needs_no_subscription() {
    every_order(POLAR, |w| {
        let (customer, benefit) = (w.buy_pack().customer, benefit(w, "features=beta", &[]));
        w.act(Action::GrantBenefit { customer: customer.clone(), benefit: benefit.clone() });
        w.shows("plan=free features=beta");
        w.unheard(Action::RevokeBenefit { customer: customer.clone(), benefit: benefit.clone() });
        w.act(Action::GrantBenefit { customer: customer.clone(), benefit: benefit.clone() });
        w.shows("features=beta");
        w.act(Action::RevokeBenefit { customer, benefit });
        w.shows("features=");
    });
}

#[test]
fn the_customers_state_alone_brings_and_takes_benefits() {
    once(POLAR, |w| {
        let (customer, benefit) = (w.buy_pro().customer, benefit(w, "features=beta limit_keys=3", &[]));
        let grant = Action::GrantBenefit { customer: customer.clone(), benefit: benefit.clone() };
        let states =
            [(grant, "features=beta limits.keys=3"), (Action::RevokeBenefit { customer, benefit }, "features=")].map(
                |(action, expected)| {
                    w.unheard(action);
                    let state = w.take_event("customer.state_changed");
                    w.send(&state).ok();
                    w.shows(expected).shows("plan=pro available=500");
                    state
                },
            );
        let mut stale = states[0].clone();
        stale.id = "a-late-copy".into();
        w.send(&stale).ok();
        w.shows("features=");
    });
}

#[test]
fn an_old_list_of_benefits_gives_nobody_those_of_a_subscription_that_ended_on_a_deleted_account() {
    once(POLAR, |w| {
        let pro = w.monthly(2000, "plan=pro credits=500");
        benefit(w, "features=sso", &[&pro]);
        let bought = w.buy(&pro);
        let beta = benefit(w, "features=beta", &[]);
        w.unheard(Action::GrantBenefit { customer: bought.customer.clone(), benefit: beta });
        let late = w.take_event("customer.state_changed");
        w.as_account("ben", |w| {
            w.wait(HOUR);
            w.link(&bought.customer).ok();
            w.shows("plan=pro features~sso");
            w.cancel(&bought, When::Now);
            w.fetch(request("DELETE", &w.path(""), API_KEY, &Value::Null)).ok();
        });
        assert!(!json!(w.sql("SELECT fact FROM benefits")).to_string().contains(&bought.customer));
        w.send_edited(&late, |event| event["data"]["external_id"] = "ada".into()).ok();
        w.shows("plan=free features=beta");
    });
}

#[test]
fn a_revocation_reaches_the_customers_account_when_its_subscriptions_account_is_deleted() {
    for is_list_first in [true, false] {
        once(POLAR, |w| {
            let pro = w.monthly(2000, "plan=pro credits=500");
            benefit(w, "features=sso", &[&pro]);
            let bought = w.unheard(Action::Buy(w.order(&pro)));
            let (late, mut events): (Vec<_>, Vec<_>) =
                w.take_events().into_iter().partition(|event| event.kind == "customer.state_changed");
            events.retain(|event| !event.kind.starts_with("benefit_grant"));
            w.deliver_these(&events);
            w.wait(HOUR);
            w.unheard(Action::SetMetadata { id: bought.subscription.clone(), metadata: keys("account_id=ben") });
            w.unheard(Action::Cancel { subscription: bought.subscription.clone(), when: When::Now });
            let (revoked, mut events): (Vec<_>, Vec<_>) =
                w.take_events().into_iter().partition(|event| event.kind == "benefit_grant.revoked");
            events.retain(|event| event.kind.starts_with("subscription"));
            w.deliver_these(&events);
            w.as_account("ben", |w| {
                w.fetch(request("DELETE", &w.path(""), API_KEY, &Value::Null)).ok();
            });

            let (first, second) = if is_list_first { (&late, &revoked) } else { (&revoked, &late) };
            w.deliver_these(first);
            w.shows(if is_list_first { "features=sso" } else { "features=" });
            w.deliver_these(second);
            w.shows("plan=free features=");
        });
    }
}

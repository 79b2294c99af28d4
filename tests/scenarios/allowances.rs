//! Windows, trials and rollover.

use crate::world::*;

#[test]
fn any_one_payment_event_is_enough_for_the_first_grant() {
    for (setups, kind) in [(SHAPES, "checkout.session.completed"), (SHAPES, "invoice.paid"), (POLAR, "order.paid")] {
        once(setups, |w| {
            let pro = w.pro();
            let bought = w.unheard(Action::Buy(w.order(&pro)));
            let event = w.take_event(kind);
            w.send(&event).ok();
            w.shows("plan=pro status=active available=500");
            w.ledger()[0]
                .shows("kind=allowance amount=500 balance_after=500 effective_at=2027-04-01 created_at=2027-04-01")
                .shows(&format!("source.payment={} source.subscription={}", bought.payment, bought.subscription))
                .shows(&format!("source.event={}", event.id));
        });
    }
}

#[test]
fn at_polar_only_a_paid_order_grants() {
    once(POLAR, |w| {
        let (pro, pack) = (w.pro(), w.pack());
        w.unheard(Action::Buy(w.order(&pro)));
        w.unheard(Action::Buy(w.order(&pack)));
        let (orders, others): (Vec<_>, _) = w.take_events().into_iter().partition(|e| e.kind.starts_with("order."));
        w.deliver_these(&others);
        w.shows("available=0");
        w.deliver_these(&orders);
        w.shows("plan=pro available=1500");
    });
}

#[test]
fn a_checkout_and_its_invoice_are_one_payment() {
    every_order(SHAPES, |w| {
        let pack = w.pack();
        let bought = w.buy_with(&pack, |order| order.invoice_creation = true);
        w.ledger_is("purchase+1000");
        w.refund(&bought, Some(250));
        w.shows("available=750");
    });
}

#[test]
fn a_declined_or_failed_payment_grants_nothing() {
    once(ALL, |w| {
        let pack = w.pack();
        let declined = w.buy_with(&pack, |order| order.payment = Attempt::Decline);
        w.act(Action::ExpireCheckout { checkout: declined.checkout });
        let debit = w.buy_with(&pack, |order| order.payment = Attempt::Delay);
        w.act(Action::SettleDebit { payment: debit.payment, succeeds: false });
        w.ledger_is("");
    });
}

#[test]
fn credits_are_never_derived_from_money() {
    once(ALL, |w| {
        w.outside().sandbox.settings.tax_percent = 20;
        let pro = w.pro();
        w.buy_with(&pro, |order| order.percent_off = 100);
        w.buy_pack();
        w.shows("status=active allowance=500 purchased=1000");
    });
}

#[test]
fn there_is_no_gap_while_a_renewal_is_being_charged() {
    once(SHAPES, |w| {
        w.buy_pro();
        w.spend(120);
        w.wait_until("2027-05-01T09:30:00Z");
        w.shows("plan=pro status=active available=380");
        w.wait(HOUR);
        w.shows("available=500");
        w.ledger()[3].shows("kind=allowance effective_at=2027-05-01 created_at=2027-05-01T10:00:00Z");
    });
}

#[test]
fn a_period_has_as_many_windows_as_months() {
    let periods = [
        (Interval::Day, 10, 10, &["2027-04-01"][..]),
        (Interval::Week, 6, 42, &["2027-04-01"]),
        (Interval::Week, 8, 56, &["2027-04-01", "2027-05-01"]),
        (Interval::Day, 70, 70, &["2027-04-01", "2027-05-01"]),
        (Interval::Month, 3, 91, &["2027-04-01", "2027-05-01", "2027-06-01"]),
    ];
    for (interval, count, days, expected) in periods {
        once(BOTH, |w| {
            let product = w.pro().product;
            let (interval, interval_count) = (Some(interval), Some(count));
            let price = NewPrice { amount: 900, interval, interval_count, ..NewPrice::default() };
            let price = w.act(Action::DefinePrice { product, price });
            w.buy(&price);
            for _ in 0..7 {
                w.skip((days * DAY - 1) / 7);
                w.shows("available=500");
            }
            assert_eq!(w.allowance_days(), expected);
        });
    }
}

#[test]
fn a_weekly_plan_grants_every_week() {
    once(ALL, |w| {
        let weekly = w.product(500, Some(Interval::Week), keys("plan=pro credits=100"));
        w.buy(&weekly);
        w.wait(15 * DAY);
        assert_eq!(w.allowance_days(), ["2027-04-01", "2027-04-08", "2027-04-15"]);
    });
}

#[test]
fn only_the_window_in_force_is_granted() {
    once(ALL, |w| {
        let annual = w.pro_annual();
        w.buy(&annual);
        w.wait_until("2027-08-15");
        w.shows("available=500 next_grant_at=2027-09-01");
        assert_eq!(w.allowance_days(), ["2027-04-01", "2027-08-01"]);
    });
}

#[test]
fn an_earlier_window_heard_of_afterwards_changes_nothing() {
    once(ALL, |w| {
        let pro = w.buy_pro();
        w.unheard(Action::Renew { subscription: pro.subscription.clone() });
        let may = w.take_events();
        w.renew(&pro);
        w.spend(100);
        w.deliver_these(&may);
        w.shows("available=400 paid_through=2027-07-01");
        assert_eq!(w.allowance_days(), ["2027-04-01", "2027-06-01"]);
    });
}

#[test]
fn an_annual_plan_renews_into_a_second_year() {
    every_order(ALL, |w| {
        let annual = w.pro_annual();
        let bought = w.buy(&annual);
        w.wait_until("2028-03-20");
        w.spend(200);
        w.shows("available=300 next_grant_at=2028-04-01");
        w.renew(&bought);
        w.shows("available=500 next_grant_at=2028-05-01 paid_through=2029-04-01");
    });
}

#[test]
fn renewals_work_under_a_test_clock() {
    once(SHAPES, |w| {
        let subscription = w.buy_pro().subscription;
        w.spend(120);
        w.outside().sandbox.act(Action::Renew { subscription }).unwrap();
        w.deliver();
        assert_eq!(w.now(), time(START));
        w.shows("status=active available=500 paid_through=2027-06-01");
    });
}

#[test]
fn polar_items_without_a_period_take_the_subscriptions() {
    every_order(POLAR, |w| {
        w.outside().sandbox.settings.polar_item_periods = false;
        let pro = w.buy_pro();
        w.shows("available=500 paid_through=2027-05-01");
        w.spend(120);
        w.renew(&pro);
        w.shows("available=500 paid_through=2027-06-01");
    });
}

#[test]
fn a_polar_order_older_than_its_subscriptions_period_lasts_one_interval() {
    once(POLAR, |w| {
        w.outside().sandbox.settings.polar_item_periods = false;
        let pro = w.pro();
        w.unheard(Action::Buy(w.order(&pro)));
        let paid = w.take_payment();
        w.send_edited(&paid, |event| {
            event["data"]["subscription"]["current_period_start"] = json!("2027-05-01T09:00:00Z");
            event["data"]["subscription"]["current_period_end"] = json!("2027-06-01T09:00:00Z");
        });
        w.shows("available=500 paid_through=2027-05-01");
    });
}

#[test]
fn polars_closing_order_grants_nothing() {
    every_order(POLAR, |w| {
        let (pro, max) = (w.buy_pro(), w.max());
        w.wait(15 * DAY);
        w.change(&pro, &max, Proration::CreateProrations);
        w.cancel(&pro, When::PeriodEnd);
        w.wait(16 * DAY);
        w.shows("plan=free available=0");
        assert_eq!(w.alerts("payment_after_end").len(), 0);
    });
}

#[test]
fn rollover_carries_earlier_carry_up_to_its_cap() {
    once(ALL, |w| {
        let pro = w.buy_monthly("plan=pro credits=500 rollover=700");
        for (spent, after_renewal) in [(400, 600), (50, 1050), (50, 1200), (1200, 500)] {
            w.spend(spent);
            w.renew(&pro);
            w.shows(&format!("allowance={after_renewal}"));
        }
    });
}

#[test]
fn rollover_counts_for_each_seat_and_between_an_annual_plans_windows() {
    once(ALL, |w| {
        let annual = w.yearly(20_000, "plan=pro credits=500 rollover=100");
        w.buy_with(&annual, |order| order.quantity = Some(3));
        w.wait_until("2027-05-01");
        w.shows("allowance=1800");
    });
}

#[test]
fn the_new_windows_rollover_is_the_one_that_counts() {
    every_order(ALL, |w| {
        let max = w.buy_monthly("plan=max credits=2000 rollover=2000");
        let pro = w.monthly(1000, "plan=pro credits=500 rollover=100");
        w.change(&max, &pro, Proration::AtPeriodEnd);
        w.renew(&max);
        w.shows("plan=pro allowance=600");
    });
}

fn start_trial(w: &mut World, metadata: &str, days: i64) -> Made {
    let product = w.monthly(2000, metadata);
    w.buy_with(&product, |order| order.trial_days = Some(days))
}

#[test]
fn a_trial_has_its_own_allowance_which_is_not_carried() {
    every_order(ALL, |w| {
        let trial = start_trial(w, "plan=pro credits=500 trial_credits=50 rollover=500", 14);
        w.shows("plan=pro status=trialing has_access=true available=50");
        w.renew(&trial);
        w.shows("plan=pro status=active available=500 paid_through=2027-05-15");
    });
}

#[test]
fn a_long_trial_is_one_window_of_the_plans_credits() {
    once(ALL, |w| {
        start_trial(w, "plan=pro credits=500", 90);
        w.spend(100);
        w.wait(80 * DAY);
        w.shows("status=trialing available=400");
    });
}

#[test]
fn a_trial_is_granted_once_in_an_accounts_life() {
    every_order(ALL, |w| {
        let first = start_trial(w, "plan=pro credits=500 trial_credits=50", 14);
        w.cancel(&first, When::Now);
        w.wait(DAY);
        let second = start_trial(w, "plan=pro credits=500 trial_credits=50", 14);
        w.shows("plan=pro status=trialing available=0");
        w.renew(&second);
        w.shows("status=active available=500");
    });
}

#[test]
fn a_trial_is_never_topped_up() {
    every_order(MODES, |w| {
        let (trial, max) = (start_trial(w, "plan=pro credits=500 trial_credits=50", 14), w.max());
        w.wait(7 * DAY);
        w.change(&trial, &max, Proration::AlwaysInvoice);
        w.shows("plan=max status=trialing available=50");
        w.renew(&trial);
        w.shows("plan=max status=active available=2000");
    });
}

#[test]
fn a_month_that_was_never_granted_sets_no_limit_on_the_rollover() {
    once(BOTH, |w| {
        let (saver, pro) = (w.monthly(2000, "plan=saver credits=500 rollover=300"), w.pro());
        let subscription = w.buy(&saver).subscription;
        w.spend(120);
        let [may, june] = [pro, saver].map(|plan| {
            let (price, proration) = (Some(plan.price), Proration::AtPeriodEnd);
            let change = PlanChange { subscription: subscription.clone(), price, proration, ..PlanChange::default() };
            w.unheard(Action::ChangePlan(change));
            w.unheard(Action::Renew { subscription: subscription.clone() });
            w.take_payment()
        });
        w.send(&june).ok();
        w.send(&may).ok();
        w.shows("plan=saver available=800");
    });
}

#[test]
fn a_paid_upgrade_gives_the_next_month_though_only_its_payment_is_heard_of() {
    once(BOTH, |w| {
        let (year, max) = (w.pro_annual(), w.yearly(60_000, "plan=max credits=2000"));
        let (bought, monthly) = (w.buy(&year), w.pro());
        // Polar drops this before it charges for the upgrade, so its order shows the old plan as just changed.
        w.change(&bought, &monthly, Proration::AtPeriodEnd);
        w.wait_until("2027-04-30");
        let subscription = bought.subscription;
        w.unheard(Action::ChangePlan(PlanChange { subscription, price: Some(max.price), ..PlanChange::default() }));
        let paid = w.take_payment();
        w.send(&paid).ok();
        w.skip(2 * DAY);
        w.shows("available=2000");
    });
}

#[test]
fn carried_credits_stay_when_a_late_payment_shows_that_their_window_had_a_smaller_rollover() {
    once(BOTH, |w| {
        let saver = w.yearly(20_000, "plan=saver credits=500 rollover=300");
        let max = w.yearly(60_000, "plan=max credits=2000");
        let bought = w.buy(&saver);
        w.wait_until("2027-04-30");
        w.unheard(Action::ChangePlan(PlanChange {
            subscription: bought.subscription,
            price: Some(max.price),
            proration: Proration::AlwaysInvoice,
            ..PlanChange::default()
        }));
        let late = w.take_events();
        w.wait_until("2027-05-02");
        w.shows("available=800");
        w.deliver_these(&late);
        w.shows("plan=max available=2300");
        let hold = w.hold(10);
        w.release(&hold).shows("available=2300");
        w.wait_until("2027-06-02");
        w.shows("available=2000");
    });
}

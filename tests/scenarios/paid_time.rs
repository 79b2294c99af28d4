//! Time that was paid for is never lost.

use crate::world::*;

fn give_free_time(w: &mut World, bought: &Made, until: &str, prorate: bool) {
    w.act(Action::SetTrialEnd { subscription: bought.subscription.clone(), trial_end: time(until), prorate });
}

/// Spends all that there is, and checks what each of these months then brings, counted from April 2027.
fn each_month_gives(w: &mut World, months: std::ops::RangeInclusive<u32>, credits: i64) {
    for month in months {
        let available = w.get("").ok()["credits"]["available"].take();
        w.post("/spends", json!({"amount": available})).ok();
        let later = add_months(time(START), month - 1) + 2 * HOUR - w.now();
        w.wait(later);
        w.shows(&format!("allowance={credits}"));
    }
}

#[test]
fn a_year_keeps_its_months_when_free_time_is_added_after_it() {
    every_order(MODES_AND_POLAR, |w| {
        let year = w.pro_annual();
        let bought = w.buy(&year);
        w.wait(9 * DAY);
        give_free_time(w, &bought, "2028-05-01", false);
        w.shows("status=trialing available=500 next_grant_at=2027-05-01");
        each_month_gives(w, 2..=14, 500);
        w.shows("status=active");
    });
}

#[test]
fn a_free_month_after_a_trial_and_a_paid_month_gives_its_credits() {
    every_order(ALL, |w| {
        let pro = w.monthly(2000, "plan=pro credits=500 trial_credits=50");
        let bought = w.buy_with(&pro, |order| order.trial_days = Some(30));
        w.renew(&bought);
        w.spend(500);
        w.wait(DAY);
        give_free_time(w, &bought, "2027-07-01", false);
        w.shows("available=0 next_grant_at=2027-06-01");
        each_month_gives(w, 3..=4, 500);
    });
}

#[test]
fn free_time_that_credits_the_paid_time_starts_at_once() {
    every_order(SHAPES, |w| {
        let bought = w.buy_pro();
        w.spend(500);
        w.wait(15 * DAY);
        give_free_time(w, &bought, "2027-05-16", true);
        w.shows("available=250 next_grant_at=2027-05-16");
    });
}

#[test]
fn a_free_month_does_not_use_up_the_accounts_trial() {
    once(BOTH, |w| {
        let (bought, max) = (w.buy_pro(), w.max());
        give_free_time(w, &bought, "2027-06-01", false);
        w.cancel(&bought, When::Now);
        w.buy_with(&max, |order| order.trial_days = Some(7));
        w.shows("status=trialing available=2000");
    });
}

#[test]
fn a_free_month_that_is_heard_of_before_the_first_payment_does_not_use_up_the_trial() {
    once(BOTH, |w| {
        let (pro, max) = (w.pro(), w.max());
        let bought = w.unheard(Action::Buy(w.order(&pro)));
        let late = w.take_events();
        w.skip(MINUTE);
        give_free_time(w, &bought, "2027-06-01", false);
        w.deliver_these(&late);
        w.cancel(&bought, When::Now);
        w.buy_with(&max, |order| order.trial_days = Some(7));
        w.shows("status=trialing available=2000");
    });
}

#[test]
fn a_free_month_that_is_given_before_the_first_debit_has_cleared_does_not_use_up_the_trial() {
    every_order(SHAPES, |w| {
        let (pro, max) = (w.pro(), w.max());
        let bought = w.buy_with(&pro, |order| order.payment = Attempt::Delay);
        w.skip(MINUTE);
        give_free_time(w, &bought, "2027-05-01", false);
        w.cancel(&bought, When::Now);
        w.buy_with(&max, |order| order.trial_days = Some(7));
        w.shows("status=trialing available=2000");
    });
}

#[test]
fn a_year_keeps_its_months_when_its_monthly_add_on_is_removed() {
    for proration in [Proration::None, Proration::AlwaysInvoice, Proration::CreateProrations] {
        every_order(FLEXIBLE, |w| {
            let (year, add_on) = (w.pro_annual(), w.monthly(500, "credits=100"));
            let bought = w.buy_with(&year, |order| {
                (order.dashboard, order.extra_items) = (true, vec![(add_on.price.clone(), 1)]);
            });
            w.shows("plan=pro allowance=600 paid_through=2028-04-01");
            each_month_gives(w, 2..=2, 600);
            w.wait(10 * DAY);
            w.act(Action::RemoveItem { subscription: bought.subscription, price: add_on.price, proration });
            w.shows("allowance=600");
            each_month_gives(w, 3..=12, 500);
        });
    }
}

#[test]
fn a_monthly_add_on_that_joins_a_year_takes_none_of_its_months() {
    every_order(FLEXIBLE, |w| {
        let (year, add_on) = (w.pro_annual(), w.monthly(500, "credits=100"));
        let subscription = w.buy(&year).subscription;
        w.wait(15 * DAY);
        w.act(Action::AddItem { subscription, price: add_on.price, quantity: 1, proration: Proration::AlwaysInvoice });
        w.shows("allowance=550");
        each_month_gives(w, 2..=4, 600);
    });
}

#[test]
fn a_restart_without_a_credit_deducts_nothing() {
    every_order(MODES_AND_POLAR, |w| {
        let pro = w.pro();
        let bought = w.buy(&pro);
        w.spend(500);
        w.wait(3 * DAY);
        w.change(&bought, &pro, Proration::ResetWithoutCredit);
        w.shows("available=500 next_grant_at=2027-05-04");
    });
}

#[test]
fn a_year_that_is_restarted_without_a_credit_still_gives_its_months() {
    every_order(ALL, |w| {
        let (year, pro) = (w.pro_annual(), w.pro());
        let bought = w.buy(&year);
        w.wait(3 * DAY);
        w.change(&bought, &pro, Proration::ResetWithoutCredit);
        w.shows("available=1000");
        for month in 2..=13 {
            w.renew(&bought);
            w.shows(if month <= 12 { "available=1000" } else { "available=500" });
        }
    });
}

#[test]
fn a_year_keeps_its_months_when_its_restart_is_never_paid_and_a_later_change_is() {
    every_order(SHAPES, |w| {
        let (year, pro, other) = (w.pro_annual(), w.pro(), w.monthly(3000, "plan=plus credits=500"));
        let bought = w.buy(&year);
        w.wait(10 * DAY);
        w.card_works(&bought, false);
        let reset = w.change(&bought, &pro, Proration::ResetWithoutCredit);
        w.act(Action::VoidInvoice { invoice: reset.payment });
        w.card_works(&bought, true);
        w.wait(24 * DAY);
        w.change(&bought, &other, Proration::AlwaysInvoice);
        w.shows("available=500");
        for month in 2..=13 {
            w.renew(&bought);
            w.shows(if month <= 12 { "available=1000" } else { "available=500" });
        }
    });
}

#[test]
fn a_subscription_whose_product_is_deleted_renews_by_its_last_known_keys() {
    every_order(SHAPES, |w| {
        let pro = w.monthly(2000, "plan=pro credits=500 features=api");
        let bought = w.buy(&pro);
        w.act(Action::DeleteProduct { product: pro.product });
        for _ in 0..2 {
            w.spend(500);
            w.renew(&bought);
            w.shows("plan=pro features=api available=500");
        }
        w.admin_get("/alerts").shows("data=");
    });
}

#[test]
fn an_edit_of_a_paid_year_takes_nothing_though_an_add_on_joins_unbilled() {
    once(FLEXIBLE, |w| {
        let (year, add_on) = (w.pro_annual(), w.yearly(500, "credits=100"));
        let subscription = w.buy(&year).subscription;
        w.edit(&year.product, "credits=50");
        w.act(Action::AddItem { subscription, price: add_on.price, quantity: 1, proration: Proration::None });
        each_month_gives(w, 2..=3, 500);
    });
}

#[test]
fn an_upgrade_that_is_heard_of_late_lifts_the_limit_that_an_older_price_set_on_the_month() {
    for (older_credits, limited) in [(200, 200), (800, 500)] {
        once(STRIPE, |w| {
            let (year, max) = (w.pro_annual(), w.yearly(60_000, "plan=max credits=2000"));
            let (bought, older) = (w.buy(&year), w.yearly(10_000, &format!("plan=other credits={older_credits}")));
            w.wait(DAY);
            w.change(&bought, &older, Proration::None);
            w.wait_until("2027-04-30");
            let subscription = bought.subscription;
            w.unheard(Action::ChangePlan(PlanChange { subscription, price: Some(max.price), ..PlanChange::default() }));
            let paid = w.take_payment();
            w.skip(2 * DAY);
            w.shows(&format!("available={limited}"));
            w.send(&paid).ok();
            w.shows("available=2000");
        });
    }
}

#[test]
fn a_late_upgrade_lifts_the_months_limit_only_to_the_price_that_followed_it() {
    once(STRIPE, |w| {
        let (year, max) = (w.pro_annual(), w.yearly(60_000, "plan=max credits=2000"));
        let (bought, middle) = (w.buy(&year), w.yearly(30_000, "plan=middle credits=800"));
        w.wait_until("2027-04-29");
        let change = |price, proration| {
            let subscription = bought.subscription.clone();
            Action::ChangePlan(PlanChange { subscription, price: Some(price), proration, ..PlanChange::default() })
        };
        w.unheard(change(max.price, Proration::AlwaysInvoice));
        let paid = w.take_payment();
        w.skip(DAY);
        w.act(change(middle.price, Proration::None));
        w.skip(2 * DAY);
        w.get("").ok();
        w.send(&paid).ok();
        w.shows("plan=middle available=800");
    });
}

#[test]
fn a_restart_that_is_heard_of_after_the_years_next_window_still_gives_its_month() {
    once(ALL, |w| {
        let (year, max) = (w.pro_annual(), w.max());
        let (subscription, price, proration) =
            (w.buy(&year).subscription, Some(max.price), Proration::ResetWithoutCredit);
        w.skip(20 * DAY);
        w.unheard(Action::ChangePlan(PlanChange { subscription, price, proration, ..PlanChange::default() }));
        let restart = w.take_events();
        w.skip(15 * DAY);
        w.spend(100);
        w.deliver_these(&restart);
        w.shows("plan=max available=2400");
        w.wait_until("2027-05-22");
        w.shows("available=2500");
    });
}

#[test]
fn a_renewal_that_is_paid_after_free_time_was_added_gives_its_own_month() {
    once(SHAPES, |w| {
        let bought = w.buy_pro();
        w.wait(30 * DAY + MINUTE);
        give_free_time(w, &bought, "2027-07-01", false);
        w.spend(100);
        w.wait(HOUR);
        w.shows("available=400 next_grant_at=2027-06-01");
    });
}

#[test]
fn a_change_of_plan_during_polars_free_time_gives_nothing() {
    once(POLAR, |w| {
        let (pro, max) = (w.pro(), w.max());
        let bought = w.buy_with(&pro, |order| order.trial_days = Some(30));
        w.renew(&bought);
        give_free_time(w, &bought, "2027-08-01", false);
        w.wait_until("2027-06-05");
        w.change(&bought, &max, Proration::AlwaysInvoice);
        w.shows("plan=max available=500");
    });
}

#[test]
fn an_invoice_of_nothing_but_a_credit_is_no_first_payment() {
    once(FLEXIBLE, |w| {
        let (pro, add_on) = (w.pro(), w.monthly(500, "credits=100"));
        let bought = w.buy_with(&pro, |order| {
            (order.payment, order.extra_items) = (Attempt::Delay, vec![(add_on.price.clone(), 1)]);
        });
        let (subscription, proration) = (bought.subscription, Proration::AlwaysInvoice);
        w.act(Action::RemoveItem { subscription, price: add_on.price, proration });
        w.shows("status=pending has_access=false");
    });
}

#[test]
fn an_add_on_does_not_bring_back_an_upgrade_that_was_refunded() {
    every_order(FLEXIBLE, |w| {
        let (year, max) = (w.pro_annual(), w.yearly(60_000, "plan=max credits=2000"));
        let (bought, price) = (w.buy(&year), w.yearly(500, "credits=100").price);
        w.wait(DAY);
        let upgrade = w.change(&bought, &max, Proration::AlwaysInvoice);
        w.refund(&upgrade, None);
        w.wait(14 * DAY);
        let (subscription, proration) = (bought.subscription, Proration::AlwaysInvoice);
        w.act(Action::AddItem { subscription, price, quantity: 1, proration });
        w.shows("allowance=550");
        each_month_gives(w, 2..=2, 600);
    });
}

#[test]
fn fewer_seats_during_polars_free_time_make_the_years_later_months_smaller() {
    every_order(POLAR, |w| {
        let year = w.pro_annual();
        let bought = w.buy_with(&year, |order| order.quantity = Some(4));
        give_free_time(w, &bought, "2028-05-01", false);
        w.wait(DAY);
        let subscription = bought.subscription;
        w.act(Action::ChangePlan(PlanChange { subscription, quantity: Some(1), ..PlanChange::default() }));
        each_month_gives(w, 2..=3, 500);
    });
}

//! The size of the allowance in force, as tables of invoices and results.

use std::collections::BTreeMap;

use super::Timeline;
use crate::examples::{day, item, line, month, payment, subscription};
use crate::facts::LineKind::{Credit, Period, Proration, Trial};
use crate::facts::{Line, Stamp, Subscription};
use crate::grants::{Funding, GrantKind, GrantRecord};
use crate::records::PaymentRecord;
use crate::time::Time;
use crate::{BalanceName, Credits};

fn first(lines: Vec<Line>) -> PaymentRecord {
    payment("subscription_create", lines)
}

fn renewal(lines: Vec<Line>) -> PaymentRecord {
    payment("subscription_cycle", lines)
}

fn change(lines: Vec<Line>) -> PaymentRecord {
    payment("subscription_update", lines)
}

/// Each row is a time, the start of the allowance in force then, and its size. The payments past the horizon must
/// give the same as all of them, since the older ones are not loaded again.
#[track_caller]
fn check(subscription: &Subscription, payments: &[PaymentRecord], rows: &[(Time, Time, i64)]) {
    for &(time, since, size) in rows {
        let mut horizon = Time::EPOCH;
        for _ in 0..2 {
            let loaded = payments.iter().filter(|paid| paid.fact.billed_at <= time && paid.fact.until() > horizon);
            let timeline = Timeline::lay_out(subscription, &loaded.collect::<Vec<_>>(), time);
            horizon = timeline.horizon.unwrap();
            let allowance = timeline.allowance(BalanceName::credits(), None).unwrap();
            let found: i64 = allowance.parts.iter().map(|part| part.amount.0).sum();
            assert_eq!((allowance.since, found), (since, size), "at {time}");
        }
    }
}

fn each_month(months: std::ops::Range<i64>, size: i64) -> Vec<(Time, Time, i64)> {
    months.map(|n| (month(n), month(n), size)).collect()
}

#[test]
fn an_upgrade_adds_its_share_and_enlarges_the_later_months() {
    let (pro, max) = (item("plan", 500), item("plan", 2000));
    let payments = [
        first(vec![line(Period, &pro, day(0), month(12))]),
        change(vec![line(Credit, &pro, day(15), month(12)), line(Proration, &max, day(15), month(12))]),
    ];
    let subscription = subscription(&[max]);
    check(&subscription, &payments, &[(day(14), day(0), 500), (day(15), day(0), 1250), (month(13), month(11), 2000)]);
    check(&subscription, &payments, &each_month(1..12, 2000));
}

#[test]
fn a_restart_deducts_only_the_time_whose_money_is_given_back() {
    let pro = item("plan", 500);
    let restart = line(Period, &pro, day(3), day(3).plus_months(1));
    let credit = line(Credit, &pro, day(3), month(1));
    let mut from_the_first_release = change(vec![restart.clone()]);
    (from_the_first_release.fact.stamp, from_the_first_release.fact.lists_credits) = (Some(Stamp(1, 1)), false);
    for (invoice, added) in
        [(change(vec![restart.clone()]), 500), (change(vec![credit, restart]), 50), (from_the_first_release, 50)]
    {
        let payments = [first(vec![line(Period, &pro, day(0), month(1))]), invoice];
        check(&subscription(std::slice::from_ref(&pro)), &payments, &[(day(3), day(0), 500 + added)]);
    }
}

#[test]
fn a_year_that_is_restarted_keeps_its_months_unless_it_is_credited() {
    let pro = item("plan", 500);
    let date = |months| day(3).plus_months(months);
    for (credit, size) in [(None, 1000), (Some(line(Credit, &pro, day(3), month(12))), 500)] {
        let mut payments = vec![
            first(vec![line(Period, &pro, day(0), month(12))]),
            change(credit.into_iter().chain([line(Period, &pro, day(3), date(1))]).collect()),
        ];
        payments.extend((1..14).map(|n| renewal(vec![line(Period, &pro, date(n), date(n + 1))])));
        let rows: Vec<_> = (1..14).map(|n| (date(n), date(n), if n < 12 { size } else { 500 })).collect();
        check(&subscription(std::slice::from_ref(&pro)), &payments, &rows);
    }
}

#[test]
fn a_change_that_ends_before_the_year_does_leaves_the_rest_owed_until_a_credit_reaches_it() {
    let (pro, max) = (item("plan", 500), item("plan", 2000));
    let (renews, later) = (day(15).plus_months(1), day(15).plus_months(2));
    let mut payments = vec![
        first(vec![line(Period, &pro, day(0), month(12))]),
        change(vec![line(Credit, &pro, day(20), renews), line(Proration, &max, day(20), renews)]),
        renewal(vec![line(Period, &max, renews, later)]),
        renewal(vec![line(Period, &max, later, later.plus_months(1))]),
    ];
    let subscription = subscription(std::slice::from_ref(&max));
    check(&subscription, &payments, &[(later, later, 2500)]);
    payments.push(change(vec![line(Credit, &pro, day(25), month(12))]));
    check(&subscription, &payments, &[(later, later, 2000)]);
}

#[test]
fn a_renewal_that_outlasts_the_other_items_gives_each_of_its_months_once() {
    let (plan, add_on) = (item("plan", 500), item("add_on", 100));
    let date = |months| day(25).plus_months(months);
    let subscription = subscription(std::slice::from_ref(&add_on));
    for (months, later) in [(1, vec![]), (3, vec![(date(1), date(1), 100), (date(4), date(2), 100)])] {
        let payments = [
            first(vec![line(Period, &plan, day(0), month(1))]),
            renewal(vec![line(Period, &add_on, date(0), date(months))]),
        ];
        check(&subscription, &payments, &[(day(25), day(0), 600), (day(40), day(0), 600)]);
        check(&subscription, &payments, &later);
    }
}

#[test]
fn an_add_on_gives_as_many_months_as_it_paid_for_on_whichever_day_it_renews() {
    let (plan, add_on) = (item("plan", 500), item("add_on", 100));
    let subscription = subscription(std::slice::from_ref(&add_on));
    // The plan's year has a February in it, and the longer add-ons outlast it.
    for (start, months) in (240..366).flat_map(|days| [1, 3, 12].map(|months| (day(days), months))) {
        let payments = [
            first(vec![line(Period, &plan, day(0), month(12))]),
            renewal(vec![line(Period, &add_on, start, start.plus_months(months))]),
        ];
        let mut granted = BTreeMap::new();
        for time in (0..=months * 31).map(|days| start.plus_days(days)) {
            let timeline = Timeline::lay_out(&subscription, &payments.each_ref(), time);
            let parts = timeline.allowance(BalanceName::credits(), None).unwrap().parts.into_iter();
            granted.extend(
                parts.filter(|part| part.payment == payments[1].fact.key).map(|part| (part.start, part.amount.0)),
            );
        }
        assert_eq!(granted.values().sum::<i64>(), 100 * months, "{months} months from {start}: {granted:?}");
    }
}

#[test]
fn a_leftover_month_that_has_been_granted_is_not_granted_again() {
    let pro = item("plan", 500);
    let date = |months| day(3).plus_months(months);
    let mut year = first(vec![line(Period, &pro, day(0), month(12))]);
    let (kind, amount, reversed) = (GrantKind::Allowance, Credits(500), Credits::ZERO);
    let (balance, funding) = (BalanceName::default(), year.fact.subscription.clone().map(Funding::Subscription));
    year.grants.push(GrantRecord {
        id: 1,
        balance,
        kind,
        funding,
        lot: 0,
        starts_at: month(1),
        expires_at: None,
        amount,
        reversed,
    });
    let mut payments = vec![year, change(vec![line(Period, &pro, day(3), date(1))])];
    payments.extend((1..3).map(|n| renewal(vec![line(Period, &pro, date(n), date(n + 1))])));
    check(&subscription(&[pro]), &payments, &[(date(1), date(1), 500), (date(2), date(2), 1000)]);
}

#[test]
fn a_renewal_that_cuts_its_own_item_short_is_a_restart_though_a_removed_item_has_time_left() {
    let (plan, add_on) = (item("plan", 500), item("add_on", 100));
    let payments = [
        first(vec![line(Period, &plan, day(0), month(1)), line(Period, &add_on, day(0), month(1))]),
        renewal(vec![line(Period, &plan, day(29), day(29).plus_months(1))]),
    ];
    check(&subscription(&[plan]), &payments, &[(day(29), day(0), 1100), (day(40), day(0), 1100)]);
}

#[test]
fn free_time_starts_where_the_paid_time_ends() {
    let pro = item("plan", 500);
    let subscription = subscription(std::slice::from_ref(&pro));
    let year = first(vec![line(Period, &pro, day(0), month(12))]);
    let payments = [year.clone(), change(vec![line(Trial, &pro, day(10), month(13))])];
    check(&subscription, &payments, &[(day(10), day(0), 500), (month(14), month(12), 500)]);
    check(&subscription, &payments, &each_month(1..13, 500));

    let unbilled = Subscription { free_until: Some(month(13)), ..subscription.clone() };
    check(&unbilled, std::slice::from_ref(&year), &each_month(1..13, 500));

    let credited = change(vec![line(Credit, &pro, day(15), month(12)), line(Trial, &pro, day(15), day(45))]);
    check(&subscription, &[year, credited], &[(day(15), day(0), 750), (month(5), day(0), 750)]);
}

#[test]
fn only_the_first_trial_is_sized_as_one() {
    let pro = item("plan", 500);
    let payments = [
        first(vec![line(Trial, &pro, day(0), day(7))]),
        change(vec![line(Trial, &pro, day(5), month(1))]),
        renewal(vec![line(Period, &pro, month(1), month(2))]),
        change(vec![line(Trial, &pro, month(2), month(3))]),
        change(vec![line(Trial, &pro, month(2).plus(60), month(4))]),
    ];
    let subscription = subscription(&[pro]);
    check(&subscription, &payments, &[(day(0), day(0), 50), (day(20), day(0), 50)]);
    check(&subscription, &payments, &each_month(1..4, 500));
}

#[test]
fn a_monthly_add_on_joins_the_windows_of_a_year_and_can_leave() {
    let (year, add_on) = (item("plan", 500), item("add_on", 100));
    let payments = [
        first(vec![line(Period, &year, day(0), month(12)), line(Period, &add_on, day(0), month(1))]),
        renewal(vec![line(Period, &add_on, month(1), month(2))]),
    ];
    let subscription = subscription(&[year]);
    check(&subscription, &payments, &each_month(0..2, 600));
    check(&subscription, &payments, &each_month(2..12, 500));
}

#[test]
fn a_yearly_add_on_waits_for_the_monthly_plans_renewal() {
    let (plan, add_on) = (item("plan", 500), item("add_on", 100));
    let payments = [
        first(vec![line(Period, &plan, day(0), month(1)), line(Period, &add_on, day(0), month(12))]),
        renewal(vec![line(Period, &plan, month(1), month(2))]),
    ];
    check(&subscription(&[plan, add_on]), &payments, &[(month(1), month(1), 600), (month(2), month(1), 600)]);
}

#[test]
fn a_credit_alone_makes_only_the_later_months_smaller() {
    let (plan, add_on) = (item("plan", 500), item("add_on", 100));
    let payments = [
        first(vec![line(Period, &plan, day(0), month(12)), line(Period, &add_on, day(0), month(12))]),
        change(vec![line(Credit, &add_on, day(10), month(12))]),
    ];
    check(&subscription(&[plan]), &payments, &[(day(10), day(0), 600), (month(1), month(1), 500)]);
}

#[test]
fn an_add_on_with_dates_of_its_own_gives_each_month_once() {
    let (pro, add_on) = (item("plan", 500), item("add_on", 90));
    let date = |months| day(20).plus_months(months);
    let mut payments = vec![first(vec![line(Period, &pro, day(0), month(12))])];
    payments.extend((0..3).map(|n| renewal(vec![line(Period, &add_on, date(n), date(n + 1))])));
    let rows = [(date(0), day(0), 590), (month(1), month(1), 500), (date(1), month(1), 590), (date(2), month(2), 590)];
    check(&subscription(&[pro, add_on]), &payments, &rows);
}

#[test]
fn a_restart_at_the_end_of_an_add_ons_free_time_deducts_nothing() {
    let (pro, add_on) = (item("plan", 500), item("add_on", 90));
    let both = |kind, start, end| vec![line(kind, &pro, start, end), line(kind, &add_on, start, end)];
    let payments = [
        first(vec![line(Period, &pro, day(0), month(3)), line(Period, &add_on, day(0), month(1))]),
        change(both(Trial, day(5), day(45))),
        renewal(both(Period, day(45), day(45).plus_months(1))),
    ];
    check(&subscription(&[pro.clone(), add_on.clone()]), &payments, &[(day(45), month(1), 590 + 590)]);
}

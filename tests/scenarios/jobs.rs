//! The nightly jobs. These scenarios look at the tables, because a read would do the job's work itself.

use crate::world::*;

const ACCOUNTS: usize = 60;

fn entries(w: &mut World, kind: &str) -> Value {
    w.sql(&format!("SELECT seq FROM ledger WHERE kind = '{kind}'")).len().into()
}

fn annual_plans_fall_due(w: &mut World) {
    let annual = w.pro_annual();
    for number in 0..ACCOUNTS {
        w.account = format!("account-{number:02}");
        w.unheard(Action::Buy(w.order(&annual)));
        let paid = w.take_payment();
        w.send(&paid).ok();
    }
    w.skip(30 * DAY + 15 * HOUR);
}

fn an_hour_of_15_minute_jobs(w: &mut World) {
    for _ in 0..4 {
        w.skip(15 * MINUTE);
        w.cron(RETRY_CRON);
    }
}

#[test]
fn the_midnight_job_grants_every_window_once_though_it_runs_twice() {
    once(POLAR, |w| {
        annual_plans_fall_due(w);
        w.worker().cron(ANNUAL_CRON);
        w.cron(ANNUAL_CRON);
        assert_eq!(entries(w, "allowance"), 2 * ACCOUNTS);
    });
}

#[test]
fn the_jobs_finish_without_the_queue_or_its_messages() {
    for bound in [false, true] {
        once(POLAR, |w| {
            w.worker().bind_queue(bound);
            annual_plans_fall_due(w);
            w.worker().cron(ANNUAL_CRON);
            w.worker().lose_messages();
            an_hour_of_15_minute_jobs(w);
            assert_eq!(entries(w, "allowance"), 2 * ACCOUNTS);
        });
    }
}

#[test]
fn one_broken_account_does_not_stop_a_job() {
    once(POLAR, |w| {
        annual_plans_fall_due(w);
        w.sql("UPDATE subscriptions SET fact = '{}' WHERE account_id = 'account-00'");
        w.cron(ANNUAL_CRON);
        w.wait(MINUTE);
        assert_eq!(entries(w, "allowance"), 2 * ACCOUNTS - 1);
        w.alerts("broken_account")[0].shows("account_id=account-00");
    });
}

#[test]
fn the_expiry_job_ends_grace_bonuses_and_holds() {
    once(BOTH, |w| {
        let pro = w.buy_pro();
        w.fail_renewal(&pro);
        w.account = "ben".into();
        w.bonus_until(40, "2027-05-05");
        w.account = "cy".into();
        w.grant(10, "purchased");
        w.hold(10);
        w.skip(8 * DAY);
        assert_eq!((entries(w, "expiry"), entries(w, "hold_return")), (json!(0), json!(0)));
        w.cron(EXPIRY_CRON);
        assert_eq!((entries(w, "expiry"), entries(w, "hold_return")), (json!(2), json!(1)));
    });
}

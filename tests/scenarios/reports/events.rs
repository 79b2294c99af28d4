//! The counts of events are exact, however far the totals' job has got.

use crate::world::*;

/// Compares the counts with the table, before the job has run and after.
#[track_caller]
fn counts_are_exact(w: &mut World) {
    for is_counted in [false, true] {
        let (stats, since) = (w.admin_get("/stats?days=20").ok(), w.now() / DAY * DAY - 19 * DAY);
        for status in ["done", "ignored", "unmatched", "failed", "pending"] {
            let query =
                format!("SELECT count(*) AS n FROM events WHERE status = '{status}' AND occurred_at >= {since}");
            assert_eq!(stats["events"][status], w.sql(&query)[0]["n"], "{status}, counted: {is_counted}");
        }
        w.cron(RETRY_CRON);
    }
}

#[test]
fn an_event_that_finds_its_account_later_is_counted_under_its_new_status() {
    once(STRIPE, |w| {
        let pack = w.pack();
        let guest = w.act(Action::Buy(purchase(&pack)));
        w.buy_pro();
        counts_are_exact(w);
        w.skip(16 * DAY);
        w.admin_get("/stats").shows("events.unmatched=0 open.unmatched=1");
        w.link(&guest.customer).ok();
        w.admin_get("/stats?days=20").shows("events.unmatched=0 open.unmatched=0");
        w.buy_pack();
        counts_are_exact(w);
        assert_eq!(w.sql("SELECT seq FROM uncounted_events"), [Value::Null; 0]);
    });
}

#[test]
fn a_replay_takes_a_counted_event_out_of_the_totals() {
    once(STRIPE, |w| {
        let foreign = w.product(1000, None, keys("colour=red"));
        w.buy(&foreign);
        counts_are_exact(w);
        w.admin_get("/stats").shows("events.done=0");
        w.edit(&foreign.product, "credits=500");
        for _ in 0..2 {
            crate::operating::mending::replay(w, json!({"type": "checkout.session.completed"}));
            w.admin_get("/stats").shows("events.done=1");
            counts_are_exact(w);
        }
    });
}

#[test]
fn an_ignored_event_stays_out_of_the_totals_while_another_attempt_could_apply_it() {
    once(STRIPE, |w| {
        let foreign = w.product(1000, None, keys("colour=red"));
        w.buy(&foreign);
        w.sql(
            "UPDATE events SET attempt_log = json_insert(attempt_log, '$[#]', json_object('started_at', received_at))",
        );
        counts_are_exact(w);
        w.sql("UPDATE events SET status = 'done' WHERE type = 'checkout.session.completed'");
        counts_are_exact(w);
        w.skip(HOUR);
        w.buy_pack();
        counts_are_exact(w);
        assert_eq!(w.sql("SELECT seq FROM uncounted_events"), [Value::Null; 0]);
    });
}

#[test]
fn a_long_history_that_the_job_has_never_seen_is_counted_natively() {
    natively(STRIPE, |w| {
        w.buy_pro();
        w.sql(
            "WITH RECURSIVE numbers(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < 12000)
             INSERT INTO events (provider, id, type, status, delivered, occurred_at, received_at, trying_since, attempts, attempt_log)
             SELECT provider, 'evt_copy_' || n, type, iif(n % 1000 = 0, 'unmatched', iif(n % 3, 'done', 'ignored')), 1,
                    occurred_at - (12000 - n) * 600, received_at, trying_since, 1, '[]'
             FROM numbers, (SELECT * FROM events LIMIT 1)",
        );
        counts_are_exact(w);
        assert_eq!(w.sql("SELECT seq FROM event_totals_progress"), w.sql("SELECT max(seq) AS seq FROM events"));
        assert_eq!(w.sql("SELECT seq FROM uncounted_events").len(), 12);
    });
}

//! A crash, a failing bucket or a second job loses and doubles nothing.

use tallyhook_testkit::{Call, Fault, InOrder, Shuffled, Start, Waiting};

use crate::operating::{FAULTS, at_every_step};
use crate::world::*;

/// Gives the ledger. Its first 3 entries are archived, and 3 more are old enough.
fn archive_some(w: &mut World) -> Vec<Value> {
    w.keep_35_days();
    w.grant(100, "bonus");
    for (count, days) in [(2, 10), (3, 26), (1, 0)] {
        w.spend_often(count);
        w.skip(days * DAY);
    }
    w.crons_after(0);
    assert_eq!(w.lines_archived().len(), 3);
    w.skip(10 * DAY);
    w.ledger()
}

#[track_caller]
fn is_all_there_once(w: &mut World, ledger: &[Value], archived: usize) {
    let ids = |entries: &[Value]| entries.iter().map(|entry| entry.text("id")).collect::<Vec<_>>();
    assert_eq!((w.ledger().as_slice(), ids(&w.lines_archived())), (ledger, ids(&ledger[..archived])));
    assert_eq!(w.reconcile(json!({"account_id": "ada"})), [Value::Null; 0]);
}

fn run_job(w: &mut World) {
    let message = w.job("archive");
    w.native().machine.start(Start::Message(message));
    w.worker().send(vec![]);
}

#[test]
fn whichever_step_fails_the_ledger_reads_the_same_and_the_next_run_finishes_natively() {
    at_every_step(STRIPE, &FAULTS[..3], |w, mishap| {
        let ledger = archive_some(w);
        mishap.during(w, run_job);
        assert_eq!(w.ledger(), ledger);
        w.crons_after(15 * MINUTE);
        is_all_there_once(w, &ledger, 6);
        assert_eq!((w.kinds_kept().as_str(), w.alerts("archive_failing").len()), ("bonus spend", 0));
    });
}

#[test]
fn jobs_that_race_archive_each_entry_once_natively() {
    for seed in 0..20 {
        natively(STRIPE, |w| {
            let ledger = archive_some(w);
            let (message, machine) = (w.job("archive"), &mut w.native().machine);
            for _ in 0..3 {
                machine.start(Start::Message(message.clone()));
            }
            machine.run(&mut Shuffled::new(seed));
            is_all_there_once(w, &ledger, 6);
        });
    }
}

#[test]
fn a_slow_job_never_takes_from_a_file_what_a_later_one_has_added_natively() {
    let stops: [fn(&Call) -> bool; 2] =
        [|call| matches!(call, Call::GetObject { .. }), |call| matches!(call, Call::PutObject { .. })];
    for stops_at in stops {
        natively(STRIPE, |w| {
            archive_some(w);
            w.spend(1);
            let ledger = w.ledger();
            let (message, machine) = (w.job("archive"), &mut w.native().machine);
            machine.start(Start::Message(message.clone()));
            while !stops_at(&machine.ready()[0].call) {
                machine.step(0, None);
            }
            machine.advance_to(machine.now() + 30 * DAY * 1000);
            machine.start(Start::Message(message.clone()));
            while machine.ready().len() > 1 {
                machine.step(1, None);
            }
            machine.run(&mut InOrder);
            is_all_there_once(w, &ledger, 7);
        });
    }
}

#[test]
fn a_bucket_that_fails_opens_an_alert_and_stops_only_the_pages_that_need_it_natively() {
    natively(STRIPE, |w| {
        let ledger = archive_some(w);
        w.native().director = Box::new(|ready: &[Waiting]| {
            let is_bucket = matches!(ready[0].call, Call::GetObject { .. } | Call::PutObject { .. });
            (0, is_bucket.then_some(Fault::FailBefore))
        });
        w.crons_after(0);
        w.alerts("archive_failing")[0].shows("account_id=null");
        w.get("/ledger").refused(503, "unavailable");
        w.get("/ledger?limit=2").ok();

        w.native().director = Box::new(InOrder);
        w.crons_after(15 * MINUTE);
        assert_eq!(w.alerts("archive_failing"), [Value::Null; 0]);
        is_all_there_once(w, &ledger, 6);
    });
}

#[test]
fn a_file_that_is_missing_or_damaged_is_named_and_never_written_over_natively() {
    let damages: [fn(&str) -> Option<String>; 3] =
        [|_| None, |text| Some(text.replace('{', "[")), |text| text.split_once('\n').map(|(_, rest)| rest.into())];
    for damage in damages {
        natively(STRIPE, |w| {
            w.as_account("ben", |w| w.grant(1, "bonus"));
            let ledger = archive_some(w);
            w.as_account("ben", |w| w.spend(1));
            let (key, text) = w.native().machine.bucket.pop_first().unwrap();
            w.native().machine.bucket.extend(damage(&text).map(|damaged| (key.clone(), damaged)));
            w.crons_after(0);
            w.get("/ledger").refused(503, "not_configured").shows(&format!("detail~{key}"));
            w.alerts("archive_failing")[0].shows(&format!("account_id=ada message~{key}"));
            let bucket = &mut w.native().machine.bucket;
            assert_eq!(bucket.insert(key.clone(), text), damage(&bucket[&key]));
            assert_eq!(bucket.len(), 2, "the next account has been archived");

            w.crons_after(DAY);
            assert_eq!((w.alerts("archive_failing").len(), w.ledger()), (0, ledger));
        });
    }
}

#[test]
fn after_a_restore_the_files_are_ahead_of_the_database_and_no_entry_shows_twice() {
    once(STRIPE, |w| {
        let ledger = archive_some(w);
        w.sql("CREATE TABLE copied_progress AS SELECT * FROM archive_progress");
        let columns = "account_id, seq, nonce, kind, amount, balance_after, parts, reason, metadata, source, \
                       idempotency_key, request, credits, effective_at, created_at, spenders, tag";
        w.sql(&format!("CREATE TABLE copied_ledger AS SELECT {columns} FROM ledger"));
        w.crons_after(0);
        w.sql("REPLACE INTO archive_progress SELECT * FROM copied_progress");
        w.sql(&format!("REPLACE INTO ledger ({columns}) SELECT * FROM copied_ledger"));
        is_all_there_once(w, &ledger, 6);
        w.crons_after(DAY);
        is_all_there_once(w, &ledger, 6);
        assert_eq!(w.kinds_kept(), "bonus spend");
    });
}

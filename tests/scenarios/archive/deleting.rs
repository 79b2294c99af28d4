//! Deleting an account reaches its files.

use tallyhook_testkit::{Call, InOrder, Start};

use crate::operating::{FAULTS, at_every_step};
use crate::world::*;

fn names_her(w: &mut World) -> bool {
    w.worker().archived_files().values().any(|text| text.contains("Lovelace"))
}

fn deletion(w: &World) -> tallyhook_testkit::Request {
    request("DELETE", &w.path(""), API_KEY, &Value::Null)
}

fn archive_spends(w: &mut World, count: usize) {
    w.keep_35_days();
    w.grant(1000, "bonus");
    w.spend_often(count);
    w.crons_after(36 * DAY);
    assert!(names_her(w));
}

#[test]
fn the_texts_go_at_once_and_the_amounts_stay() {
    once(STRIPE, |w| {
        archive_spends(w, 600);
        w.fetch(deletion(w)).ok();
        assert!(!names_her(w));
        let lines = w.lines_archived();
        lines[599].shows("amount=-1 balance_after=401 reason=null metadata=null spenders=");
        assert_eq!((lines.len(), w.ledger().len()), (600, 601));
    });
}

#[test]
fn the_job_erases_what_the_request_could_not_even_without_the_setting_and_no_page_shows_it_meanwhile() {
    once(STRIPE, |w| {
        archive_spends(w, 600);
        w.worker().set("LEDGER_RETENTION_DAYS", None);
        w.worker().bind_archive(false);
        w.fetch(deletion(w)).ok();
        w.worker().bind_archive(true);
        assert!(names_her(w) && !json!(w.ledger()).to_string().contains("Lovelace"));
        w.crons_after(DAY);
        assert!(!names_her(w));
    });
}

#[test]
fn the_texts_go_whichever_step_of_the_request_fails_natively() {
    at_every_step(STRIPE, &FAULTS[..3], |w, mishap| {
        archive_spends(w, 2);
        mishap.request(w, deletion(w));
        if w.admin_get("/accounts/ada").ok()["deleted_at"].is_null() {
            w.fetch(deletion(w)).ok();
        }
        w.crons_after(DAY);
        assert!(!names_her(w));
        w.ledger_is("bonus+1000 spend-1 spend-1");
    });
}

#[test]
fn a_job_that_writes_its_first_file_just_after_the_deletion_and_dies_leaves_no_text_for_good_natively() {
    natively(STRIPE, |w| {
        w.keep_35_days();
        w.grant(10, "bonus");
        w.spend_often(2);
        w.skip(36 * DAY);
        let delete = deletion(w);
        let (message, machine) = (w.job("archive"), &mut w.native().machine);
        let job = machine.start(Start::Message(message));
        while !matches!(machine.ready()[0].call, Call::PutObject { .. }) {
            machine.step(0, None);
        }
        machine.start(delete);
        while machine.ready().len() > 1 {
            machine.step(1, None);
        }
        machine.step(0, None);
        machine.kill(job);
        machine.run(&mut InOrder);
        assert!(names_her(w));
        for _ in 0..2 {
            w.crons_after(DAY);
        }
        assert!(!names_her(w));
    });
}

#[test]
fn a_missing_file_holds_up_no_other_and_deleting_again_reaches_a_copy_that_is_put_back_natively() {
    natively(STRIPE, |w| {
        archive_spends(w, 600);
        let mut copies = w.worker().archived_files();
        let (first, second) = (copies.pop_first().unwrap(), copies.pop_first().unwrap());
        w.native().machine.bucket.remove(&first.0);
        for _ in 0..2 {
            // With the first file missing, the request never comes to the second.
            w.native().machine.bucket.insert(second.0.clone(), second.1.clone());
            w.fetch(deletion(w)).ok();
            assert!(names_her(w));
            w.crons_after(DAY);
            assert!(!names_her(w));
        }
    });
}

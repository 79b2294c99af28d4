//! Shows that the simulator can fail. Each bug is planted in the SQL on its way to the database.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::{Arc, Mutex, OnceLock};

use tallyhook_simulator::simulate;
use tallyhook_testkit::Sqlite;

const MOST_SEEDS: u64 = 200;

/// Each text in `edits` is replaced wherever it stands in a migration or a statement.
fn is_caught(name: &str, first_seed: u64, edits: &'static [(&str, &str)]) {
    let planted: Rc<Vec<Cell<bool>>> = Rc::new(vec![Cell::new(false); edits.len()]);
    let faulty_database = || {
        let planted = planted.clone();
        Sqlite::rewriting(Box::new(move |sql: &str| {
            edits.iter().zip(planted.iter()).fold(sql.to_owned(), |sql, ((sound, faulty), planted)| {
                planted.set(planted.get() || sql.contains(sound));
                sql.replace(sound, faulty)
            })
        }))
    };
    let caught = (first_seed..first_seed + MOST_SEEDS)
        .find_map(|seed| Some((seed, simulate(seed, faulty_database, 0, false).result.err()?)));
    assert!(planted.iter().all(Cell::get), "the SQL has changed, and {edits:?} no longer fits it");
    let (seed, violation) = caught.unwrap_or_else(|| panic!("{MOST_SEEDS} histories missed it"));
    assert!(!violation.message.contains("syntax"), "the bug is not valid SQL: {}", violation.message);
    assert!(passes_without_a_bug(seed), "seed {seed} fails without the bug too");
    println!("{name}: caught by seed {seed}: {}", violation.message);
}

/// Many bugs are caught by the same few seeds, so each is played only once.
fn passes_without_a_bug(seed: u64) -> bool {
    static PLAYED: Mutex<BTreeMap<u64, Arc<OnceLock<bool>>>> = Mutex::new(BTreeMap::new());
    let result = PLAYED.lock().unwrap().entry(seed).or_default().clone();
    *result.get_or_init(|| simulate(seed, Sqlite::default, 0, false).result.is_ok())
}

/// A bug that few histories show names the seed at which its search starts, only to save time.
macro_rules! bugs {
    ($($name:ident $(from $seed:literal)?: $edits:expr;)+) => {$(
        #[test]
        fn $name() {
            is_caught(stringify!($name), [$($seed,)? 1][0], &$edits);
        }
    )+};
}

const NO_VERSION_GUARD: (&str, &str) = ("iif(version = +?2, version + 1, -1)", "version + 1");

bugs! {
    a_failed_event_counts_as_a_duplicate: [
        ("WHERE status NOT IN ('done', 'ignored') RETURNING", "WHERE 0 RETURNING"),
        ("iif(+?8 IS NULL, +?9 + 45, NULL)", "NULL"),
    ];
    the_guard_on_the_accounts_version_is_dropped from 3: [NO_VERSION_GUARD];
    the_unique_index_on_grants_is_dropped_with_its_guards: [
        ("UNIQUE INDEX one_grant_per_payment", "INDEX one_grant_per_payment"),
        ("iif(revision = +?1, revision, -1)", "revision"),
        ("INSERT INTO payments", "INSERT OR REPLACE INTO payments"),
        NO_VERSION_GUARD,
    ];
    the_unique_indexes_on_checkouts_are_dropped from 2: [
        ("UNIQUE INDEX one_unpaid_checkout", "INDEX one_unpaid_checkout"),
        ("UNIQUE INDEX checkouts_in_turn", "INDEX checkouts_in_turn"),
    ];
    idempotency_keys_are_not_remembered: [
        ("UNIQUE INDEX one_entry_per_key", "INDEX one_entry_per_key"),
        ("AND idempotency_key = ", "AND 0 AND idempotency_key = "),
    ];
    a_spend_takes_what_there_is: [
        ("FROM funds WHERE covered + uncovered = amount", "FROM funds"),
        ("FROM drawn) + uncovered = amount", "FROM drawn) + uncovered > 0"),
    ];
    packs_are_spent_before_the_allowance from 2: [("WHEN 'purchased' THEN 60", "WHEN 'purchased' THEN 10")];
    a_read_does_not_apply_what_is_due: [("WHEN due_at <= ", "WHEN 0 AND due_at <= ")];
    a_refund_of_a_spent_pack_leaves_no_debt: [("-max(loss - remaining - lapsed, 0)", "0")];
    a_spend_can_be_refunded_twice: [("SET returned = returned + (", "SET returned = 0 * (")];
    an_expired_hold_returns_nothing: [("remaining = remaining + back.amount", "remaining = remaining")];
    a_change_during_a_notification_is_never_sent from 2: [("iif(revision = +?1, NULL, +?2)", "iif(+?1, NULL, +?2)")];
    an_old_deletion_takes_the_new_subscriptions_credits: [(
        "subscription = +?4 AND live = 1 AND remaining > 0",
        "subscription IS NOT NULL AND +?4 IS NOT NULL AND live = 1 AND remaining > 0",
    )];
    a_move_loses_what_is_left_of_the_allowance: [("'remaining', iif(+?3, 0, remaining)", "'remaining', iif(+?3, 0, 0)")];
    a_move_leaves_the_benefits_behind: [
        ("AND +?2 IN (key, fact ->> 'subscription')", "AND +?2 = key"),
        ("benefit.account_id <> owner.account_id", "false"),
    ];
    an_import_is_added_to_what_was_granted from 6: [("AND NOT (kind = 'imported_allowance'", "AND false AND NOT (kind = 'imported_allowance'")];
    catching_up_stores_nothing from 7: [("WHERE +?9 IS NULL OR +?10 >", "WHERE 0 AND +?9 IS NULL AND +?10 >")];

    one_balance_pays_for_another: [
        ("AND balance = draws.balance AND live = 1", "AND live = 1"),
    ];
    daily_credits_roll_over: [("AS INTEGER) - amount - excess, 0)", "AS INTEGER) - excess, 0)")];
    an_unlimited_spend_takes_credits: [
        ("iif(rules ->> 'unlimited', 0, max(0, min(amount, total)))", "max(0, min(amount, total))"),
        ("WHEN rules ->> 'unlimited' THEN amount", "WHEN rules ->> 'unlimited' THEN amount - max(0, min(amount, total))"),
    ];
    the_last_spend_may_pass_a_cap: [("> caps.amount", "> 0 AND caps.used >= caps.amount")];
    what_expired_of_a_refunded_pack_becomes_debt from 2: [("loss - remaining - lapsed", "loss - remaining")];
    the_end_of_a_pass_is_forgotten: [("SET record = +?5", "SET record = json_set(+?5, '$.ended_at', NULL)")];
    every_spend_under_the_threshold_sends_balance_low: [("AND balance_after - change > threshold", "")];
    a_balance_above_the_mark_is_recharged from 2: [("BETWEEN 0 AND below - 1", "BETWEEN 0 AND 3 * below")];
    overage_has_no_limit: [("(rules ->> '$.overage.keys.limit') -", "1000000 -")];
    overage_is_billed_again_with_the_next_window from 2: [("SET used = 0, period = period + 1", "SET period = period + 1")];
    a_second_recharge_is_charged_while_the_first_is_running from 6: [
        ("UNIQUE INDEX one_recharge_at_a_time", "INDEX one_recharge_at_a_time"),
        ("AND NOT EXISTS (SELECT 1 FROM charges INDEXED", "AND 2 <> EXISTS (SELECT 1 FROM charges INDEXED"),
        ("iif(EXISTS (SELECT 1 FROM recharges", "iif(true OR EXISTS (SELECT 1 FROM recharges"),
    ];
    a_revocation_takes_more_than_was_asked: [("-max(0, min(remaining, amount - before))", "-remaining")];
    usage_leaves_out_captures: [("FROM captures WHERE kept > 0", "FROM captures WHERE false")];
}

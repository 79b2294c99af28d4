//! One module is the door to an account's data, and each of its statements names the account.

use std::fs;

use regex_lite::Regex;

use crate::{files, repository};

/// `reversals` has no account of its own, and is reached only through the account's payments.
const ACCOUNT_TABLES: &str = "accounts|grants|ledger|holds|subscriptions|payments|benefits|checkouts|customer_requests|\
    caps|passes|overages|notices|charges|recharges|totals_progress|usage_totals|archive_progress|decisions|outgoing";
const DIRECTORY_TABLES: &str = "customers|events|jobs|alerts|reconciliations|findings|sightings|installation|merges|\
    audit_log|event_emails|event_totals|event_totals_progress|uncounted_events";

/// Each statement of a module as it is sent to the database, with `:account` put back in place of its number.
fn statements(module: &str) -> Vec<(String, String)> {
    let code = fs::read_to_string(format!("{}/{module}.rs", env!("OUT_DIR"))).unwrap();
    let prepared = Regex::new(r#"Statement::new\("([^"]+)", "(.*)", vec!\[(.*)\]"#).unwrap();
    let read = |found: regex_lite::Captures<'_>| {
        let position = found[3].split(", ").position(|name| name == "self.account").map_or(0, |index| index + 1);
        let account = Regex::new(&format!(r"\+\?{position}\b")).unwrap();
        (found[1].to_owned(), account.replace_all(&found[2], ":account").into_owned())
    };
    let all: Vec<_> = prepared.captures_iter(&code).map(read).collect();
    assert!(!all.is_empty(), "{module} has no statements");
    all
}

fn count(pattern: &str, sql: &str) -> usize {
    Regex::new(pattern).unwrap().find_iter(sql).count()
}

fn uses_of(tables: &str, sql: &str) -> usize {
    count(&format!(r"(FROM|JOIN|UPDATE|INTO|,) ({tables})\b($|[^.(])"), sql)
}

/// How many uses of an account's tables are not restricted to the account. The account is the parameter `:account`,
/// the one that the directory has routed to, or that of a payment which is restricted itself.
fn unrestricted_uses(sql: &str) -> usize {
    let filters = count(r"\b(account_id|id) = (:account|\(SELECT account FROM routed\)|payments\.account_id)", sql);
    let inserts =
        count(r"INTO \w+ \([^)]*\) (SELECT|VALUES \() ?([^,]+, )?(:account|\(SELECT account FROM routed\))", sql);
    // The handover's own rows are found by the same filter, and must not make up for another table's.
    let own_handovers = count("FROM handovers", sql) - count(r"FROM handovers WHERE account_id = \+\?", sql);
    uses_of(ACCOUNT_TABLES, sql).saturating_sub((filters + inserts).saturating_sub(own_handovers))
}

#[test]
fn every_use_of_an_accounts_table_names_the_account() {
    for (name, sql) in statements("account") {
        assert_eq!(unrestricted_uses(&sql), 0, "{name}: {sql}");
        assert!(uses_of("reversals", &sql) == 0 || uses_of("payments|handovers", &sql) > 0, "{name}: {sql}");
    }
}

#[test]
fn a_use_that_names_no_account_is_noticed() {
    for (sql, expected) in [
        ("SELECT 1 FROM grants WHERE account_id = :account", 0),
        ("UPDATE grants SET amount = 1 WHERE id = +?2", 1),
        ("SELECT 1 FROM payments CROSS JOIN grants WHERE payments.account_id = :account", 1),
        ("INSERT INTO holds (account_id, id) SELECT :account, id FROM holds", 1),
        ("DELETE FROM ledger WHERE seq IN (SELECT id FROM handovers WHERE account_id = :account)", 1),
    ] {
        assert_eq!(unrestricted_uses(sql), expected, "{sql}");
    }
}

#[test]
fn the_door_reads_the_directory_only_to_find_the_account() {
    let routing = Regex::new(r"named_payments AS .*? AS account\)").unwrap();
    for (name, sql) in statements("account") {
        assert_eq!(uses_of(DIRECTORY_TABLES, &routing.replace(&sql, "")), 0, "{name}: {sql}");
    }
}

/// The directory keeps its stubs in the same tables, and `sharding` copies rows whole.
#[test]
fn nothing_else_names_an_accounts_table() {
    let others = [statements("directory"), statements("store")].concat();
    for (name, sql) in others.into_iter().filter(|(name, _)| !name.starts_with("directory/stub_")) {
        assert_eq!(uses_of(&format!("{ACCOUNT_TABLES}|reversals"), &sql), 0, "{name}: {sql}");
    }
}

#[test]
fn no_sql_is_written_in_rust() {
    for path in files(&repository().join("src"), "rs") {
        let code = fs::read_to_string(&path).unwrap();
        assert_eq!(count(r"SELECT |INSERT INTO|DELETE FROM|UPDATE \w+ SET", &code), 0, "{}", path.display());
    }
}

/// A page of a long ledger is copied to its shard again only if these sums differ, so they must cover every change.
#[test]
fn a_move_notices_every_change_to_an_entry() {
    let (_, sums) = statements("sharding").into_iter().find(|(name, _)| name.ends_with("page_fingerprints")).unwrap();
    let (update, column) =
        (Regex::new(r"UPDATE ledger (?:AS \w+ )?SET (.*?) WHERE").unwrap(), Regex::new(r"(?:^|, )(\w+) = ").unwrap());
    let all = statements("account");
    let assignments = all.iter().filter_map(|(_, sql)| Some(update.captures(sql)?.get(1)?.as_str()));
    let changed: Vec<_> =
        assignments.flat_map(|list| column.captures_iter(list).map(|found| found[1].to_owned())).collect();
    assert!(changed.contains(&"returned".to_owned()));
    for column in changed {
        assert!(sums.contains(&column), "a move would miss a change of `{column}`");
    }
}

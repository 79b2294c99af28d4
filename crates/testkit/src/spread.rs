//! Runs a test's own statement on an installation with shards, as if it had one database.

use serde_json::Value;
use tallyhook::ports::Place;

/// Each table that an account takes to its shard, with the column that names the account where it has one.
const ACCOUNT_TABLES: &str = "accounts:id grants ledger holds subscriptions payments benefits checkouts customer_requests caps \
    passes overages notices charges recharges totals_owed totals_progress usage_totals archive_progress account_listings \
    reversals: credit_totals: revenue_totals:";

/// It takes a place and a statement, and is told whether that is the test's own and so has the test's values.
pub type Runner<'a> = dyn FnMut(Place, &str, bool) -> Vec<Value> + 'a;

fn tables_in(sql: &str) -> Vec<(&'static str, &'static str)> {
    let outside_of_strings = sql.split('\'').step_by(2);
    let words: Vec<&str> =
        outside_of_strings.flat_map(|code| code.split(|c: char| !c.is_alphanumeric() && c != '_')).collect();
    let tables = ACCOUNT_TABLES.split(' ').map(|table| table.split_once(':').unwrap_or((table, "account_id")));
    tables.filter(|(table, _)| words.contains(table)).collect()
}

/// A statement that names an account's table runs in each database that has accounts, and the rows are joined. So an
/// aggregate gives a row for each of those.
pub fn run(sql: &str, shard_count: u16, runner: &mut Runner<'_>) -> Vec<Value> {
    let tables = tables_in(sql);
    if shard_count == 0 || tables.is_empty() {
        return runner(Place::Directory, sql, true);
    }
    let layout =
        runner(Place::Directory, "SELECT moved_through, length(moved_through) > 200 AS is_done FROM layout", false);
    let shards = (0..shard_count).map(Place::Shard);
    if let Some(moved) = layout.first().filter(|row| row["is_done"] == 0).and_then(|row| row["moved_through"].as_str())
    {
        let own = |place| only_own(sql, &tables, if place == Place::Directory { ">" } else { "<=" }, moved);
        return [Place::Directory]
            .into_iter()
            .chain(shards)
            .flat_map(|place| runner(place, &own(place), true))
            .collect();
    }
    let is_used = "SELECT 1 FROM occupancy WHERE has_accounts";
    let mut used: Vec<_> = shards.filter(|shard| !runner(*shard, is_used, false).is_empty()).collect();
    used.extend(used.is_empty().then_some(Place::Shard(0)));
    used.into_iter().flat_map(|shard| runner(shard, sql, true)).collect()
}

/// During a move, this hides the stubs and the early copies from a query.
fn only_own(sql: &str, tables: &[(&str, &str)], comparison: &str, moved_through: &str) -> String {
    let hidden = tables.iter().filter(|(_, owner)| !owner.is_empty()).map(|(table, owner)| {
        format!("{table} AS NOT MATERIALIZED (SELECT * FROM main.{table} WHERE {owner} {comparison} '{moved_through}')")
    });
    format!("WITH {} SELECT * FROM ({sql})", hidden.collect::<Vec<_>>().join(", "))
}

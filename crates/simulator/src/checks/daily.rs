//! A daily allowance comes only with use, and no change of plan can farm it.

use std::collections::BTreeMap;

use serde_json::Value;
use tallyhook_sandbox::{DAY, format_time};

use super::{is_daily, number, time};
use crate::Checked;
use crate::model::View;
use crate::workload::Account;

pub fn check(view: View, state: &Account) -> Checked {
    let View { account, balance, .. } = view;
    let mut filled = BTreeMap::<i64, i64>::new();
    for entry in state.ledger.iter().filter(|entry| balance.has(entry) && is_daily(entry)) {
        let day = time(&entry["created_at"]).unwrap_or(0) / DAY;
        let is_fill = entry["kind"] == "allowance";
        ensure!(!is_fill || state.days_of_use.contains(&day), account, "it was idle, and got {entry}");
        *filled.entry(day).or_default() += number(&entry["amount"]);
    }
    // Daily credits that come back while the plan gives none expire under the name of their hold or spend.
    let is_return = |source: &Value| source["type"] == "hold" || !source["entry"].is_null();
    let is_lost_return = |entry: &&Value| entry["kind"] == "expiry" && is_return(&entry["source"]);
    for entry in state.ledger.iter().filter(|entry| balance.has(entry)).filter(is_lost_return) {
        let day = time(&entry["created_at"]).unwrap_or(0) / DAY;
        filled.entry(day).and_modify(|sum| *sum += number(&entry["amount"]));
    }
    let largest = view.all_plans().iter().map(|plan| plan.daily).max().unwrap_or(0);
    for (day, sum) in filled {
        let day = format_time(day * DAY);
        ensure!(sum <= largest, account, "no plan gives over {largest} {balance} a day, and {day} got {sum}");
    }
    Ok(())
}

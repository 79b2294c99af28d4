//! Usage and the reports are read from totals. These checks add the ledger up again from its start.

use std::collections::BTreeMap;

use serde_json::Value;
use tallyhook_sandbox::{Interval, Provider, Subscription, Time, Truth, add_months, format_time};
use tallyhook_testkit::EVENT_INVARIANTS;

use super::{list, number, size, time};
use crate::Checked;
use crate::balance::Balance;
use crate::model::month_of;
use crate::workload::request;
use crate::world::{World, account_id};

/// Columns of the credits report, and the kinds of entry that they add up to together.
const COLUMNS: [(&[&str], &str); 6] = [
    (&["allowance", "purchased", "bonus", "imported"], "'allowance', 'purchase', 'bonus'"),
    (&["used", "held"], "'spend', 'spend_refund', 'hold', 'hold_return'"),
    (&["expired"], "'expiry'"),
    (&["reversed"], "'payment_reversed', 'restoration'"),
    (&["revoked"], "'revocation'"),
    (&["transferred"], "'transfer'"),
];

impl World {
    /// Call this once every ledger has been read. It checks one balance's usage, and one month.
    pub fn check_reports(&mut self) -> Checked {
        let balance = self.any_balance();
        self.accounts_in_use().into_iter().try_for_each(|account| self.check_usage(account, balance))?;
        let month = month_of(self.now());
        let month = self.dice.one_of([month, month_of(month - 1)]);
        self.check_month(month)?;
        for (rule, exceptions) in EVENT_INVARIANTS {
            let found = self.stage.sql(exceptions);
            ensure!(found.is_empty(), None, "{rule}, but not {found:?}");
        }
        self.check_revenue()
    }

    /// A report gets 503 until the totals have caught up.
    fn report(&mut self, path: &str) -> Checked<Value> {
        const MOST_TRIES: usize = 10;
        for _ in 0..MOST_TRIES {
            if let (200, report) = self.exchange(None, request(path, None, None))? {
                return Ok(report);
            }
        }
        self.ask(None, path, None)
    }

    fn check_usage(&mut self, account: usize, balance: Balance) -> Checked {
        let id = account_id(account);
        let captures = self
            .stage
            .sql(&format!("SELECT id, captured_at FROM holds WHERE account_id = '{id}' AND status = 'captured'"));
        let captures: BTreeMap<_, _> = captures.iter().map(|it| (it["id"].as_str(), &it["captured_at"])).collect();
        let by = self.dice.one_of(["day", "spender"]);
        let (mut expected, mut total) = (BTreeMap::<Option<String>, i64>::new(), 0);
        for entry in self.accounts[account].ledger.iter().filter(|entry| balance.has(entry)) {
            // What a hold has kept counts on the day of its capture.
            let at = match entry["kind"].as_str() {
                Some("spend" | "spend_refund") => time(&entry["created_at"]),
                Some("hold" | "hold_return") => captures.get(&entry["source"]["hold"].as_str()).map(|at| number(at)),
                _ => None,
            };
            let Some(at) = at else { continue };
            let keys = match list(&entry["spenders"]) {
                _ if by == "day" => vec![Some(date(at))],
                [] => vec![None],
                spenders => spenders.iter().map(|it| it.as_str().map(str::to_owned)).collect(),
            };
            for key in keys {
                *expected.entry(key).or_default() -= size(entry);
            }
            total -= size(entry);
        }
        let until = date(self.now());
        let shown =
            self.report(&format!("/v1/accounts/{id}/usage?since=2020-01-01&until={until}&balance={balance}&by={by}"))?;
        let rows =
            list(&shown["data"]).iter().map(|row| (row["key"].as_str().map(str::to_owned), number(&row["used"])));
        let found: BTreeMap<_, _> = rows.filter(|&(_, used)| used != 0).collect();
        expected.retain(|_, used| *used != 0);
        let agrees = found == expected && shown["total"] == total;
        ensure!(agrees, account, "it has used {total} {balance}, as {expected:?}, not {shown}");
        self.history.tally.count("Reports checked", "usage");
        Ok(())
    }

    /// Deleted accounts count too, so this reads the table and not the API.
    fn check_month(&mut self, month: Time) -> Checked {
        let report = self.report(&format!("/v1/admin/reports/credits?month={}", &date(month)[..7]))?;
        let sums = COLUMNS.map(|(names, kinds)| {
            format!("sum(change * (created_at >= {month} AND kind IN ({kinds}))) AS {}", names[0])
        });
        let query = format!(
            "SELECT balance, sum(change * (created_at < {month})) AS opening, sum(change) AS closing,
                    sum(uncovered * (created_at >= {month})) AS uncovered, {}
             FROM ledger WHERE created_at < {} GROUP BY balance",
            sums.join(", "),
            add_months(month, 1),
        );
        for row in self.stage.sums(&query, &["balance"]) {
            let found = list(&report["data"]).iter().find(|it| it["balance"] == row["balance"]).unwrap_or(&Value::Null);
            let singles: [&[&str]; 3] = [&["opening"], &["closing"], &["uncovered"]];
            let mut columns = singles.into_iter().chain(COLUMNS.map(|(names, _)| names));
            let agrees = columns.all(|names| row[names[0]] == names.iter().map(|it| number(&found[it])).sum::<i64>());
            ensure!(agrees, None, "the ledger has {row} for {}, and the report {found}", date(month));
        }
        self.history.tally.count("Reports checked", "a month's credits");
        Ok(())
    }

    /// The statuses and plans that the accounts show have been checked against the model by now.
    fn check_revenue(&mut self) -> Checked {
        let report = self.report("/v1/admin/reports/revenue")?;
        let (in_use, outside) = (self.accounts_in_use(), self.stage.outside());
        let truth = outside.sandbox.truth();
        let key = |it: &Value| format!("{} in {}", it["plan"], it["currency"]);
        let mut expected = BTreeMap::<String, Vec<Option<i64>>>::new();
        for shown in in_use.into_iter().map(|account| &self.accounts[account].shown) {
            let all = list(&shown["other_subscriptions"]).iter().chain([&shown["subscription"]]);
            for one in all.filter(|it| it["status"] == "active" || it["status"] == "grace") {
                let subscription = &truth.subscriptions[one["id"].as_str().unwrap_or_default()];
                let is_at_list_price = subscription.provider == Provider::Stripe && one["currency"] == "usd";
                expected.entry(key(one)).or_default().push(is_at_list_price.then(|| yearly(truth, subscription)));
            }
        }
        for row in list(&report["data"]) {
            let amounts = expected.remove(&key(row)).unwrap_or_default();
            let mrr = amounts.iter().copied().sum::<Option<i64>>().map(|yearly| (yearly + 6) / 12);
            let agrees = row["subscriptions"] == amounts.len() && mrr.is_none_or(|mrr| row["mrr"] == mrr);
            ensure!(agrees, None, "the subscriptions bring {amounts:?} a year, not {row}");
        }
        ensure!(expected.is_empty(), None, "the revenue leaves out {expected:?}: {report}");
        drop(outside);
        self.history.tally.count("Reports checked", "revenue");
        Ok(())
    }
}

fn date(time: Time) -> String {
    format_time(time)[..10].to_owned()
}

fn yearly(truth: &Truth, subscription: &Subscription) -> i64 {
    let amounts = subscription.items.iter().map(|item| {
        let price = &truth.prices[&item.price];
        let months = if let Some((Interval::Month, count)) = price.recurring { count.into() } else { 12 };
        price.amount * item.quantity * 12 / months
    });
    amounts.sum()
}

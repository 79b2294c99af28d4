//! No cap is passed. This needs no model: it counts the ledger's entries as the rules say that a cap does.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};
use tallyhook_sandbox::{DAY, Time, add_months, format_time};

use super::{Origins, list, number, size, time};
use crate::Checked;
use crate::balance::Balance;
use crate::model::month_of;
use crate::world::{World, account_id};

#[derive(Debug)]
struct Cap {
    amount: i64,
    per: &'static str,
    /// The end of the period that is being counted.
    resets_at: Time,
    used: i64,
    /// The entries that it has counted in that period.
    counted: BTreeSet<String>,
}

/// What an entry took and has not given back: the uncovered part, and the credits.
#[derive(Debug)]
struct Taken {
    entry: String,
    parts: [i64; 2],
}

/// One account's caps, as of the last entry that was read.
#[derive(Debug, Default)]
pub struct Caps {
    caps: BTreeMap<(Balance, &'static str), Cap>,
    origins: Origins,
    /// For each spend or hold. A hold has a second entry if its capture cost more.
    taken: BTreeMap<String, Vec<Taken>>,
}

impl Cap {
    fn roll(&mut self, now: Time) {
        // 1 January 1970 was a Thursday, three days after a Monday.
        let end = match self.per {
            "day" => (now / DAY + 1) * DAY,
            "week" => (((now / DAY + 3) / 7 + 1) * 7 - 3) * DAY,
            _ => add_months(month_of(now), 1),
        };
        if end > self.resets_at {
            (self.resets_at, self.used, self.counted) = (end, 0, BTreeSet::new());
        }
    }
}

impl Caps {
    pub fn set(&mut self, balance: Balance, spender: &'static str, amount: i64, per: &'static str) {
        let new = Cap { amount, per, resets_at: 0, used: 0, counted: BTreeSet::new() };
        let kept = self.caps.remove(&(balance, spender)).filter(|old| old.per == per);
        self.caps.insert((balance, spender), Cap { amount, ..kept.unwrap_or(new) });
    }

    pub fn remove(&mut self, balance: Balance, spender: &'static str) {
        self.caps.remove(&(balance, spender));
    }

    /// The spender, the room that is left and the end of the period, for each cap that a spend would meet.
    pub fn met_by(&mut self, balance: Balance, spenders: &[&str], now: Time) -> Vec<(&'static str, i64, Time)> {
        let met = self
            .caps
            .iter_mut()
            .filter(|((own, name), _)| *own == balance && (*name == "*" || spenders.contains(name)));
        let rooms = met.map(|(&(_, name), cap)| {
            cap.roll(now);
            (name, cap.amount - cap.used, cap.resets_at)
        });
        rooms.collect()
    }

    /// Call this for each entry, in the ledger's order.
    pub fn count(&mut self, account: usize, entry: &Value) -> Checked {
        let Some(origin) = self.origins.of(entry) else { return Ok(()) };
        let (id, taken) = (entry["id"].as_str().unwrap_or_default(), self.taken.entry(origin).or_default());
        let is_return = size(entry) > 0;
        let returns = if is_return { give_back(taken, size(entry)) } else { Vec::new() };
        let parts = [number(&entry["uncovered"]), -number(&entry["amount"])];
        taken.extend((!is_return).then(|| Taken { entry: id.to_owned(), parts }));
        for (&(balance, spender), cap) in &mut self.caps {
            if !balance.has(entry) || (spender != "*" && !list(&entry["spenders"]).iter().any(|it| it == spender)) {
                continue;
            }
            let created_at = time(&entry["created_at"]).unwrap_or(0);
            // A return begins no period, so a spend from just before midnight that follows it still counts in its own.
            if is_return {
                let counted = returns.iter().filter(|(to, _)| created_at < cap.resets_at && cap.counted.contains(to));
                cap.used -= counted.map(|it| it.1).sum::<i64>();
                continue;
            }
            cap.roll(created_at);
            cap.used -= size(entry);
            cap.counted.insert(id.to_owned());
            let is_capture = entry["kind"] == "spend" && entry["source"]["hold"].is_string();
            let Cap { used, amount, .. } = *cap;
            ensure!(is_capture || used <= amount, account, "{spender} is at {used} of {amount} after {entry}");
        }
        Ok(())
    }
}

/// How much returns to which entry: first what was uncovered and then the credits, each of the later entry first.
fn give_back(taken: &mut [Taken], mut amount: i64) -> Vec<(String, i64)> {
    let mut returns = Vec::new();
    for part in 0..2 {
        for one in taken.iter_mut().rev() {
            let back = amount.min(one.parts[part]);
            one.parts[part] -= back;
            amount -= back;
            returns.push((one.entry.clone(), back));
        }
    }
    returns
}

impl World {
    /// Call this after the ledger has been read.
    pub fn check_caps(&mut self, account: usize) -> Checked {
        if self.accounts[account].caps.caps.is_empty() {
            return Ok(());
        }
        let (shown, now) = (self.get(account, &format!("/v1/accounts/{}/caps", account_id(account)))?, self.now());
        let fields = ["balance", "spender", "amount", "per", "used", "resets_at"];
        let found = list(&shown["data"]).iter().map(|cap| json!(fields.map(|name| &cap[name])).to_string());
        let expected = self.accounts[account].caps.caps.iter_mut().map(|((balance, spender), cap)| {
            cap.roll(now);
            json!([balance.name(), spender, cap.amount, cap.per, cap.used, format_time(cap.resets_at)]).to_string()
        });
        let (expected, found): (BTreeSet<_>, BTreeSet<_>) = (expected.collect(), found.collect());
        ensure!(expected == found, account, "the ledger implies the caps {expected:?}, not {found:?}");
        Ok(())
    }
}

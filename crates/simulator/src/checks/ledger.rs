//! Conservation: each credit in the ledger was paid for or granted, balance by balance.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use super::account::names;
use super::{is_daily, list, number, passes, time};
use crate::Checked;
use crate::balance::Balance;
use crate::model::{View, Wallet};
use crate::workload::{Account, Life, Operation};
use crate::world::{World, account_id};

impl World {
    pub fn read_ledger(&mut self, account: usize) -> Checked {
        let known = self.accounts[account].ledger.last().map(|entry| entry["id"].clone());
        let (mut new, mut cursor) = (Vec::new(), String::new());
        loop {
            let page =
                self.get(account, &format!("/v1/accounts/{}/ledger?balance=*&limit=20{cursor}", account_id(account)))?;
            let entries = list(&page["data"]);
            let fresh = entries.iter().position(|entry| Some(&entry["id"]) == known.as_ref());
            new.extend_from_slice(&entries[..fresh.unwrap_or(entries.len())]);
            match page["next"].as_str() {
                Some(next) if fresh.is_none() => cursor = format!("&cursor={next}"),
                _ => break,
            }
        }
        for entry in new.into_iter().rev() {
            let cause = ["payment", "idempotency_key", "pass", "type"]
                .into_iter()
                .find_map(|name| entry["source"][name].as_str());
            let (kind, amount, at) = (&entry["kind"], &entry["amount"], &entry["effective_at"]);
            let (balance, uncovered, cause) = (&entry["balance"], &entry["uncovered"], cause.unwrap_or_default());
            self.note(
                Some(account),
                format!("ledger: {kind} {amount} {balance}, {uncovered} uncovered, at {at} {cause}"),
            );
            self.accounts[account].caps.count(account, &entry)?;
            self.accounts[account].ledger.push(entry);
        }
        Ok(())
    }

    /// A subscription's entries may be on both accounts of a pair, so call this after both have been read.
    pub fn check_allowance_entries(&mut self, account: usize, balance: Balance) -> Checked {
        let (now, outside) = (self.now(), self.stage.outside());
        let view = View { truth: outside.sandbox.truth(), journal: &self.journal, account, balance, now };
        let group: Vec<_> = view.group().map(|view| (view, &self.accounts[view.account])).collect();
        let ledger: Vec<_> = group.iter().flat_map(|(_, state)| entries_of(state, balance)).collect();
        check_allowances(view, &ledger, &entries_of(&self.accounts[account], balance))?;

        // Spending lowers the balance by no more than was spent, on whichever account that happened.
        let (mut least, mut left) = (total(ledger, &["spend", "hold"]), 0);
        for (view, state) in group.into_iter().filter(|(_, state)| state.life == Life::InUse) {
            let unspent = state.wallets[view.balance].credits(view);
            least += unspent.allowance.low + unspent.purchased - unspent.debt;
            left += number(&balance.of(&state.shown)["available"]) - number(&balance.of(&state.shown)["debt"]);
        }
        ensure!(left >= least, account, "after all spends at least {least} {balance} must be left, not {left}");
        Ok(())
    }
}

fn entries_of(state: &Account, balance: Balance) -> Vec<&Value> {
    state.ledger.iter().filter(|entry| balance.has(entry)).collect()
}

fn total<'a>(entries: impl IntoIterator<Item = &'a Value>, kinds: &[&str]) -> i64 {
    let of_kind = |entry: &&Value| kinds.iter().any(|&kind| entry["kind"] == kind);
    entries.into_iter().filter(of_kind).map(|entry| number(&entry["amount"])).sum()
}

pub fn check(view: View, state: &Account) -> Checked {
    let View { account, balance, .. } = view;
    let (ledger, credits) = (entries_of(state, balance), balance.of(&state.shown));
    let sum: i64 = ledger.iter().map(|entry| number(&entry["amount"])).sum();
    let left = number(&credits["available"]) - number(&credits["debt"]);
    ensure!(sum == left, account, "the ledger adds up to {sum} {balance}, and the account has {credits}");
    check_packs(view, account, &ledger)?;

    // Spending can only lower the allowance, but for what returns to a replaced one within its rollover.
    let unspent = state.wallets[view.balance].credits(view);
    let room = Wallet::room_for_returns(view);
    let allowance = number(&credits["allowance"]);
    ensure!(
        allowance <= unspent.allowance.high + room,
        account,
        "the allowance of {balance} is above {:?}: {credits}",
        unspent.allowance
    );
    let granted = state.orders.values().filter_map(|order| match order {
        (Operation::Grant { amount, balance: own, purchased: true, .. }, Some(_)) if *own == balance => Some(amount),
        _ => None,
    });
    let restored_to = |payment: &str| {
        let payment = &view.truth.invoices[payment];
        total(ledger.iter().copied().filter(|entry| names(payment, &entry["source"]["payment"])), &["restoration"])
    };
    // Undoing the reversal of an expired pack gives back the debt that it had made.
    let expired = view.packs().into_iter().filter(|pack| pack.expires_at.is_some_and(|end| end <= view.now));
    let restored = expired.map(|pack| restored_to(&pack.payment));
    // Credits return to a reversed pack even if other credits have paid its debt meanwhile, and they stay if the
    // reversal is undone.
    let reversed = view.packs().into_iter().map(|pack| pack.lost + restored_to(&pack.payment)).sum::<i64>();
    let returned = reversed.min(total(ledger.iter().copied(), &["spend_refund", "hold_return"]));
    let most = unspent.purchased + granted.sum::<i64>() + restored.sum::<i64>() + returned;
    ensure!(number(&credits["purchased"]) <= most, account, "at most {most} bought {balance} are valid: {credits}");
    Ok(())
}

fn check_packs(view: View, account: usize, ledger: &[&Value]) -> Checked {
    let mut paid_for = view.import().map_or(0, |import| import.purchased[view.balance]);
    for payment in view.payments() {
        let Some(pack) = view.pack_of(payment) else { continue };
        let own = || ledger.iter().copied().filter(|entry| names(payment, &entry["source"]["payment"]));
        if view.is_replaced_by_import(payment) {
            // It has an entry only if it was heard of before the import.
            let granted = total(own(), &["purchase"]);
            ensure!([0, pack.credits].contains(&granted), account, "the ledger has {granted} granted for {pack:?}");
            paid_for += granted;
            continue;
        }
        let found = (total(own(), &["purchase"]), -total(own(), &["payment_reversed", "restoration"]));
        // What is set against expired credits does not change the balance, so it has no entry.
        let may_have_expired = pack.may_expire_from.is_some_and(|end| end <= view.now);
        let is_right = found.0 == pack.credits && (found.1 == pack.lost || may_have_expired);
        ensure!(is_right, account, "the ledger has {found:?} granted and lost for {pack:?}");
        paid_for += pack.credits;
    }
    let granted =
        total(ledger.iter().copied().filter(|entry| entry["source"]["idempotency_key"].is_null()), &["purchase"]);
    ensure!(granted == paid_for, account, "packs of {paid_for} were paid for, and {granted} granted");
    Ok(())
}

/// `ledger` has the entries of the whole group, and `own` those of the account.
fn check_allowances(view: View, ledger: &[&Value], own: &[&Value]) -> Checked {
    let account = view.account;
    let effective_at = |entry: &Value| time(&entry["effective_at"]).unwrap_or(0);
    let (mut trials, mut most) = (BTreeSet::new(), BTreeMap::new());
    let granted = own.iter().filter(|entry| entry["kind"] == "allowance" && !is_daily(entry));
    let (of_passes, others): (Vec<&Value>, _) = granted.partition(|entry| entry["source"]["pass"].is_string());
    passes::check_grants(view, &of_passes)?;
    for entry in others {
        let (at, amount) = (effective_at(entry), number(&entry["amount"]));
        let Some(payment) = entry["source"]["payment"].as_str() else {
            let is_imported =
                view.import().is_some_and(|import| import.as_of == at && amount <= import.allowance[view.balance]);
            ensure!(is_imported || amount == view.free_plan().credits, account, "nothing pays for {entry}");
            continue;
        };
        let subscription = &view.truth.subscriptions[entry["source"]["subscription"].as_str().unwrap_or_default()];
        ensure!(view.is_window_date(subscription, at), account, "no paid window starts with {entry}");
        let by_payment = most.entry(&subscription.id).or_insert_with(|| view.most_by_payment(subscription));
        let most = by_payment.get(payment).copied().unwrap_or(0);
        // A grant that was sized before an earlier payment was heard of is corrected by a second entry.
        let of_payment = || ledger.iter().copied().filter(|it| it["source"]["payment"] == payment);
        let in_window = total(of_payment().filter(|it| effective_at(it) == at), &["allowance"]);
        let net = (in_window + total(of_payment(), &["expiry"])).max(amount);
        ensure!(net <= most, account, "at most {most} was paid for, and {net} granted with {entry}");
        if view.began_with_trial(subscription) && subscription.invoices[0] == payment && at == subscription.created {
            trials.insert(&subscription.id);
        }
    }
    ensure!(trials.len() <= 1, account, "it had several trials: {trials:?}");
    Ok(())
}

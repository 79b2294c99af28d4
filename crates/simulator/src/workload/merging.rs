//! A history ends with a merge of two accounts. The model does not follow a merge, so it is judged by conservation.

use serde_json::{Value, json};
use tallyhook_sandbox::Action;

use super::{Call, Weather, request};
use crate::Checked;
use crate::balance::{Balance, ByBalance};
use crate::checks::{list, number};
use crate::world::{Task, World, account_id};

/// A pack's payment, and the credits that it gave.
type Pack = (String, ByBalance<i64>);

impl World {
    /// Call this at the last quiet point. A pack of the merged account is refunded during the merge, or after it.
    pub(super) fn merge_two(&mut self) -> Checked {
        let mut in_use = self.accounts_in_use();
        let Some(giver) = self.dice.pick(&in_use) else { return Ok(()) };
        in_use.retain(|&account| account != giver);
        let Some(receiver) = self.dice.pick(&in_use) else { return Ok(()) };
        self.release_holds(giver, receiver)?;
        let before = [self.shown_now(giver)?, self.shown_now(receiver)?];
        let (pack, reversed) = (self.untouched_pack(giver), [giver, receiver].map(|one| self.reversed(one)));
        let refund = pack.clone().map(|(payment, _)| Action::Refund { payment, amount: None });
        let is_race = refund.is_some() && self.dice.percent(50);

        self.is_careful = true;
        self.set_weather(Weather { faults: 6, repeated: 30, ..Weather::default() });
        self.send(giver, 0, Call::Merge(receiver, None));
        if let Some(refund) = refund.clone().filter(|_| is_race) {
            let moves = self.dice.below(150);
            self.stir(moves)?;
            self.act(Some(giver), refund);
        }
        self.rest()?;
        self.set_weather(Weather::default());
        let after = self.shown_now(receiver)?;
        check_plans(giver, &before, &after)?;
        if !is_race {
            check_credits(giver, &before, &after, self.journal.imports.contains_key(&giver))?;
            refund.and_then(|refund| self.act(Some(giver), refund));
        }

        self.calm_down()?;
        self.check_transfers()?;
        self.check_invoices()?;
        check_emptied(giver, &self.shown_now(giver)?)?;
        let now = [giver, receiver].map(|one| self.reversed(one));
        for balance in Balance::ALL {
            let [own, other] = [0, 1].map(|side| now[side][balance] - reversed[side][balance]);
            let is_right = pack.as_ref().is_none_or(|pack| own + other == pack.1[balance] && (is_race || own == 0));
            ensure!(is_right, giver, "the refund of {pack:?} took {own} {balance} here, and {other} after the merge");
        }
        self.history.tally.count("Operators", if is_race { "a merge races a refund" } else { "accounts are merged" });
        Ok(())
    }

    /// The operator confirms each preview, and repeats the confirmation until it is done.
    pub(super) fn merge_answered(
        &mut self,
        giver: usize,
        receiver: usize,
        was_confirmed: bool,
        reply: &Value,
    ) -> Checked {
        let token = reply["token"].as_str().map(str::to_owned);
        ensure!(token.is_some() || reply["code"] == "selection_changed", giver, "the merge was refused: {reply}");
        if !was_confirmed || reply["done"] != true {
            self.schedule(0, Task::Call(giver, Call::Merge(receiver, token)));
        }
        Ok(())
    }

    fn shown_now(&mut self, account: usize) -> Checked<Value> {
        self.get(account, &format!("/v1/accounts/{}", account_id(account)))
    }

    /// Each open hold must stand in the way of the merge.
    fn release_holds(&mut self, giver: usize, receiver: usize) -> Checked {
        let id = account_id(giver);
        for hold in self.stage.sql(&format!("SELECT id FROM holds WHERE account_id = '{id}' AND status = 'open'")) {
            let merge = self.request(giver, &Call::Merge(receiver, None));
            let (_, reply) = self.exchange(Some(giver), merge)?;
            ensure!(reply["code"] == "holds_open", giver, "{hold} is open, and the merge got {reply}");
            let hold = hold["id"].as_str().unwrap_or_default();
            let release = request(&format!("/v1/accounts/{id}/holds/{hold}/release"), Some(hold), Some(&json!({})));
            self.exchange(Some(giver), release)?;
        }
        Ok(())
    }

    /// One that never expires and has had no reversal, so that a refund takes all that it gave.
    fn untouched_pack(&mut self, account: usize) -> Option<Pack> {
        self.view(account, |view, _, dice| {
            let mut payments = view.payments();
            payments.retain(|it| {
                let is_plain = it.refunds.len() + it.disputes.len() + it.credit_notes.len() == 0 && it.refundable() > 0;
                let lasts = view.pack_of(it).is_some_and(|pack| pack.expires_at.is_none());
                is_plain && lasts && !view.is_replaced_by_import(it)
            });
            let payment = dice.pick(&payments)?;
            let credits = Balance::ALL.map(|balance| view.on(balance).pack_of(payment).map_or(0, |pack| pack.credits));
            Some((payment.id.clone(), ByBalance(credits)))
        })
    }

    /// All that refunds and disputes have taken from the account.
    fn reversed(&mut self, account: usize) -> ByBalance<i64> {
        let id = account_id(account);
        ByBalance(Balance::ALL.map(|balance| {
            let filter = format!("account_id = '{id}' AND balance = '{balance}' AND kind = 'payment_reversed'");
            number(&self.stage.sums(&format!("SELECT -sum(change) AS lost FROM ledger WHERE {filter}"), &[])[0]["lost"])
        }))
    }
}

/// The ids of an account's subscriptions that have not ended, and of its passes. A subscription may end a trial pass.
fn plans(shown: &Value) -> Vec<&Value> {
    let subscriptions = list(&shown["other_subscriptions"]).iter().chain([&shown["subscription"]]);
    let live = subscriptions.filter(|it| !it.is_null() && it["status"] != "ended");
    live.chain(list(&shown["passes"]).iter().filter(|it| it["kind"] != "trial")).map(|it| &it["id"]).collect()
}

fn check_plans(giver: usize, before: &[Value; 2], after: &Value) -> Checked {
    let lost: Vec<_> = before.iter().flat_map(plans).filter(|id| !plans(after).contains(id)).collect();
    ensure!(lost.is_empty(), giver, "the merge has lost {lost:?}: {after}");
    Ok(())
}

/// Bonuses and purchased credits add up, unless they repay a debt. An imported allowance may arrive as a bonus.
fn check_credits(giver: usize, before: &[Value; 2], after: &Value, is_imported: bool) -> Checked {
    for balance in Balance::ALL {
        let sum = |field: &str| before.iter().map(|shown| number(&balance.of(shown)[field])).sum::<i64>();
        let gain = |field: &str| number(&balance.of(after)[field]) - sum(field);
        let is_bonus_right = gain("bonus") == 0 || (is_imported && gain("bonus") > 0);
        let is_right = gain("debt") <= 0 && (sum("debt") > 0 || (gain("purchased") == 0 && is_bonus_right));
        let [own, other] = before.each_ref().map(|shown| balance.of(shown));
        ensure!(is_right, giver, "{own} and {other} {balance} were merged into {}", balance.of(after));
    }
    Ok(())
}

fn check_emptied(giver: usize, shown: &Value) -> Checked {
    let has = |balance: Balance| ["bonus", "purchased", "debt"].iter().any(|it| number(&balance.of(shown)[it]) != 0);
    let is_empty = plans(shown).is_empty() && list(&shown["passes"]).is_empty() && !Balance::ALL.into_iter().any(has);
    ensure!(is_empty, giver, "it has been merged, and still has {shown}");
    Ok(())
}

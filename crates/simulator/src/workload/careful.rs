//! What is done while every event is in, so that the rules say exactly what must come of it.

use serde_json::Value;
use tallyhook_sandbox::{Action, Provider, Purchase, Time, parse_time};

use super::providers::reversal;
use super::{Habit, Operation, Weather};
use crate::Checked;
use crate::balance::Balance;
use crate::checks::number;
use crate::model::Credits;
use crate::world::{World, account_id, partner};

/// Longer than all the calls at one quiet point take, in seconds.
pub const CAREFUL_TIME: Time = 300;

impl World {
    pub(super) fn spend_carefully(&mut self, account: usize) -> Checked {
        let habit = self.accounts[account].habit;
        if habit != Habit::AtAnyTime && self.dice.percent(30) {
            let grant = self.new_grant();
            let reply = self.carry_out(account, grant.clone())?;
            let entry = reply["entry"]["id"].as_str().unwrap_or_default();
            if let Operation::Grant { amount, balance, purchased, expires_at } = grant {
                self.wallet(account, balance, |view, wallet| wallet.grant(view, entry, amount, purchased, expires_at));
            }
            self.check_balances(account)?;
        }
        if self.dice.percent(10) {
            self.end_bought_pass(account)?;
            self.ask_for_what_is_refused(account)?;
        }
        if habit == Habit::Never || self.expires_soon(account) {
            return Ok(());
        }
        for _ in 0..self.dice.below(if self.catalog.is_rich { 6 } else { 4 }) {
            let balance = self.any_balance();
            if self.can_foretell(account, balance) {
                self.probe(account, balance)?;
            }
        }
        if habit == Habit::AtQuietPoints && self.dice.percent(40) {
            self.revoke_carefully(account)?;
        }
        let is_exact = self.catalog.balances().iter().all(|&balance| self.is_exact(account, balance));
        if habit == Habit::AtQuietPoints && is_exact && self.dice.percent(40) {
            self.reverse_pack(account)
        } else {
            Ok(())
        }
    }

    /// Revokes all of a grant, a part of it, or one credit more than is left.
    fn revoke_carefully(&mut self, account: usize) -> Checked {
        let balance = self.any_balance();
        let Some((entry, left)) = self.dice.pick(&self.accounts[account].wallets[balance].grants()) else {
            return Ok(());
        };
        let part = self.dice.within(1..=left + 1);
        let amount = self.dice.one_of([None, Some(part), Some(left + 1)]);
        let taken = amount.map_or(left, |amount| if amount > left { 0 } else { amount });
        let reply = self.carry_out(account, Operation::Revoke { entry: entry.clone(), amount })?;
        let is_right =
            number(&reply["entry"]["amount"]) == -taken && (left == 0 || taken > 0 || reply["status"] == 400);
        ensure!(is_right, account, "{left} are left of {entry}, and revoking {amount:?} got {reply}");
        self.accounts[account].wallets[balance].revoke(&entry, taken);
        self.history.tally.count("Activities", "revoke a grant at a quiet point");
        self.check_balances(account)
    }

    /// Whether the model can follow a spend. It keeps no grants for an account that is checked by conservation.
    pub(super) fn can_foretell(&mut self, account: usize, balance: Balance) -> bool {
        self.accounts[account].habit == Habit::AtAnyTime || self.is_exact(account, balance)
    }

    fn is_exact(&mut self, account: usize, balance: Balance) -> bool {
        self.wallet(account, balance, |view, wallet| wallet.is_exact(view))
    }

    /// Whether a hold or a bonus is about to change the balance by itself.
    fn expires_soon(&self, account: usize) -> bool {
        let mut ends = self.accounts[account].orders.values().filter_map(|order| match order {
            (Operation::Grant { expires_at, .. }, _) => *expires_at,
            (_, reply) => parse_time(reply.as_ref()?["hold"]["expires_at"].as_str()?),
        });
        ends.any(|end| (self.now() - CAREFUL_TIME..self.now() + CAREFUL_TIME).contains(&end))
    }

    /// Gives the reply, or the refusal. Ports still fail meanwhile, unless that could put a recharge off until later.
    pub(super) fn carry_out(&mut self, account: usize, operation: Operation) -> Checked<Value> {
        let has_recharge = self.accounts[account].recharging.0.iter().any(|it| it.is_set);
        self.set_weather(Weather { faults: if has_recharge { 0 } else { 15 }, repeated: 30, ..Weather::default() });
        // A copy of a refused call would be judged anew after the recharge that the first one has started.
        self.weather.repeated *= u32::from(!has_recharge);
        let key = self.order(account, 0, operation);
        self.rest()?;
        self.set_weather(Weather::default());
        if has_recharge {
            self.finish_charges()?;
        }
        let state = &self.accounts[account];
        Ok(state.orders[&key].1.clone().unwrap_or_else(|| state.last_refusal.clone()))
    }

    fn all_credits(&mut self, account: usize) -> [Credits; 3] {
        Balance::ALL.map(|balance| self.wallet(account, balance, |view, wallet| wallet.credits(view)))
    }

    /// Refunds or disputes a pack that may have been spent, and then buys packs until any debt is paid.
    fn reverse_pack(&mut self, account: usize) -> Checked {
        let action = self.view(account, |view, _, dice| {
            let mut packs = view.payments();
            packs.retain(|payment| payment.refundable() > 0 && view.pack_of(payment).is_some());
            let pack = dice.pick(&packs)?;
            let action = reversal(view, pack, dice);
            let has_event = matches!(action, Action::Refund { .. } | Action::UpdateRefund { .. });
            (has_event || pack.provider == Provider::Stripe).then_some(action)
        });
        let mut next = action;
        while let Some(action) = next.take() {
            let before = self.all_credits(account);
            self.act(Some(account), action);
            self.rest()?;
            self.catch_up(account);
            let after = self.all_credits(account);
            self.check_balances(account)?;
            // The allowance that has paid a debt may move to the partner.
            for one in [account, partner(account)] {
                self.accounts[one].has_had_debt |= after.map(|it| it.allowance) != before.map(|it| it.allowance);
            }
            if after.iter().any(|credits| credits.debt > 0) {
                self.history.tally.count("Balances checked", "exactly, in debt");
                let price = self.catalog.shelf(self.accounts[account].provider).packs[0].clone();
                next = Some(Action::Buy(Purchase { price, account: Some(account_id(account)), ..Purchase::default() }));
            }
        }
        Ok(())
    }
}

//! A spend or a hold at a quiet point, with its sequel. What the account showed just before says what each must do.

use serde_json::Value;
use tallyhook_sandbox::format_time;

use super::{Habit, Operation, Taking};
use crate::Checked;
use crate::balance::Balance;
use crate::checks::number;
use crate::model::Draws;
use crate::world::World;

/// What a call takes from the balance, and what it leaves uncovered. What it gives back is negative.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
struct Cost {
    covered: i64,
    uncovered: i64,
}

impl Cost {
    fn total(self) -> i64 {
        self.covered + self.uncovered
    }

    /// The uncovered part is given back first.
    fn give_back(self, amount: i64) -> Self {
        let uncovered = amount.min(self.uncovered);
        Self { covered: uncovered - amount, uncovered: -uncovered }
    }
}

/// What a balance can pay.
#[derive(Clone, Copy, Debug)]
struct Means {
    available: i64,
    is_unlimited: bool,
    overage: i64,
}

impl Means {
    /// As much of `amount` as there is.
    fn pay(self, amount: i64) -> Cost {
        if self.is_unlimited {
            return Cost { covered: 0, uncovered: amount };
        }
        let covered = amount.min(self.available);
        Cost { covered, uncovered: (amount - covered).min(self.overage) }
    }
}

impl World {
    pub(super) fn probe(&mut self, account: usize, balance: Balance) -> Checked {
        self.read_ledger(account)?;
        let Some(means) = self.means(account, balance) else { return Ok(()) };
        let (spenders, now) = (self.any_spenders(), self.now());
        let caps = self.accounts[account].caps.met_by(balance, &spenders, now);
        let edges = [means.available, means.available + means.overage].into_iter().chain(caps.iter().map(|cap| cap.1));
        let edge = self.dice.pick(&edges.collect::<Vec<_>>()).unwrap_or(0).max(0);
        let some = self.dice.within(1..=edge + 1);
        let amount = self.dice.one_of([some, some, some / 4, edge, edge + 1]).max(1);

        let passed: Vec<_> = caps.into_iter().filter(|&(_, room, _)| amount > room).collect();
        let resets_at = passed.iter().map(|&(.., end)| end).max();
        let refusal = match resets_at {
            Some(_) => Some("cap_reached"),
            None => (means.pay(amount).total() < amount).then_some("insufficient_credits"),
        };
        let cost = if refusal.is_some() { Cost::default() } else { means.pay(amount) };
        let (taking, is_hold) = (Taking { amount, balance, spenders }, self.dice.percent(35));
        let operation = if is_hold { Operation::Hold(taking, 900) } else { Operation::Spend(taking) };
        let recharge = self.read_recharge(account, balance)?;
        let reply = self.carry_out(account, operation)?;
        ensure!(
            reply["code"].as_str() == refusal,
            account,
            "{amount} {balance} of {means:?} get {refusal:?}, not {reply}"
        );
        let names = |&(spender, _, end): &(&str, _, _)| {
            Some(end) == resets_at && reply["spender"] == spender && reply["resets_at"] == format_time(end)
        };
        ensure!(passed.is_empty() || passed.iter().any(names), account, "{passed:?} are reached, not {reply}");
        let how = match (cost.uncovered > 0, means.is_unlimited) {
            (true, true) => "unlimited",
            (true, false) => "into overage",
            _ => "from the balance",
        };
        self.history.tally.count("Spends that were foretold", refusal.unwrap_or(how));
        let draws = self.book(account, balance, cost, &Draws::default())?;
        self.look_again(account, balance, &recharge, resets_at.is_none().then_some(cost))?;
        if refusal.is_some() { Ok(()) } else { self.follow_up(account, balance, &reply, cost, &draws) }
    }

    fn follow_up(&mut self, account: usize, balance: Balance, reply: &Value, cost: Cost, draws: &Draws) -> Checked {
        let Some(means) = self.means(account, balance) else { return Ok(()) };
        let id = reply["entry"]["id"].as_str().or(reply["hold"]["id"].as_str()).unwrap_or_default().to_owned();
        let (amount, part) = (cost.total(), self.dice.within(1..=cost.total()));
        // The hold itself may have made the balance inexact, by drawing on a pass whose dates depend on timing.
        let can_take_more = self.can_foretell(account, balance);
        let (sequel, change) = match (reply["hold"].is_null(), self.dice.below(4)) {
            (true, 0) => (Operation::Refund { entry: id, amount: part }, cost.give_back(part)),
            (true, _) => return Ok(()),
            (false, 0) => (Operation::Release { hold: id }, cost.give_back(amount)),
            (false, 1) if can_take_more => (Operation::Capture { hold: id, amount: amount + part }, means.pay(part)),
            (false, _) => (Operation::Capture { hold: id, amount: part }, cost.give_back(amount - part)),
        };
        let is_capture = matches!(sequel, Operation::Capture { .. });
        let recharge = self.read_recharge(account, balance)?;
        let reply = self.carry_out(account, sequel)?;
        ensure!(reply["code"].is_null(), account, "the sequel was refused: {reply}");
        self.book(account, balance, change, draws)?;
        self.look_again(account, balance, &recharge, is_capture.then_some(change))
    }

    fn means(&mut self, account: usize, balance: Balance) -> Option<Means> {
        let overage = self.overage_room(account, balance)?;
        let shown = balance.of(&self.accounts[account].shown);
        Some(Means { available: number(&shown["available"]), is_unlimited: shown["unlimited"] == true, overage })
    }

    /// Checks that the new entries come to `cost`, and tells the model. `earlier` is where credits return to.
    fn book(&mut self, account: usize, balance: Balance, cost: Cost, earlier: &Draws) -> Checked<Draws> {
        let known = self.accounts[account].ledger.len();
        self.read_ledger(account)?;
        let mut found = Cost::default();
        for entry in self.accounts[account].ledger[known..].iter().filter(|entry| entry["kind"] != "purchase") {
            ensure!(balance.has(entry), account, "a call on {balance} wrote {entry}");
            found.covered -= number(&entry["amount"]);
            found.uncovered += number(&entry["uncovered"]);
        }
        ensure!(found == cost, account, "a call on {balance} must come to {cost:?}, not {found:?}");
        let notifies = self.notifies;
        Ok(self.view(account, |view, state, _| {
            let (view, before) = (view.on(balance), balance.of(&state.shown));
            let low_at = view.entitlements().keys.low_at.filter(|_| notifies);
            let (threshold, available) =
                (low_at.map(|it| it.threshold(number(&before["included"]))), number(&before["available"]));
            let reached = threshold.filter(|threshold| (available - cost.covered..available).contains(threshold));
            state.lows.owed.extend(reached.map(|threshold| (balance, threshold)));
            if state.habit == Habit::AtAnyTime {
                return Draws::default();
            }
            if before["unlimited"] != true {
                state.overage[balance].add(view, cost.uncovered);
            }
            state.wallets[balance].give_back(view, earlier, (-cost.covered).max(0));
            state.wallets[balance].take(view, cost.covered.max(0))
        }))
    }

    /// `cost` is that of a call that can start a recharge. No other balance may have changed.
    fn look_again(&mut self, account: usize, balance: Balance, recharge: &Value, cost: Option<Cost>) -> Checked {
        let before = self.accounts[account].shown.clone();
        let left = cost.map(|cost| number(&balance.of(&before)["available"]) - cost.covered);
        if self.check_recharge_after(account, balance, recharge, left)? {
            self.check_owners()?;
            self.catch_up(account);
        }
        self.check_balances(account)?;
        for other in Balance::ALL.into_iter().filter(|&other| other != balance) {
            let (before, after) = (other.of(&before), other.of(&self.accounts[account].shown));
            ensure!(before == after, account, "a call on {balance} changed {other} from {before} to {after}");
        }
        Ok(())
    }
}

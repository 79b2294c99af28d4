//! What an operator does to accounts: moving subscriptions between partners, importing, and deleting.

use serde_json::Value;
use tallyhook_sandbox::{Action, DAY, Subscription, When, metadata};

use super::{Call, Habit, Life, Operation};
use crate::Checked;
use crate::balance::Balance;
use crate::model::Import;
use crate::world::{Task, World, account_id, partner};

impl World {
    /// The app's checkouts promise one subscription to an account, which a move could break.
    fn can_move(&self, account: usize) -> bool {
        !self.accounts[account].shops_in_app && self.pair_is_in_use(account)
    }

    pub(super) fn pair_is_in_use(&self, account: usize) -> bool {
        [account, partner(account)].iter().all(|&one| self.accounts[one].life == Life::InUse)
    }

    fn any_live_in_pair(&mut self, account: usize) -> Option<Subscription> {
        self.any_live(account).or_else(|| self.any_live(partner(account)))
    }

    /// Mostly the partner, and sometimes the account itself, which takes back what has only just left.
    fn destination(&mut self, account: usize) -> usize {
        if self.dice.percent(70) { partner(account) } else { account }
    }

    /// A customer has one link under way at a time, so that the model knows which is the last.
    pub(super) fn move_by_link(&mut self, account: usize) -> Option<()> {
        self.can_move(account).then_some(())?;
        let Subscription { provider, customer, .. } = self.any_live_in_pair(account)?;
        self.linking.insert(customer.clone()).then_some(())?;
        let to = self.destination(account);
        self.journal.note_move(account, self.now());
        self.schedule(0, Task::Call(to, Call::Link { provider, customer }));
        Some(())
    }

    pub(super) fn move_by_metadata(&mut self, account: usize) -> Option<()> {
        let (subscription, to) = if self.can_move(account) {
            (self.any_live_in_pair(account)?, self.destination(account))
        } else {
            // One that the Worker has on record must stay where it is when it names a deleted account.
            let stays = self.accounts[account].life == Life::InUse && !self.accounts[account].shops_in_app;
            let known = self.journal.last_quiet_point();
            (self.any_live(account).filter(|it| stays && it.created <= known)?, partner(account))
        };
        let metadata = metadata(&[("account_id", &account_id(to))]);
        self.act(Some(account), Action::SetMetadata { id: subscription.id, metadata })?;
        self.journal.note_move(account, self.now());
        Some(())
    }

    /// One account of a pair is imported, before either has spent, and sometimes with a customer of the other.
    pub(super) fn import(&mut self, account: usize) -> Option<()> {
        let is_untouched = |one: usize| {
            let mut orders = self.accounts[one].orders.values();
            !self.journal.imports.contains_key(&one) && orders.all(|(it, _)| matches!(it, Operation::Grant { .. }))
        };
        (self.pair_is_in_use(account) && is_untouched(account) && is_untouched(partner(account))).then_some(())?;
        let from = if self.can_move(account) { self.dice.one_of([account, partner(account)]) } else { account };
        // An import is refused if an operator has linked its customer to another account.
        let live =
            self.any_live(from).filter(|it| self.journal.links.get(&it.customer).is_none_or(|&to| to == account));
        let named = live.filter(|it| self.dice.percent(60) && self.linking.insert(it.customer.clone()));
        if named.is_some() && self.can_move(account) {
            self.journal.note_move(account, self.now());
        }
        let (now, dice) = (self.now(), &mut self.dice);
        let ago = if dice.percent(50) { 0 } else { dice.up_to(40 * DAY) };
        // Whether these credits or a pack are the older, and so spent first, depends on which is heard of first.
        let has_purchased = self.accounts[account].habit != Habit::AtQuietPoints && dice.percent(60);
        let mut import = Import { as_of: now - ago, asked_at: now, ..Import::default() };
        for &balance in self.catalog.balances() {
            if balance == Balance::Credits || dice.percent(50) {
                import.allowance[balance] = dice.one_of([0, 120, 120, 450, 2200, 6000]);
                import.purchased[balance] = if has_purchased { dice.within(1..=900) } else { 0 };
            }
        }
        self.journal.imports.insert(account, import);
        self.schedule(0, Task::Call(account, Call::Import(import, named.map(|it| (it.provider, it.customer)))));
        Some(())
    }

    /// Whether the app must still wait before it spends, as nothing may be spent before an account's import.
    pub(super) fn awaits_import(&self, account: usize) -> bool {
        let imports = [account, partner(account)].map(|one| self.journal.imports.get(&one));
        imports.into_iter().flatten().any(|import| import.asked_at >= self.journal.last_quiet_point())
    }

    /// Mostly cancels the subscriptions first. Nothing else of the pair's is on its way from one account to the other.
    pub(super) fn delete(&mut self, account: usize) -> Option<()> {
        let is_at_rest = self.journal.last_move(account) < Some(self.journal.last_quiet_point());
        let has_begun = self.journal.quiet_points.len() >= 2;
        (self.pair_is_in_use(account) && is_at_rest && has_begun && !self.awaits_import(account)).then_some(())?;
        for live in self.live_subscriptions(account) {
            if self.dice.percent(80) {
                let cancel = Action::Cancel { subscription: live.id.clone(), when: When::Now };
                self.disturb(account, Some(&live.id), cancel);
            }
        }
        self.accounts[account].life = Life::BeingDeleted;
        let delay = self.dice.up_to(600) - 1;
        self.schedule(delay, Task::Call(account, Call::Delete));
        Some(())
    }

    /// Takes in the clear answer to a link, an import or a deletion.
    pub(super) fn operator_answered(
        &mut self,
        account: usize,
        call: &Call,
        status: Option<u16>,
        body: &Value,
    ) -> Checked {
        let customer = match call {
            Call::Link { customer, .. } | Call::Import(_, Some((_, customer))) => self.linking.take(customer),
            _ => None,
        };
        let (outcome, life) = match (call, status) {
            (Call::Delete, Some(200)) => ("an account is deleted", Life::JustDeleted),
            (Call::Delete, _) if body["code"] == "already_subscribed" => ("a deletion is refused", Life::InUse),
            (Call::Import(..), Some(200)) => ("an account is imported", self.accounts[account].life),
            (Call::Link { .. }, Some(200)) => ("a customer is linked", self.accounts[account].life),
            _ => {
                let life = self.accounts[account].life;
                ensure!(status == Some(404) && life != Life::InUse, account, "{call} was refused: {body}");
                ("a link to a deleted account is refused", life)
            }
        };
        self.history.tally.count("Operators", outcome);
        self.accounts[account].life = life;
        if status == Some(200) {
            self.journal.links.extend(customer.map(|customer| (customer, account)));
            self.repeat_in_order(account, call);
            if self.is_compared(account) {
                self.finish_in_order();
            }
        }
        Ok(())
    }
}

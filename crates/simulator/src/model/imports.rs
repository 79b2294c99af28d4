//! What an import replaces, and how its allowance is shared.

use tallyhook_sandbox::{Invoice, Subscription, Time};

use super::paid_time::PaidTime;
use super::{Range, View};
use crate::balance::ByBalance;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Import {
    pub as_of: Time,
    pub allowance: ByBalance<i64>,
    pub purchased: ByBalance<i64>,
    pub asked_at: Time,
}

/// What an import has done to one subscription. It stays with the subscription when that moves.
#[derive(Clone, Copy, Debug)]
pub struct Imported {
    pub import: Import,
    pub share: Range,
    /// The subscription was seen on the imported account. Otherwise it may only have passed through.
    pub is_certain: bool,
}

impl<'a> View<'a> {
    pub fn import(self) -> Option<Import> {
        self.journal.imports.get(&self.account).copied()
    }

    pub fn is_replaced_by_import(self, pack: &Invoice) -> bool {
        self.import().is_some_and(|import| pack.paid_at < Some(import.as_of))
    }

    /// Whether a subscription was running at the import's time, and so has a right to a share.
    pub(super) fn was_running(self, import: Import, subscription: &Subscription) -> bool {
        let has_ended = self.access_ends(subscription).is_some_and(|end| end <= import.as_of);
        subscription.created <= import.as_of && !has_ended && !self.windows(subscription).is_empty()
    }

    /// The subscriptions of the group that the Worker may have taken for running, at the import's time or since.
    pub(super) fn known_since(self, import: Import) -> Vec<&'a Subscription> {
        let known = self.journal.known_before(import.as_of);
        let all = self.group().flat_map(Self::subscriptions);
        all.filter(|it| self.access_ends(it).is_none_or(|end| end > known)).collect()
    }

    /// What the account's import has done to subscriptions since the last quiet point.
    ///
    /// The allowance is shared among the subscriptions that the account has when each is heard of. So the shares are
    /// certain only if none came or went meanwhile, or if there is just one.
    pub fn newly_imported(self) -> Vec<(String, Imported)> {
        let Some(import) = self.import() else { return Vec::new() };
        let last_quiet_point = self.journal.last_quiet_point();
        let has_moved = self.journal.last_move(self.account) >= Some(last_quiet_point);
        let mut reached: Vec<_> = self.group().flat_map(Self::subscriptions).collect();
        reached.retain(|it| (has_moved || self.owns(&it.id, &it.customer)) && it.created <= import.as_of);
        let before = |it: &Subscription| self.journal.imported[self.balance].get(&it.id);
        let is_new = |it: &&Subscription| match before(it) {
            Some(known) => !known.is_certain || (known.share.high == 0 && self.was_running(import, it)),
            None => true,
        };
        if import.asked_at < last_quiet_point && !reached.iter().any(is_new) {
            return Vec::new();
        }
        let running: Vec<_> = reached.iter().copied().filter(|it| self.was_running(import, it)).collect();
        let is_undisturbed = import.asked_at >= last_quiet_point && !has_moved;
        let is_alone = self.known_since(import).len() == 1 && !self.journal.has_free_plan() && self.passes().is_empty();
        let imported = reached.iter().map(|one| {
            let is_certain = self.owns(&one.id, &one.customer) || before(one).is_some_and(|it| it.is_certain);
            let share = match running.iter().position(|it| it.id == one.id) {
                None => Range::default(),
                Some(age) if is_undisturbed || is_alone => self.share(import, &running, age),
                Some(_) => Range { low: 0, high: import.allowance[self.balance] },
            };
            (one.id.clone(), Imported { import, share, is_certain })
        });
        imported.collect()
    }

    /// The newest subscription comes first, each takes up to its credits, and the oldest takes all the rest. One whose
    /// plan does not name the balance is passed over, so the rest may go to a newer one.
    fn share(self, import: Import, oldest_first: &[&Subscription], position: usize) -> Range {
        let since = self.journal.known_before(import.asked_at);
        let credits = |one: &Subscription| self.price_since(one, since, &PaidTime::default());
        let newer = oldest_first[position + 1..].iter().fold(Range::default(), |sum, one| sum + credits(one));
        let rest = Range::exactly(import.allowance[self.balance]).above(newer);
        let may_be_passed_over = |one: &&Subscription| oldest_first.len() > 1 && credits(one).low == 0;
        let up_to_its_credits = rest.min(credits(oldest_first[position]));
        match position {
            0 if !may_be_passed_over(&oldest_first[0]) => rest,
            _ if oldest_first[..position].iter().all(may_be_passed_over) => rest.or(up_to_its_credits),
            _ => up_to_its_credits,
        }
    }
}

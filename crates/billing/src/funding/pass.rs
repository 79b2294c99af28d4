//! A pass gives the allowance of its window in force, for as long as it runs.

use crate::grants::{Funding, GrantKind, InForce, NewGrant};
use crate::lifecycle::{self, AllowanceChange, AllowanceState};
use crate::operation::{Operation, Operations};
use crate::passes::{PassKind, PassOrigin, PassWindow, ScheduledPass};
use crate::records::PaymentRecord;
use crate::time::Time;
use crate::{BalanceName, Credits};

/// One pass, with what its account knows about it.
pub struct Funder<'a> {
    pub scheduled: ScheduledPass<'a>,
    /// Its payment is loaded only when there may be news of it.
    pub payment: Option<&'a PaymentRecord>,
    /// Its allowance could be spent until now.
    pub was_spendable: bool,
    /// Windows that began by this time are in an imported balance, and are never granted.
    pub imported_until: Option<Time>,
}

impl Funder<'_> {
    /// Gives the window that is now in force, and adds the operations that bring the pass's grants in line with it.
    pub fn settle(&self, operations: &mut Operations) -> Option<PassWindow> {
        let (record, funding) = (self.scheduled.record, self.funding());
        let last = record.window.as_ref();
        let new = self.new_window();
        let target = new.as_ref().or(last).filter(|_| self.scheduled.is_running());
        for balance in record.pass.terms.balances.names() {
            operations.add(balance, self.supersede());
            let reversal = self.reversal(balance);
            let state = match reversal {
                Some(Operation::ReinstateAllowance { .. }) => AllowanceState::after_regaining_credits(target.is_some()),
                _ => AllowanceState::new(self.was_spendable, last.is_some()),
            };
            let own = |window: &PassWindow| window.in_force.of(balance);
            let change = AllowanceChange {
                funding: funding.clone(),
                state,
                last_window: last.map(own),
                target: target.map(own),
            };
            operations.add(balance, reversal.into_iter().chain(lifecycle::allowance_operations(&change)));
            operations.add(balance, new.as_ref().and_then(|window| self.grant(balance, window.in_force.since)));
        }
        target.cloned()
    }

    fn funding(&self) -> Funding {
        Funding::Pass(self.scheduled.pass().id.clone())
    }

    /// If the pass's start has moved later, the window that was granted last stays until its dates catch up.
    fn new_window(&self) -> Option<PassWindow> {
        let last = self.scheduled.record.window.as_ref();
        let is_new = |number: &_| {
            last.is_none_or(|last| *number > last.number || (*number == last.number && self.was_replaced_early(last)))
        };
        let number = self.scheduled.current_window().filter(is_new)?;
        // If it has moved earlier, the new window must still begin after the one that it replaces.
        let since =
            self.scheduled.window_start(number).max(last.map_or(Time::EPOCH, |last| last.in_force.since.plus(1)));
        let in_force = InForce::new(since, &self.scheduled.pass().terms.balances, |terms| terms.rollover);
        Some(PassWindow { number, in_force })
    }

    /// Whether an import has replaced a window that has since turned out to begin after it. It is then granted afresh.
    fn was_replaced_early(&self, window: &PassWindow) -> bool {
        let start = self.scheduled.window_start(window.number);
        self.imported_until.is_some_and(|as_of| window.in_force.since <= as_of && as_of < start)
    }

    /// Takes back what the pass had granted, the first time that it meets an import.
    fn supersede(&self) -> Option<Operation> {
        let record = self.scheduled.record;
        let as_of =
            self.imported_until.filter(|_| record.window.is_some() && record.imported_until < self.imported_until)?;
        Some(Operation::SupersedeAllowance { funding: self.funding(), as_of })
    }

    fn reversal(&self, balance: &BalanceName) -> Option<Operation> {
        let (payment, funding) = (self.payment?, self.funding());
        let own =
            payment.grants.iter().filter(|grant| grant.balance == *balance && grant.funding.as_ref() == Some(&funding));
        lifecycle::reversal_operation(own, payment.is_reversed_in_full(), &funding, &payment.fact.key)
    }

    fn grant(&self, balance: &BalanceName, since: Time) -> Option<Operation> {
        let pass = self.scheduled.pass();
        let size = if Some(since) > self.imported_until { pass.credits(balance) } else { Credits::ZERO };
        let kind = if pass.kind == PassKind::Trial { GrantKind::Trial } else { GrantKind::Allowance };
        let mut grant = NewGrant { funding: Some(self.funding()), ..NewGrant::new(kind, size, since) };
        if let PassOrigin::Payment { payment, lot } = &pass.origin {
            // Lot 0 is that of a subscription's own allowance, which may start in the same second.
            (grant.payment, grant.lot) = (Some(payment.clone()), lot + 1);
        }
        size.is_positive().then_some(Operation::Grant(grant))
    }
}

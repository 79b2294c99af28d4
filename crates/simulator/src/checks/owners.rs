//! Which account of a pair has each subscription, one-time payment and benefit, once something has moved.
//!
//! The rules name the owner of a live subscription. What has ended, or was bought once, belongs to the account that it
//! had when it was first heard of. The model learns that from the database, and from then on it must not change.

use std::collections::BTreeMap;

use tallyhook_sandbox::{InvoiceStatus, Subscription};

use crate::Checked;
use crate::balance::Balance;
use crate::model::View;
use crate::workload::Life;
use crate::world::{World, account_number, partner};

const RECORDS: &str = "
    SELECT key, account_id FROM subscriptions
    UNION ALL SELECT key, account_id FROM payments WHERE subscription IS NULL";
const LINKS: &str = "SELECT key, account_id FROM customers";

/// Something that a customer has, and where it is.
struct Placement {
    id: String,
    buyer: usize,
    found: Option<usize>,
    /// None if it may be on either account of the pair.
    expected: Option<usize>,
}

impl World {
    pub fn check_owners(&mut self) -> Checked {
        for Placement { id, buyer, found, expected } in self.placements() {
            let pair = [buyer, partner(buyer)];
            // What had no record was only assumed to be where it was. It may have been waiting for a link.
            let was_recorded = !self.journal.unrecorded.remove(&id);
            self.journal.unrecorded.extend(found.is_none().then(|| id.clone()));
            let expected = expected.filter(|&it| was_recorded || self.accounts[it].life == Life::InUse);
            // Nothing is recorded for a deleted account, nor for an invoice that nobody has paid.
            let deleted = pair.into_iter().find(|&one| self.accounts[one].life != Life::InUse);
            let owner = found.or(deleted).or(expected).unwrap_or(buyer);
            ensure!(pair.contains(&owner), buyer, "{id} has gone to account {owner}");
            ensure!(expected.is_none_or(|it| it == owner), buyer, "{id} is on account {owner}, not {expected:?}");
            let before = self.journal.owners.insert(id.clone(), owner).unwrap_or(buyer);
            if before != owner {
                self.history.tally.count("Operators", "something is found on the other account");
                let [from, to] = self.accounts.get_disjoint_mut([before, owner]).expect("they differ");
                from.wallets.0.iter_mut().zip(&mut to.wallets.0).for_each(|(from, to)| from.hand_over(&id, to));
            }
        }
        Ok(())
    }

    fn placements(&mut self) -> Vec<Placement> {
        let rows = [self.stage.sql(RECORDS), self.stage.sql(LINKS)].concat();
        let recorded: BTreeMap<&str, usize> = (rows.iter())
            .filter_map(|row| {
                Some((row["key"].as_str()?.split_once(':')?.1, account_number(row["account_id"].as_str()?)?))
            })
            .collect();
        let (journal, accounts, outside) = (&self.journal, &self.accounts, self.stage.outside());
        let truth = outside.sandbox.truth();
        let in_use = |account: usize| accounts[account].life == Life::InUse;
        let mut placements = Vec::new();
        for (customer, &buyer) in journal.buyers.iter().filter(|&(_, &buyer)| journal.last_move(buyer).is_some()) {
            let (link, own) = (journal.links.get(customer).copied(), &truth.customers[customer]);
            let mut place = |id: &str, found: Option<&usize>, expected| {
                placements.push(Placement { id: id.to_owned(), buyer, found: found.copied(), expected });
            };
            for subscription in own.subscriptions.iter().map(|id| &truth.subscriptions[id]) {
                if !(View { truth, journal, account: buyer, balance: Balance::Credits, now: 0 }).is_ours(subscription) {
                    continue;
                }
                let before = journal.owners.get(&subscription.id).copied();
                let named = link.or_else(|| named_account(subscription));
                let expected = match subscription.ended_at {
                    None if !in_use(buyer) || !in_use(partner(buyer)) => before,
                    None => named.or(before),
                    // One that Stripe cancelled for a failed payment is live until its paid time ends.
                    Some(_) => before
                        .filter(|&before| named.is_none_or(|named| named == before))
                        .filter(|_| subscription.ended_at <= Some(journal.last_quiet_point()))
                        // A late event takes it along while its customer is linked elsewhere, however briefly.
                        .filter(|_| journal.last_move(buyer) < Some(journal.last_quiet_point())),
                };
                place(&subscription.id, recorded.get(&*subscription.id), expected);
            }
            for invoice in own.invoices.iter().map(|id| &truth.invoices[id]) {
                if invoice.subscription.is_none() && invoice.status == InvoiceStatus::Paid {
                    let by_checkout = || recorded.get(invoice.checkout.as_deref()?);
                    let found = recorded.get(&*invoice.id).or_else(by_checkout);
                    place(&invoice.id, found, journal.owners.get(&invoice.id).copied().filter(|_| found.is_some()));
                }
            }
            // A benefit without a subscription follows its customer.
            place(customer, recorded.get(&**customer), link.filter(|&link| in_use(link) && in_use(partner(link))));
        }
        placements
    }
}

fn named_account(subscription: &Subscription) -> Option<usize> {
    let mut names = ["account_id", "user_id", "userId"].into_iter();
    account_number(names.find_map(|name| subscription.metadata.get(name))?.as_str()?)
}

//! The two halves of a handover. Each touches one account, and the table `handovers` holds the records in between.

use billing::operation::{Operation, Operations};
use billing::{AccountId, BalanceName, Key};

use super::entries::{Cause, EntryKind, NewEntry, Source};
use super::ledger::{Apply, Ledger, write_entry};
use super::sql;
use crate::ports::Statement;
use crate::store::Query;
use crate::store::bind::Json;

/// What leaves an account, and how the account stood when that was decided.
pub struct Departure<'a> {
    /// The key of a subscription or a benefit, `payment:` and the key of a one-time payment, `pass:` and the id of a
    /// pass that was given, or `account:` and the id of the account for what it has apart from all those.
    pub subject: &'a Key,
    pub to: &'a AccountId,
    /// That of the subscription, if the account has the subscription itself and not only records that belong to it.
    pub revision: Option<i64>,
    pub is_deleted: bool,
}

/// Lists the balances that a handover of the subject touches. Each gets entries of its own.
pub fn balances(account: &AccountId, subject: &Key) -> Query<BalanceName> {
    statement!(sql::HandoverBalances { account, subject }).into()
}

pub fn subject_of_payment(payment: &Key) -> Key {
    Key::new("payment", payment.as_str())
}

/// The subject that takes the account's own credits, its debt and its having had a trial.
pub fn subject_of_account(account: &AccountId) -> Key {
    Key::new("account", account.as_str())
}

/// Deletes the provider's objects that leave with the subject. In the directory, it deletes their stubs.
pub fn clear_records(account: &AccountId, subject: &Key) -> [Statement; 4] {
    [
        statement!(sql::HandoverClearReversals { account, subject }),
        statement!(sql::HandoverClearPayments { account, subject }),
        statement!(sql::HandoverClearBenefits { account, subject }),
        statement!(sql::HandoverClearSubscription { account, subject }),
    ]
}

fn transfer(subject: &Key) -> NewEntry<'static> {
    let (source, id) = (Source::of(Cause::Handover), subject.id().to_owned());
    let source = match subject.provider() {
        "account" => source,
        "pass" => Source { pass: Some(id), ..source },
        "payment" => {
            let payment = Key::from(id);
            Source { provider: Some(payment.provider().into()), payment: Some(payment.id().into()), ..source }
        }
        provider => Source { provider: Some(provider.into()), subscription: Some(id), ..source },
    };
    NewEntry::new(EntryKind::Transfer, source)
}

impl Ledger<'_> {
    /// Puts all that the account has of the subject into the handover. `notify` says whether the app listens.
    pub fn send(&mut self, departure: &Departure<'_>, balances: &[BalanceName], notify: bool) {
        let (account, now, &Departure { subject, to, revision, is_deleted }) = (self.account, self.now, departure);
        self.batch.add(statement!(sql::HandoverLeave {
            account,
            subject,
            revision,
            is_deleted,
            balances: Json(balances)
        }));
        // A deleted account never changes.
        let changing = if is_deleted { &[] } else { balances };
        let mut expiries = Operations::default();
        for balance in changing {
            // The credits of a hold that has expired are the subscription's again, and must leave with it.
            expiries.add(balance, [Operation::ExpireHolds, Operation::ExpireAll]);
        }
        self.carry_out(&expiries, None);
        self.batch.add(statement!(sql::HandoverSendRecords { account, subject, to, now }));
        self.batch.add(statement!(sql::HandoverSendOwn { account, subject, to }));
        self.batch.add(statement!(sql::HandoverSendGrants { account, subject, to, is_deleted }));
        for balance in changing {
            let nonce = write_entry!(self, &transfer(subject), sql::HandoverSendCredits { balance, subject });
            self.batch.add(statement!(sql::HandoverClearGrants { account, balance, subject }));
            self.apply(nonce, Apply::Take);
            self.note_change(nonce, notify);
        }
        if is_deleted {
            self.batch.add(statement!(sql::HandoverClearGrants { account, balance: None::<&str>, subject }));
        }
        self.batch.add(statement!(sql::HandoverEndPass { account, subject, now }));
        self.batch.add(statement!(sql::HandoverClearPasses { account, subject }));
        self.batch.extend(clear_records(account, subject));
        self.batch.add(statement!(sql::HandoverClearWindow { account, subject }));
        self.retire_grants();
        self.owe_totals();
    }

    /// Takes in all that is on its way to the account for the subject. It is safe to repeat.
    pub fn receive(&mut self, subject: &Key, balances: &[BalanceName], notify: bool) {
        let account = self.account;
        self.batch.add(statement!(sql::HandoverGuardBalances { account, subject, balances: Json(balances) }));
        self.batch.add(statement!(sql::HandoverArrive { account, subject }));
        self.batch.add(statement!(sql::HandoverReceiveSubscription { account, subject }));
        self.batch.add(statement!(sql::HandoverReceivePayments { account, subject }));
        self.batch.add(statement!(sql::HandoverReceiveReversals { account, subject }));
        self.batch.add(statement!(sql::HandoverReceiveBenefits { account, subject }));
        self.batch.add(statement!(sql::HandoverReceivePasses { account, subject }));
        self.batch.add(statement!(sql::HandoverReceiveTrial { account, subject }));
        for balance in balances {
            let nonce = write_entry!(self, &transfer(subject), sql::HandoverReceiveCredits { balance, subject });
            self.batch.add(statement!(sql::HandoverReceiveGrants { account, balance, subject }));
            self.batch.add(statement!(sql::HandoverReceiveDebt { account, balance, subject }));
            self.note_change(nonce, notify);
            self.repay_debt(Some(balance));
        }
        self.batch.add(statement!(sql::HandoverFinish { account, subject }));
        self.retire_grants();
        self.owe_totals();
    }
}

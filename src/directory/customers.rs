//! The links between the providers' customers and accounts.

use billing::facts::Customer;
use billing::owner::LinkedBy;
use billing::time::Time;
use billing::{AccountId, Key};
use serde::Deserialize;

use super::sql;
use crate::ports::Statement;
use crate::store::Query;
use crate::store::bind::{Json, Word};

#[derive(Clone, Debug, Deserialize)]
pub struct LinkedCustomer {
    pub provider: String,
    pub id: String,
    pub email: Option<String>,
    pub linked_by: LinkedBy,
    pub deleted: bool,
}

/// A link that is already there keeps its account, and a deleted account gets none.
pub fn link(customer: &Customer, account: &AccountId, by: LinkedBy, now: Time) -> Statement {
    let email = customer.email.as_deref().map(searchable);
    statement!(sql::CustomerLink {
        key: customer.key,
        account,
        linked_by: Word(by),
        email,
        deleted: customer.deleted,
        now
    })
}

pub fn link_by_operator(customer: &Key, account: &AccountId, now: Time) -> Statement {
    statement!(sql::CustomerLinkByOperator { key: customer, account, now })
}

/// Raises if an operator has given the customer to another account.
pub fn claim(customer: &Key, account: &AccountId, now: Time) -> Statement {
    statement!(sql::CustomerClaim { key: customer, account, now })
}

/// An e-mail address as it is stored and searched for.
pub fn searchable(email: &str) -> String {
    email.trim().to_lowercase()
}

pub fn account_of(customer: &Key) -> Query<AccountId> {
    statement!(sql::CustomerAccount { key: customer }).into()
}

/// Lists the account's customers, oldest first.
pub fn of_account(account: &AccountId, limit: Option<i64>) -> Query<LinkedCustomer> {
    statement!(sql::CustomersOfAccount { account, limit }).into()
}

/// Gives a row for each of the accounts, with the address that the list of accounts shows.
pub fn emails(accounts: &[&AccountId]) -> Query<Option<String>> {
    statement!(sql::CustomerEmails { accounts: Json(accounts) }).into()
}

//! Reading and erasing an account.

use billing::standing::{BalanceRecord, Standing};
use billing::terms::Terms;
use billing::time::Time;
use billing::{AccountId, BalanceName, Key, balance_rules};
use serde::{Deserialize, Serialize};

use super::sql;
use crate::ports::{Param, Statement};
use crate::store::bind::{Bind, Json};
use crate::store::{Batch, Query};

/// Whether a request may go ahead.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Gate {
    Ready,
    /// The account must be settled first.
    Due,
    Deleted,
}

#[derive(Debug, Deserialize)]
pub struct AccountState {
    pub gate: Gate,
    pub standing: Option<Standing>,
    pub balances: Vec<BalanceRecord>,
    pub revision: i64,
}

/// Marks a request as the app's own use of an account, which is what earns free and daily credits.
/// It describes the free plan, so that the gate can tell whether the account is owed something by it.
#[derive(Clone, Serialize)]
pub struct Usage {
    has_credits: bool,
    /// JSON text, to be compared with what is stored.
    rules: String,
}

impl Usage {
    pub fn new(free_plan: &Terms) -> Self {
        let rules = serde_json::to_string(&balance_rules::of_free_plan(free_plan)).unwrap_or_default();
        Self { has_credits: free_plan.has_credits(), rules }
    }
}

impl Bind for Usage {
    fn bind(&self) -> Param {
        Json(self).bind()
    }
}

pub fn state(account: &AccountId, now: Time, usage: Option<&Usage>) -> Query<AccountState> {
    statement!(sql::AccountState { account, now, usage }).into()
}

pub fn gate(account: &AccountId, now: Time, usage: Option<&Usage>) -> Query<Gate> {
    statement!(sql::AccountCheckGate { account, now, usage }).into()
}

pub fn balance_names(account: &AccountId) -> Query<BalanceName> {
    statement!(sql::AccountBalanceNames { account }).into()
}

/// Has a row if the account has ever been stored.
pub fn find(account: &AccountId) -> Query<AccountId> {
    statement!(sql::AccountFind { account }).into()
}

/// Lists those of the keys under which the account has stored nothing.
pub fn lacks(account: &AccountId, keys: &[Key]) -> Query<Key> {
    statement!(sql::AccountLacks { account, keys: Json(keys) }).into()
}

pub fn benefit_keys(account: &AccountId) -> Query<Key> {
    statement!(sql::AccountBenefitKeys { account }).into()
}

/// Makes every request that has loaded the account before this lose its commit.
pub fn fence(account: &AccountId) -> Statement {
    statement!(sql::AccountFence { account })
}

pub fn make_due(account: &AccountId) -> Statement {
    statement!(sql::AccountMakeDue { account })
}

pub fn skip(account: &AccountId, until: Time) -> Statement {
    statement!(sql::SkipUntil { account, until })
}

/// Erases what is personal and keeps the amounts. A guard refuses it if the account has changed since `version`.
pub fn erase(batch: &mut Batch, account: &AccountId, version: i64, now: Time) {
    batch.add(statement!(sql::EraseAccount { account, version, now }));
    batch.add(statement!(sql::EraseGuard { account }));
    batch.add(statement!(sql::EraseEntryTexts { account }));
    batch.add(statement!(sql::EraseHoldSpenders { account }));
    batch.add(statement!(sql::EraseUsageKeys { account }));
    batch.add(statement!(sql::EraseUsageKeepAmounts { account }));
    batch.add(statement!(sql::TotalsAddRevenue { account }));
    batch.add(statement!(sql::EraseListing { account }));
    batch.add(statement!(sql::TotalsOwe { account }));
    batch.add(statement!(sql::EraseCaps { account }));
    batch.add(statement!(sql::ErasePasses { account }));
    batch.add(statement!(sql::EraseOverages { account }));
    batch.add(statement!(sql::EraseRecharges { account }));
    batch.add(statement!(sql::EraseCharges { account }));
    batch.add(statement!(sql::EraseNotices { account }));
    batch.add(statement!(sql::EraseSubscriptionCustomers { account }));
    batch.add(statement!(sql::EraseCheckoutDrafts { account }));
    batch.add(statement!(sql::EraseBenefits { account }));
    batch.add(statement!(sql::EraseBenefitCustomers { account }));
    batch.add(statement!(sql::EraseCustomerRequests { account }));
}

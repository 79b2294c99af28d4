//! The lists and reports that are about all accounts. They read totals, and never a ledger.

use billing::access::Status;
use billing::standing::SubscriptionView;
use billing::time::Time;
use billing::{AccountId, BalanceName, Credits, Money};
use serde::Deserialize;

use super::sql;
use crate::store::Query;
use crate::store::bind::Word;

#[derive(Debug, Deserialize)]
pub struct Listing {
    pub id: AccountId,
    pub plan: String,
    pub subscription: Option<SubscriptionView>,
    pub email: Option<String>,
}

/// What is `None` lets every account through.
pub struct AccountFilter {
    pub status: Option<Status>,
    pub plan: Option<String>,
    pub ending: Option<bool>,
    pub after: Option<String>,
}

#[derive(Debug, Deserialize)]
pub struct MonthOfCredits {
    pub balance: BalanceName,
    pub opening: Credits,
    pub closing: Credits,
    pub changes: CreditChanges,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct CreditChanges {
    pub allowance: Credits,
    pub purchased: Credits,
    pub bonus: Credits,
    pub imported: Credits,
    pub used: Credits,
    pub held: Credits,
    pub expired: Credits,
    pub reversed: Credits,
    pub revoked: Credits,
    pub transferred: Credits,
    pub uncovered: Credits,
}

impl MonthOfCredits {
    /// Adds the same month of the same balance in another database.
    pub fn add(&mut self, other: &Self) {
        let (sum, part) = (&mut self.changes, &other.changes);
        self.opening += other.opening;
        self.closing += other.closing;
        sum.allowance += part.allowance;
        sum.purchased += part.purchased;
        sum.bonus += part.bonus;
        sum.imported += part.imported;
        sum.used += part.used;
        sum.held += part.held;
        sum.expired += part.expired;
        sum.reversed += part.reversed;
        sum.revoked += part.revoked;
        sum.transferred += part.transferred;
        sum.uncovered += part.uncovered;
    }
}

#[derive(Debug, Deserialize)]
pub struct Revenue {
    pub plan: String,
    pub currency: String,
    pub subscriptions: i64,
    /// A year's amount is kept, so that an annual price is not rounded for each subscriber or each shard.
    pub yearly: Money,
}

impl Revenue {
    /// To the nearest minor unit.
    pub fn monthly(&self) -> Money {
        Money((self.yearly.0 + 6) / 12)
    }
}

/// Lists by id. `free` is the name of the free plan.
pub fn accounts(filter: &AccountFilter, free: &str, limit: i64) -> Query<Listing> {
    let AccountFilter { plan, ending, .. } = filter;
    let (status, after) = (filter.status.map(Word), filter.after.as_deref().unwrap_or_default());
    // The statements have the same parameters. Each walks the index that suits one filter best.
    macro_rules! through {
        ($file:ident) => {
            statement!(sql::$file { status, plan, ending, after, free, limit })
        };
    }
    match filter {
        AccountFilter { ending: Some(true), .. } => through!(ListingsEnding),
        AccountFilter { status: Some(_), .. } => through!(ListingsByStatus),
        AccountFilter { plan: Some(_), .. } => through!(ListingsByPlan),
        _ => through!(ListingsById),
    }
    .into()
}

/// `month` is the start of one.
pub fn credits(month: Time) -> Query<MonthOfCredits> {
    statement!(sql::ReportCredits { month }).into()
}

pub fn revenue() -> Query<Revenue> {
    statement!(sql::ReportRevenue {}).into()
}

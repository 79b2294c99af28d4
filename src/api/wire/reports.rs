//! Usage, the list of accounts, the reports and the audit log.

use billing::access::Status;
use billing::time::{DAY, Time, parse_day};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use super::input::{BalanceName, Id};
use crate::account::usage::{self, UsageFilter};
use crate::api::csv::Row;
use crate::directory::{audit_log, reports};
use crate::error::{Error, Result};
use crate::wire::account::SubscriptionStatus;
use crate::wire::timestamp::Timestamp;

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Formatting {
    /// A CSV file has a header row, up to 10,000 rows, and the `next` of a list in the header `Next-Cursor`.
    #[param(inline)]
    format: Option<Format>,
}

#[derive(PartialEq, Eq, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
enum Format {
    Json,
    Csv,
}

impl Formatting {
    pub fn is_csv(&self) -> bool {
        self.format == Some(Format::Csv)
    }
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct UsageFilters {
    /// A UTC date, and inclusive. If left out, the first day of the month of `until`.
    #[param(format = Date)]
    since: Option<String>,
    /// A UTC date, and inclusive. If left out, the last day of this month.
    #[param(format = Date)]
    until: Option<String>,
    /// `credits` if left out.
    #[param(value_type = Option<String>)]
    balance: Option<BalanceName>,
    /// `day` if left out.
    #[param(inline)]
    by: Option<UsageDimension>,
}

#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
enum UsageDimension {
    Day,
    Reason,
    Spender,
}

impl UsageFilters {
    pub fn filter(self, now: Time) -> Result<UsageFilter> {
        let day = |field: &str, text: Option<String>| {
            let invalid = || Error::Invalid(format!("`{field}` must be a date such as 2027-03-10"));
            text.map(|text| parse_day(&text).ok_or_else(invalid)).transpose()
        };
        let (since, until) = (day("since", self.since)?, day("until", self.until)?);
        if since.zip(until).is_some_and(|(since, until)| since > until) {
            return Err(Error::Invalid("`since` is after `until`".into()));
        }
        let until = until.unwrap_or_else(|| now.month_start().plus_months(1).plus(-DAY));
        let by = match self.by {
            Some(UsageDimension::Day) | None => usage::Dimension::Day,
            Some(UsageDimension::Reason) => usage::Dimension::Reason,
            Some(UsageDimension::Spender) => usage::Dimension::Spender,
        };
        let since = since.unwrap_or_else(|| until.min(now).month_start());
        Ok(UsageFilter { balance: self.balance.unwrap_or_default().0, by, since, until })
    }
}

#[derive(Serialize, ToSchema)]
pub struct Usage {
    /// The days with use, oldest first, or the 10,000 reasons or spenders that used most.
    pub data: Vec<UsageRow>,
    /// Each spender counts a spend in full, and this counts it once.
    pub total: i64,
}

#[derive(Serialize, ToSchema)]
pub struct UsageRow {
    /// The day, the reason or the spender. Null for none.
    #[schema(required)]
    key: Option<String>,
    used: i64,
}

impl Row for UsageRow {
    const COLUMNS: &str = "key used";
}

impl From<usage::UsageRow> for UsageRow {
    fn from(row: usage::UsageRow) -> Self {
        Self { key: row.key, used: row.used.0 }
    }
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct AccountFilters {
    /// That of the account's subscription.
    #[param(value_type = Option<SubscriptionStatus>)]
    status: Option<Status>,
    plan: Option<String>,
    /// Whether the subscription is set to cancel.
    ending: Option<bool>,
}

impl AccountFilters {
    pub fn filter(self, after: Option<String>) -> reports::AccountFilter {
        let plan = self.plan.map(|plan| plan.trim().to_owned()).filter(|plan| !plan.is_empty());
        reports::AccountFilter { status: self.status, plan, ending: self.ending, after }
    }
}

/// All but `id`, `plan` and `email` are of the account's subscription, and are null if it has none.
#[derive(Serialize, ToSchema)]
pub struct AccountSummary {
    id: String,
    plan: String,
    #[schema(required)]
    status: Option<SubscriptionStatus>,
    #[schema(required)]
    provider: Option<String>,
    #[schema(required)]
    subscription: Option<String>,
    #[schema(required)]
    paid_through: Option<Timestamp>,
    #[schema(required)]
    cancel_at: Option<Timestamp>,
    #[schema(required)]
    grace_until: Option<Timestamp>,
    #[schema(required)]
    email: Option<String>,
}

impl Row for AccountSummary {
    const COLUMNS: &str = "id plan status provider subscription paid_through cancel_at grace_until email";
}

impl From<reports::Listing> for AccountSummary {
    fn from(listing: reports::Listing) -> Self {
        let shown = listing.subscription.as_ref();
        Self {
            id: listing.id.into(),
            plan: listing.plan,
            status: shown.map(|view| view.status.into()),
            provider: shown.map(|view| view.provider.clone()),
            subscription: shown.map(|view| view.id.clone()),
            paid_through: shown.and_then(|view| view.paid_through).map(Into::into),
            cancel_at: shown.and_then(|view| view.cancel_at).map(Into::into),
            grace_until: shown.and_then(|view| view.grace_until).map(Into::into),
            email: listing.email,
        }
    }
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Month {
    /// In UTC, such as `2027-03`. This month if left out.
    #[param(pattern = "^[0-9]{4}-(0[1-9]|1[0-2])$")]
    month: Option<String>,
}

impl Month {
    pub fn start(&self, now: Time) -> Result<Time> {
        let start =
            self.month.as_ref().map_or(Some(now.month_start()), |month| parse_day(&format!("{}-01", month.trim())));
        start.ok_or_else(|| Error::Invalid("`month` must be a month such as 2027-03".into()))
    }
}

#[derive(Serialize, ToSchema)]
pub struct CreditsReport {
    pub month: String,
    pub data: Vec<MonthOfCredits>,
}

/// One balance of all accounts. The signed changes lead from `opening` to `closing`, which are `available − debt`.
#[derive(Serialize, ToSchema)]
pub struct MonthOfCredits {
    balance: String,
    opening: i64,
    closing: i64,
    allowance: i64,
    purchased: i64,
    bonus: i64,
    imported: i64,
    /// Spends and captures, less their refunds.
    used: i64,
    /// What open holds have set aside since the month began.
    held: i64,
    expired: i64,
    /// Refunds and disputes, net of all restorations.
    reversed: i64,
    revoked: i64,
    /// Moves between accounts. It is 0 unless one was under way when a month ended.
    transferred: i64,
    /// Use that no balance paid for. It is no change of the credits.
    uncovered: i64,
}

impl Row for MonthOfCredits {
    const COLUMNS: &str = "balance opening closing allowance purchased bonus imported used held expired reversed revoked \
                           transferred uncovered";
}

impl From<reports::MonthOfCredits> for MonthOfCredits {
    fn from(reports::MonthOfCredits { balance, opening, closing, changes }: reports::MonthOfCredits) -> Self {
        Self {
            balance: balance.into(),
            opening: opening.0,
            closing: closing.0,
            allowance: changes.allowance.0,
            purchased: changes.purchased.0,
            bonus: changes.bonus.0,
            imported: changes.imported.0,
            used: changes.used.0,
            held: changes.held.0,
            expired: changes.expired.0,
            reversed: changes.reversed.0,
            revoked: changes.revoked.0,
            transferred: changes.transferred.0,
            uncovered: changes.uncovered.0,
        }
    }
}

#[derive(Serialize, ToSchema)]
pub struct RevenueReport {
    pub data: Vec<Revenue>,
}

/// The subscriptions to one plan in one currency that are active or in grace.
#[derive(Serialize, ToSchema)]
pub struct Revenue {
    plan: String,
    currency: String,
    subscriptions: i64,
    /// Monthly recurring revenue, in minor units.
    mrr: i64,
}

impl Row for Revenue {
    const COLUMNS: &str = "plan currency subscriptions mrr";
}

impl From<reports::Revenue> for Revenue {
    fn from(row: reports::Revenue) -> Self {
        Self { mrr: row.monthly().0, plan: row.plan, currency: row.currency, subscriptions: row.subscriptions }
    }
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct AuditFilters {
    #[param(value_type = Option<String>)]
    pub account_id: Option<Id>,
}

/// A write that was made with an admin key.
#[derive(Serialize, ToSchema)]
pub struct AuditRecord {
    id: String,
    created_at: Timestamp,
    method: String,
    path: String,
    #[schema(required)]
    account_id: Option<String>,
    /// The name that the key begins with.
    #[schema(required)]
    actor: Option<String>,
    /// That of the reply. Null if the request did not get as far as one, and may or may not have written.
    #[schema(required)]
    status: Option<u16>,
}

impl Row for AuditRecord {
    const COLUMNS: &str = "id created_at method path account_id actor status";
}

impl From<audit_log::AuditRecord> for AuditRecord {
    fn from(audit_log::AuditRecord { id, created_at, write, status }: audit_log::AuditRecord) -> Self {
        Self {
            id: id.to_string(),
            created_at: created_at.into(),
            method: write.method,
            path: write.path,
            account_id: write.account_id.map(Into::into),
            actor: write.actor,
            status,
        }
    }
}

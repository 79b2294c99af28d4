//! An account's use, and the lists and reports that are about all accounts.

use billing::time::Time;
use billing::{AccountId, Credits};

use super::totals::catch_up;
use crate::App;
use crate::account::totals::add_page;
use crate::account::usage::{self, UsageFilter, UsageRow};
use crate::directory::reports::{self, AccountFilter, Listing, MonthOfCredits, Revenue};
use crate::error::Result;
use crate::store::Batch;

/// Gives the rows and their total. It is one round trip, unless more than a page of entries is not in the totals yet.
pub async fn usage(app: &App, account: &AccountId, filter: &UsageFilter) -> Result<(Vec<UsageRow>, Credits)> {
    // Each turn makes progress and uses a call, so it ends.
    loop {
        let mut batch = Batch::default();
        let is_up_to_date = add_page(&mut batch, account);
        let (list, total) = (batch.ask(usage::list(account, filter)), batch.ask(usage::total(account, filter)));
        let rows = app.store.run(batch).await?;
        if rows.one(&is_up_to_date)? {
            return Ok((rows.all(&list)?, rows.one(&total)?));
        }
    }
}

pub async fn accounts(app: &App, filter: &AccountFilter, limit: i64) -> Result<Vec<Listing>> {
    catch_up(app).await?;
    let free = &app.settings.policy.free_plan.plan;
    Ok(app.store.all(reports::accounts(filter, free, limit)).await?)
}

pub async fn credits(app: &App, month: Time) -> Result<Vec<MonthOfCredits>> {
    catch_up(app).await?;
    Ok(app.store.all(reports::credits(month)).await?)
}

pub async fn revenue(app: &App) -> Result<Vec<Revenue>> {
    catch_up(app).await?;
    Ok(app.store.all(reports::revenue()).await?)
}

//! An account's use, and the lists and reports that are about all accounts.

use std::collections::BTreeMap;

use billing::time::Time;
use billing::{AccountId, Credits};

use super::totals::catch_up;
use crate::App;
use crate::account::totals::add_page;
use crate::account::usage::{self, UsageFilter, UsageRow};
use crate::directory::customers;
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
    let mut listings = app.store.gather(reports::accounts(filter, &app.settings.policy.free_plan.plan, limit)).await?;
    if app.store.has_shards() {
        // An account that is being moved is in two places for a moment.
        let mut by_id = BTreeMap::new();
        by_id.extend(listings.into_iter().map(|listing| (listing.id.clone(), listing)));
        listings = by_id.into_values().take(usize::try_from(limit).unwrap_or_default()).collect();
        let ids: Vec<_> = listings.iter().map(|listing| &listing.id).collect();
        let emails = app.store.all(customers::emails(&ids)).await?;
        listings.iter_mut().zip(emails).for_each(|(listing, email)| listing.email = email);
    }
    Ok(listings)
}

/// The default balance comes first, and the others by name.
pub async fn credits(app: &App, month: Time) -> Result<Vec<MonthOfCredits>> {
    catch_up(app).await?;
    let mut sums = Vec::<MonthOfCredits>::new();
    let order = |row: &MonthOfCredits| (!row.balance.is_default(), row.balance.as_str().to_owned());
    for part in app.store.gather(reports::credits(month)).await? {
        match sums.binary_search_by_key(&order(&part), order) {
            Ok(index) => sums[index].add(&part),
            Err(index) => sums.insert(index, part),
        }
    }
    Ok(sums)
}

/// It is in the order of the plans, and then of the currencies.
pub async fn revenue(app: &App) -> Result<Vec<Revenue>> {
    catch_up(app).await?;
    let mut sums = Vec::<Revenue>::new();
    for part in app.store.gather(reports::revenue()).await? {
        match sums.binary_search_by_key(&(&part.plan, &part.currency), |sum| (&sum.plan, &sum.currency)) {
            Ok(index) => {
                sums[index].subscriptions += part.subscriptions;
                sums[index].yearly += part.yearly;
            }
            Err(index) => sums.insert(index, part),
        }
    }
    sums.retain(|sum| sum.subscriptions > 0);
    Ok(sums)
}

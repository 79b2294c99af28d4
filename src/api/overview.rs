//! The operator's routes for looking: health, alerts, search, an account's records, counts and the set-up.

use super::call::Call;
use super::reply::{Reply, acknowledged, json, unhealthy};
use super::wire::account_detail::AccountDetail;
use super::wire::alerts::{Alert, AlertFilters};
use super::wire::common::{Acknowledged, List};
use super::wire::health::Health;
use super::wire::input::{Amount, NoFields, Paging, serial};
use super::wire::search::{Match, Search};
use super::wire::setup::Setup;
use super::wire::stats::{Span, Stats};
use crate::error::Result;
use crate::operating::{alerts, health, inspect, search, setup};

/// Check that the database answers
#[utoipa::path(get, path = "/health", operation_id = "health", tag = "operator", security(()), responses((status = 200, body = Acknowledged)))]
pub async fn health(call: Call) -> Result<Reply> {
    let app = call.app;
    Ok(if setup::database_answers(&app).await { acknowledged() } else { unhealthy() })
}

/// Find out whether all is well
///
/// Runs the set-up check, which makes about 20 calls to each provider, so it is not for polling.
#[utoipa::path(get, path = "/v1/admin/health", operation_id = "getHealth", tag = "operator", responses((status = 200, body = Health)))]
pub async fn diagnose(call: Call) -> Result<Reply> {
    let app = call.app;
    Ok(json(&Health::from(health::check(&app).await?)))
}

/// List open alerts
#[utoipa::path(get, path = "/v1/admin/alerts", operation_id = "listAlerts", tag = "operator", params(AlertFilters, Paging), responses((status = 200, body = List<Alert>)))]
pub async fn alerts(call: Call) -> Result<Reply> {
    let (AlertFilters { dismissed }, paging, app) = (call.query()?, call.query::<Paging>()?, call.app);
    let limit = paging.limit()?;
    let open = alerts::list(&app, dismissed == Some(true), paging.cursor(serial)?, limit + 1).await?;
    Ok(json(&List::<Alert>::page(open, limit, |alert| alert.id.clone())))
}

/// Dismiss an alert
///
/// It stays hidden until it has a new cause, or its cause has gone and come back.
#[utoipa::path(post, path = "/v1/admin/alerts/{alert}/dismiss", operation_id = "dismissAlert", tag = "operator", responses((status = 200, body = Acknowledged)))]
pub async fn dismiss(mut call: Call) -> Result<Reply> {
    let NoFields {} = call.json().await?;
    let (id, app) = (serial(&call.param(0)).unwrap_or_default(), call.app);
    alerts::dismiss(&app, id).await.map(|()| acknowledged())
}

/// Search
#[utoipa::path(get, path = "/v1/admin/search", operation_id = "search", tag = "operator", params(Search), responses((status = 200, body = List<Match>)))]
pub async fn search(call: Call) -> Result<Reply> {
    let (Search { q }, app) = (call.query()?, call.app);
    Ok(json(&List::<Match>::whole(search::search(&app, &q).await?)))
}

/// Read an account's customers, checkouts, payments and subscriptions
#[utoipa::path(get, path = "/v1/admin/accounts/{id}", operation_id = "getDossier", tag = "operator", responses((status = 200, body = AccountDetail)))]
pub async fn account(call: Call) -> Result<Reply> {
    let (account, app) = (call.account()?, call.app);
    Ok(json(&AccountDetail::from(inspect::account(&app, &account).await?)))
}

/// Count events by day and outcome
#[utoipa::path(get, path = "/v1/admin/stats", operation_id = "getStats", tag = "operator", params(Span), responses((status = 200, body = Stats)))]
pub async fn stats(call: Call) -> Result<Reply> {
    let (Span { days }, app) = (call.query()?, call.app);
    Ok(json(&Stats::from(inspect::stats(&app, Amount(days.unwrap_or(14)).within("days", 1..=90)?).await?)))
}

/// Check the set-up
#[utoipa::path(get, path = "/v1/admin/setup", operation_id = "checkSetup", tag = "operator", responses((status = 200, body = Setup)))]
pub async fn setup(call: Call) -> Result<Reply> {
    let app = call.app;
    Ok(json(&Setup::from(setup::check(&app).await)))
}

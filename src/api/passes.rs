//! The routes for passes.

use billing::PassId;

use super::call::Call;
use super::reply::{Reply, idempotent, json};
use super::wire::input::NoFields;
use super::wire::passes::{PassReply, PassRequest};
use super::wire::previews::{Forecast, ForecastRequest};
use crate::error::Result;
use crate::operating::previews;
use crate::selling::passes;

/// Give a plan without a payment
///
/// A complimentary plan, a custom contract or a trial with no card.
#[utoipa::path(post, path = "/v1/accounts/{id}/passes", operation_id = "givePass", tag = "selling", request_body = PassRequest, responses((status = 200, body = PassReply)))]
pub async fn give(mut call: Call) -> Result<Reply> {
    let gift = call.json::<PassRequest>().await?.gift()?;
    let (account, key, app) = (call.account()?, call.idempotency_key()?, call.app);
    let given = passes::give(&app, &account, &key, &gift).await?;
    Ok(idempotent(given.replayed, &PassReply::from(given)))
}

/// End a pass now
///
/// Safe to repeat. It gives no money back.
#[utoipa::path(post, path = "/v1/accounts/{id}/passes/{pass}/end", operation_id = "endPass", tag = "selling", responses((status = 200, body = PassReply)))]
pub async fn end(mut call: Call) -> Result<Reply> {
    let NoFields {} = call.json().await?;
    let (account, id, app) = (call.account()?, PassId(call.param(1)), call.app);
    Ok(json(&PassReply::from(passes::end(&app, &account, &id).await?)))
}

/// Preview giving or ending a pass
///
/// Shows the plan and the balances that would result, before any daily allowance is filled. It changes nothing.
#[utoipa::path(post, path = "/v1/admin/accounts/{id}/forecast", operation_id = "forecastAccount", tag = "operator", request_body = ForecastRequest, responses((status = 200, body = Forecast)))]
pub async fn forecast(mut call: Call) -> Result<Reply> {
    let change = call.json::<ForecastRequest>().await?.change()?;
    let (account, app) = (call.account()?, call.app);
    Ok(json(&Forecast::from(previews::after_pass_change(&app, &account, &change).await?)))
}

//! The app's routes for selling.

use billing::sale::CheckoutOptions;

use super::call::Call;
use super::reply::{Reply, json};
use super::wire::input::{Amount, Text};
use super::wire::plans::{Freshness, Plans};
use super::wire::selling::{Checkout, CheckoutRequest, Destination, Portal, PortalRequest};
use crate::error::Result;
use crate::selling::order::Order;
use crate::selling::{checkout, plans, portal, success};

/// List what is on sale
///
/// Cached for up to ten minutes.
#[utoipa::path(get, path = "/v1/plans", operation_id = "listPlans", tag = "selling", params(Freshness), responses((status = 200, body = Plans)))]
pub async fn plans(call: Call) -> Result<Reply> {
    let (Freshness { fresh }, app) = (call.query()?, call.app);
    let free_plan = app.settings.has_free_plan.then(|| app.settings.policy.free_plan.clone());
    Ok(json(&Plans::new(plans::list(&app, fresh == Some(true)).await?, free_plan)))
}

/// Open a checkout
///
/// Safe to repeat. An account that has a subscription is sent to change it or fix its payment, never to buy another.
#[utoipa::path(post, path = "/v1/accounts/{id}/checkouts", operation_id = "openCheckout", tag = "selling", request_body = CheckoutRequest, responses((status = 200, body = Destination)))]
pub async fn open(mut call: Call) -> Result<Reply> {
    let request: CheckoutRequest = call.json().await?;
    let (account, app) = (call.account()?, call.app);
    let order = Order {
        provider: request.provider.map(|name| name.0),
        price: request.price.trimmed("price")?,
        quantity: request.quantity.unwrap_or(Amount(1)).within("quantity", 1..=999_999)?,
        success_url: request.success_url.0,
        cancel_url: request.cancel_url.map(|url| url.0),
        email: request.email.as_ref().map_or(Ok(None), Text::email)?,
        trial_days: Some(request.trial_days.unwrap_or(Amount(0)).within("trial_days", 0..=730)?)
            .filter(|days| *days > 0),
        allow_promotion_codes: request.allow_promotion_codes,
        options: CheckoutOptions {
            currency: request.currency.as_ref().and_then(Text::filled).map(str::to_lowercase),
            customer_ip_address: request.customer_ip_address.as_ref().map_or(Ok(None), Text::ip_address)?,
            trial_without_card: request.trial_without_card.unwrap_or(false),
            automatic_tax: request.automatic_tax.unwrap_or(false),
            save_card: request.save_card.unwrap_or(false),
        },
        replace: request.replace.unwrap_or(false),
        allow_unlisted: request.allow_unlisted.unwrap_or(false),
    };
    Ok(json(&Destination::from(checkout::open(&app, &account, order).await?)))
}

/// Read a checkout
///
/// For the success page. If no event has come yet it asks the provider, so `fulfilled` means that the account shows the purchase.
#[utoipa::path(get, path = "/v1/accounts/{id}/checkouts/{checkout}", operation_id = "getCheckout", tag = "selling", responses((status = 200, body = Checkout)))]
pub async fn read(call: Call) -> Result<Reply> {
    let (account, id, app) = (call.account()?, call.param(1), call.app);
    Ok(json(&Checkout::from(success::read(&app, &account, &id).await?)))
}

/// Open the provider's portal
#[utoipa::path(post, path = "/v1/accounts/{id}/portal", operation_id = "openPortal", tag = "selling", request_body = PortalRequest, responses((status = 200, body = Portal)))]
pub async fn portal(mut call: Call) -> Result<Reply> {
    let PortalRequest { return_url, provider, subscription } = call.json().await?;
    let (account, app) = (call.account()?, call.app);
    let (provider, subscription) = (provider.as_ref().map(Text::as_str), subscription.as_ref().map(Text::as_str));
    Ok(json(&Portal { url: portal::open(&app, &account, &return_url.0, provider, subscription).await? }))
}

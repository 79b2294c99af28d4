//! The routes.

mod accounts;
mod auditing;
mod call;
mod caps;
mod checkouts;
mod csv;
mod events;
mod merges;
pub mod openapi;
mod operations;
mod overview;
mod passes;
mod recharges;
mod reply;
mod reports;
mod shards;
mod spend_batches;
mod subscriptions;
mod webhooks;
mod wire;

use std::sync::LazyLock;

use axum::Router;
use axum::body::Body;
use axum::extract::RawPathParams;
use axum::extract::rejection::RawPathParamsRejection;
use axum::routing::{MethodFilter, MethodRouter, on};
use http::{Request, Response};
use serde_json::json;
use tower_service::Service;

use self::call::{Call, Key};
use self::reply::Reply;
use crate::App;
use crate::app::queue;
use crate::error::{Error, Result};
use crate::ports::BoxFuture;

/// One type for every handler, so that the router's code is in the wasm once.
type Handler = fn(Call) -> BoxFuture<'static, Result<Reply>>;

macro_rules! routes {
    ($($method:ident $path:literal $key:ident $handler:path;)*) => {
        /// Each route's method and path, for checking the OpenAPI document against.
        pub const ROUTES: &[(&str, &str)] = &[$((stringify!($method), $path)),*];

        fn router() -> Router {
            Router::new()$(.route($path, route(MethodFilter::$method, Key::$key, |call| Box::pin($handler(call)))))*
        }
    };
}

routes! {
    GET "/health" None overview::health;
    POST "/webhooks/stripe" Signature webhooks::stripe;
    POST "/webhooks/polar" Signature webhooks::polar;
    GET "/v1/plans" App checkouts::plans;
    POST "/v1/spends" App spend_batches::spend;
    GET "/v1/accounts/{id}" App accounts::read;
    DELETE "/v1/accounts/{id}" App accounts::delete;
    GET "/v1/accounts/{id}/ledger" App accounts::ledger;
    POST "/v1/accounts/{id}/spends" App accounts::spend;
    POST "/v1/accounts/{id}/spends/{entry}/refund" App accounts::refund;
    POST "/v1/accounts/{id}/grants" App accounts::grant;
    GET "/v1/accounts/{id}/grants" App accounts::grants;
    POST "/v1/accounts/{id}/grants/{entry}/revoke" App accounts::revoke;
    GET "/v1/accounts/{id}/usage" App reports::usage;
    GET "/v1/accounts/{id}/caps" App caps::list;
    PUT "/v1/accounts/{id}/caps/{spender}" App caps::set;
    DELETE "/v1/accounts/{id}/caps/{spender}" App caps::remove;
    PUT "/v1/accounts/{id}/recharges/{balance}" App recharges::set;
    GET "/v1/accounts/{id}/recharges/{balance}" App recharges::read;
    DELETE "/v1/accounts/{id}/recharges/{balance}" App recharges::delete;
    POST "/v1/accounts/{id}/passes" App passes::give;
    POST "/v1/accounts/{id}/passes/{pass}/end" App passes::end;
    POST "/v1/accounts/{id}/holds" App accounts::hold;
    GET "/v1/accounts/{id}/holds/{hold}" App accounts::read_hold;
    POST "/v1/accounts/{id}/holds/{hold}/capture" App accounts::capture;
    POST "/v1/accounts/{id}/holds/{hold}/release" App accounts::release;
    POST "/v1/accounts/{id}/checkouts" App checkouts::open;
    GET "/v1/accounts/{id}/checkouts/{checkout}" App checkouts::read;
    POST "/v1/accounts/{id}/portal" App checkouts::portal;
    POST "/v1/accounts/{id}/subscriptions/{subscription}/cancel" App subscriptions::cancel;
    POST "/v1/accounts/{id}/subscriptions/{subscription}/resume" App subscriptions::resume;
    GET "/v1/admin/accounts" Admin reports::accounts;
    POST "/v1/admin/accounts/{id}/merge" AdminToConfirm merges::merge;
    POST "/v1/admin/accounts/{id}/forecast" AdminToConfirm passes::forecast;
    GET "/v1/admin/reports/credits" Admin reports::credits;
    GET "/v1/admin/reports/revenue" Admin reports::revenue;
    GET "/v1/admin/audit" Admin reports::audit;
    GET "/v1/admin/events" Admin events::list;
    GET "/v1/admin/events/{provider}/{event}" Admin events::read;
    POST "/v1/admin/replays" AdminToConfirm events::replay;
    POST "/v1/admin/links" Admin operations::link;
    POST "/v1/admin/imports" Admin operations::import;
    POST "/v1/admin/reconciliations" Admin operations::reconcile;
    GET "/v1/admin/reconciliations" Admin operations::reconciliations;
    GET "/v1/admin/reconciliations/{run}" Admin operations::reconciliation;
    POST "/v1/admin/accounts/{id}/duplicates" AdminToConfirm operations::resolve_duplicate;
    GET "/v1/admin/accounts/{id}" Admin overview::account;
    GET "/v1/admin/alerts" Admin overview::alerts;
    POST "/v1/admin/alerts/{alert}/dismiss" Admin overview::dismiss;
    GET "/v1/admin/search" Admin overview::search;
    GET "/v1/admin/stats" Admin overview::stats;
    GET "/v1/admin/shards" Admin shards::read;
    POST "/v1/admin/shards/move" Admin shards::move_accounts;
    POST "/v1/admin/shards/export" Admin shards::export;
    POST "/v1/admin/shards/restore" Admin shards::restore;
    GET "/v1/admin/health" AdminEvenIfMisconfigured overview::diagnose;
    GET "/v1/admin/setup" AdminEvenIfMisconfigured overview::setup;
}

static ROUTER: LazyLock<Router> = LazyLock::new(|| {
    router()
        .fallback(|| async { reply::problem(&Error::NotFound("there is no such route".into())).map(Body::from) })
        .method_not_allowed_fallback(|| async { reply::wrong_method().map(Body::from) })
});

fn route(method: MethodFilter, key: Key, handler: Handler) -> MethodRouter {
    on(method, move |params: Result<RawPathParams, RawPathParamsRejection>, request: Request<Body>| async move {
        let (app, path) = (request.extensions().get::<App>().cloned(), request.uri().path().to_owned());
        let mut trail = None;
        let outcome = async {
            let call = Call::admit(key, params.ok().as_ref(), request)?;
            trail.clone_from(&call.trail);
            handler(call).await
        }
        .await;
        if let (Some(app), Err(error)) = (&app, &outcome) {
            app.attend_to(error).await;
        }
        let response = outcome.unwrap_or_else(|error| {
            let response = reply::problem(&error);
            // The app's own refusals, such as having no credits, are its to log.
            if let Some(app) = app.as_ref().filter(|_| response.status().is_server_error() || key == Key::Signature) {
                app.log(
                    "warn",
                    "request",
                    json!({"path": path, "status": response.status().as_u16(), "error": error.to_string()}),
                );
            }
            response
        });
        if let Some((app, trail)) = app.zip(trail) {
            trail.end(&app, &response).await;
        }
        response.map(Body::from)
    })
}

pub async fn handle(app: App, mut request: Request<Body>) -> Response<Vec<u8>> {
    request.extensions_mut().insert(app.clone());
    let Ok(response) = ROUTER.clone().call(request).await;
    queue::enqueue_later(&app);
    let (parts, body) = response.into_parts();
    Response::from_parts(parts, axum::body::to_bytes(body, usize::MAX).await.unwrap_or_default().into())
}

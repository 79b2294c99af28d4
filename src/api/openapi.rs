//! The OpenAPI document. Nothing in the Worker calls this, so none of it is in the wasm.

use billing::MAX_AMOUNT;
use serde_json::{Value, json};
use utoipa::OpenApi;

use super::wire::common::Problem;
use super::{
    accounts, caps, checkouts, events, merges, operations, overview, passes, recharges, reports, shards, spend_batches,
    subscriptions, webhooks,
};
use crate::wire::notification::{BalanceLow, Notification, RechargeFailed};

#[derive(OpenApi)]
#[openapi(
    info(
        title = "Tallyhook",
        description = "Plans and credits from Stripe and Polar payments. Expect new fields, routes and enum values."
    ),
    components(schemas(Problem, Notification, BalanceLow, RechargeFailed)),
    paths(
        accounts::read,
        accounts::delete,
        accounts::ledger,
        accounts::spend,
        spend_batches::spend,
        accounts::refund,
        accounts::grant,
        accounts::grants,
        accounts::revoke,
        reports::usage,
        reports::accounts,
        reports::credits,
        reports::revenue,
        reports::audit,
        merges::merge,
        caps::list,
        caps::set,
        caps::remove,
        recharges::set,
        recharges::read,
        recharges::delete,
        passes::give,
        passes::end,
        passes::forecast,
        accounts::hold,
        accounts::read_hold,
        accounts::capture,
        accounts::release,
        checkouts::plans,
        checkouts::open,
        checkouts::read,
        checkouts::portal,
        subscriptions::cancel,
        subscriptions::resume,
        webhooks::stripe,
        webhooks::polar,
        events::list,
        events::read,
        events::replay,
        operations::link,
        operations::import,
        operations::reconcile,
        operations::reconciliations,
        operations::reconciliation,
        operations::resolve_duplicate,
        overview::health,
        overview::alerts,
        overview::dismiss,
        overview::search,
        overview::account,
        overview::stats,
        overview::diagnose,
        overview::setup,
        shards::read,
        shards::move_accounts,
        shards::export,
        shards::restore,
    )
)]
struct Api;

const KEYED: [&str; 6] = ["spend", "refundSpend", "hold", "grant", "revokeGrant", "givePass"];
/// Each type of notification, with the schema of its body.
const NOTIFICATIONS: [(&str, &str); 3] =
    [("account.updated", "Notification"), ("balance.low", "BalanceLow"), ("recharge.failed", "RechargeFailed")];
const SHORT_TEXT: &str = r"^[^\u0000-\u001f\u007f-\u009f]*$";

/// The routes as their handlers describe them, with what all of them have in common.
pub fn document() -> Value {
    let mut document = json!(Api::openapi());
    document["security"] = json!([{"key": []}]);
    document["components"]["securitySchemes"] = json!({"key": {"type": "http", "scheme": "bearer", "description": "API_KEY, or ADMIN_KEY. Only ADMIN_KEY under /v1/admin."}});
    document["components"]["responses"]["Problem"] = json!({"description": "A refusal or a failure. See `code`.", "content": {"application/problem+json": {"schema": schema("Problem")}}});
    let schemas = &mut document["components"]["schemas"];
    (schemas["Amount"]["minimum"], schemas["Amount"]["maximum"]) = (0.into(), MAX_AMOUNT.into());
    (schemas["Text"]["maxLength"], schemas["Text"]["pattern"]) = (200.into(), SHORT_TEXT.into());
    (schemas["Id"]["maxLength"], schemas["Id"]["pattern"]) = (200.into(), SHORT_TEXT.into());
    schemas["Id"]["minLength"] = 1.into();
    (schemas["Url"]["maxLength"], schemas["Url"]["pattern"]) = (2000.into(), "^https?://[^/?#]".into());
    schemas["BalanceName"]["pattern"] = "^[A-Za-z][A-Za-z0-9_]{0,23}$".into();
    schemas["Spenders"]["maxItems"] = 3.into();
    for (kind, body) in NOTIFICATIONS {
        document["webhooks"][kind]["post"] = json!({
            "summary": "Sent to NOTIFY_URL, signed by Standard Webhooks",
            "security": [],
            "requestBody": {"required": true, "content": {"application/json": {"schema": schema(body)}}},
            "responses": {"200": {"description": "Any 2xx counts as delivered."}},
        });
    }
    for (path, methods) in document["paths"].as_object_mut().into_iter().flatten() {
        for operation in methods.as_object_mut().into_iter().flat_map(|methods| methods.values_mut()) {
            complete(path, operation);
        }
    }
    document.sort_all_objects();
    document
}

fn complete(path: &str, operation: &mut Value) {
    let in_path = path.split('/').filter_map(|segment| segment.strip_prefix('{')?.strip_suffix('}'));
    let mut parameters: Vec<Value> =
        in_path.map(|param| json!({"name": param, "in": "path", "required": true, "schema": schema("Id")})).collect();
    if KEYED.iter().any(|id| operation["operationId"] == *id) {
        parameters.push(json!({
            "name": "Idempotency-Key", "in": "header", "required": true,
            "description": "Scoped to the account. UTF-8 is taken too, but many HTTP libraries cannot send it.",
            "schema": {"type": "string", "minLength": 1, "maxLength": 200, "pattern": "^[ -~]*$"},
        }));
        operation["responses"]["200"]["headers"]["Idempotent-Replayed"] = json!({"description": "`true` if the key had been used for the same request.", "schema": {"type": "string"}});
    }
    parameters.extend(operation["parameters"].as_array().into_iter().flatten().cloned());
    for optional in parameters.iter_mut().filter(|parameter| parameter["required"] == false) {
        optional["allowEmptyValue"] = true.into();
    }
    if parameters.iter().any(|parameter| parameter["name"] == "format") {
        operation["responses"]["200"]["content"]["text/csv"] = json!({"schema": {"type": "string"}});
    }
    operation["parameters"] = parameters.into();
    // A body that may be left out is described as one that may be null, which it may not.
    if let Some(body) = operation.pointer_mut("/requestBody/content/application~1json/schema")
        && let Some(object) = body.pointer("/oneOf/1")
    {
        *body = object.clone();
    }
    operation["responses"]["200"]["description"] = "Done.".into();
    operation["responses"]["default"] = json!({"$ref": "#/components/responses/Problem"});
}

fn schema(name: &str) -> Value {
    json!({"$ref": format!("#/components/schemas/{name}")})
}

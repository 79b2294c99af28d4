//! Replies: JSON, lists, and the one kind of error.

use http::header::{CACHE_CONTROL, CONTENT_TYPE, RETRY_AFTER, WWW_AUTHENTICATE, X_CONTENT_TYPE_OPTIONS};
use http::{HeaderValue, Response, StatusCode};
use serde::Serialize;

use super::wire::common::{Acknowledged, ErrorCode, Problem};
use crate::error::Error;
use crate::store::StoreError;

pub type Reply = Response<Vec<u8>>;

pub const REPLAYED: &str = "idempotent-replayed";

pub fn json(body: &impl Serialize) -> Reply {
    reply(StatusCode::OK, "application/json", serde_json::to_vec(body).unwrap_or_default())
}

pub fn acknowledged() -> Reply {
    json(&Acknowledged { ok: true })
}

pub fn idempotent(replayed: bool, body: &impl Serialize) -> Reply {
    let mut reply = json(body);
    if replayed {
        reply.headers_mut().insert(REPLAYED, HeaderValue::from_static("true"));
    }
    reply
}

pub fn reply(status: StatusCode, content_type: &'static str, body: Vec<u8>) -> Reply {
    let mut reply = Response::new(body);
    *reply.status_mut() = status;
    for (name, value) in
        [(CONTENT_TYPE, content_type), (CACHE_CONTROL, "no-store"), (X_CONTENT_TYPE_OPTIONS, "nosniff")]
    {
        reply.headers_mut().insert(name, HeaderValue::from_static(value));
    }
    reply
}

pub fn problem(error: &Error) -> Reply {
    let problem = problem_of(error);
    let mut reply = refusal(&problem);
    match problem.code {
        ErrorCode::Unavailable => reply.headers_mut().insert(RETRY_AFTER, HeaderValue::from_static("1")),
        ErrorCode::Unauthorized => reply.headers_mut().insert(WWW_AUTHENTICATE, HeaderValue::from_static("Bearer")),
        _ => None,
    };
    reply
}

pub fn problem_of(error: &Error) -> Problem {
    use ErrorCode as Code;
    let (status, code) = match error {
        Error::Invalid(_) => (StatusCode::BAD_REQUEST, Code::InvalidRequest),
        Error::InvalidSignature(_) => (StatusCode::BAD_REQUEST, Code::InvalidSignature),
        Error::Unauthorized(_) => (StatusCode::UNAUTHORIZED, Code::Unauthorized),
        Error::Insufficient { .. } => (StatusCode::PAYMENT_REQUIRED, Code::InsufficientCredits),
        Error::CapReached(_) => (StatusCode::PAYMENT_REQUIRED, Code::CapReached),
        Error::TrialUsed => (StatusCode::CONFLICT, Code::TrialUsed),
        Error::NotFound(_) => (StatusCode::NOT_FOUND, Code::NotFound),
        Error::IdempotencyConflict(_) => (StatusCode::CONFLICT, Code::IdempotencyConflict),
        Error::HoldClosed(_) => (StatusCode::CONFLICT, Code::HoldClosed),
        Error::HoldsOpen => (StatusCode::CONFLICT, Code::HoldsOpen),
        Error::CheckoutOpen(_) => (StatusCode::CONFLICT, Code::CheckoutOpen),
        Error::AlreadySubscribed(_) => (StatusCode::CONFLICT, Code::AlreadySubscribed),
        Error::SubscriptionEnded(_) => (StatusCode::CONFLICT, Code::SubscriptionEnded),
        Error::NoCustomer => (StatusCode::CONFLICT, Code::NoCustomer),
        Error::CustomerLinked(_) => (StatusCode::CONFLICT, Code::CustomerLinked),
        Error::SelectionChanged | Error::OtherChoice(_) => (StatusCode::CONFLICT, Code::SelectionChanged),
        Error::TooLarge(_) => (StatusCode::PAYLOAD_TOO_LARGE, Code::TooLarge),
        Error::Provider(_) => (StatusCode::BAD_GATEWAY, Code::ProviderError),
        Error::NotConfigured(_)
        | Error::Store(
            StoreError::OtherMode | StoreError::NotMigrated | StoreError::OtherLayout | StoreError::NoShards,
        ) => (StatusCode::SERVICE_UNAVAILABLE, Code::NotConfigured),
        Error::Store(StoreError::Internal(_)) => (StatusCode::INTERNAL_SERVER_ERROR, Code::InternalError),
        Error::Contended | Error::Archive(_) | Error::RefundUnderWay(_) | Error::OutOfCalls(_) | Error::Store(_) => {
            (StatusCode::SERVICE_UNAVAILABLE, Code::Unavailable)
        }
    };
    let mut problem = document(status, code, error.to_string());
    match error {
        Error::Insufficient { available, .. } => problem.available = Some(available.0),
        Error::CapReached(cap) => {
            (problem.spender, problem.resets_at) = (Some(cap.spender.clone()), Some(cap.resets_at.into()));
        }
        _ => {}
    }
    problem
}

pub fn wrong_method() -> Reply {
    let status = StatusCode::METHOD_NOT_ALLOWED;
    refusal(&document(status, ErrorCode::InvalidRequest, "this route does not take that method".into()))
}

/// For `/health`, which tells nothing but its status.
pub fn unhealthy() -> Reply {
    problem(&Error::Store(StoreError::Unavailable("health check".into())))
}

fn document(status: StatusCode, code: ErrorCode, detail: String) -> Problem {
    let title = status.canonical_reason().unwrap_or_default();
    Problem { status: status.as_u16(), title, detail, code, available: None, spender: None, resets_at: None }
}

fn refusal(problem: &Problem) -> Reply {
    let status = StatusCode::from_u16(problem.status).unwrap_or(StatusCode::INTERNAL_SERVER_ERROR);
    reply(status, "application/problem+json", serde_json::to_vec(problem).unwrap_or_default())
}

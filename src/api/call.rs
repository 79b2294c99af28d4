//! A request that has shown its key, and the reading of its path, query, headers and body.

use std::sync::Arc;

use axum::body::Body;
use axum::extract::RawPathParams;
use billing::AccountId;
use http::header::{AUTHORIZATION, CONTENT_LENGTH};
use http::request::Parts;
use http::{HeaderMap, Request};
use serde::de::DeserializeOwned;
use sha2::{Digest, Sha256};
use subtle::ConstantTimeEq;

use super::auditing::Trail;
use super::wire::input::{account_id, name};
use crate::App;
use crate::error::{Error, Result};

pub const MAX_BODY: usize = 16 * 1024;
const MAX_DETAIL: usize = 400;

/// What a route asks of its caller.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Key {
    None,
    /// The flow checks it, over the body.
    Signature,
    App,
    Admin,
    /// The admin key, for a route that only previews unless its body has `confirm`.
    AdminToConfirm,
    AdminEvenIfMisconfigured,
}

pub struct Call {
    pub app: App,
    /// There is one if the caller has shown an admin key, unless that is the app's key too and the route is the app's.
    pub trail: Option<Arc<Trail>>,
    params: Vec<String>,
    parts: Parts,
    body: Option<Body>,
}

impl Call {
    /// `params` is `None` if the path is not UTF-8.
    pub fn admit(key: Key, params: Option<&RawPathParams>, request: Request<Body>) -> Result<Self> {
        let (mut parts, body) = request.into_parts();
        let app: App =
            parts.extensions.remove().ok_or_else(|| Error::NotConfigured("the request has no settings".into()))?;
        let settings = &app.settings;
        let shown = |keys: &[String]| {
            bearer(&parts.headers).and_then(|given| keys.iter().find(|key| same(key, given))).cloned()
        };
        let admin_key = match key {
            Key::None | Key::Signature => None,
            Key::App if shown(&settings.api_keys).is_some() => None,
            Key::App => Some(shown(&settings.admin_keys).ok_or(Error::Unauthorized(
                "send `Authorization: Bearer` with API_KEY, which must be set and have 24 characters or more",
            ))?),
            Key::Admin | Key::AdminToConfirm | Key::AdminEvenIfMisconfigured => {
                Some(shown(&settings.admin_keys).ok_or(Error::Unauthorized(
                    "send `Authorization: Bearer` with ADMIN_KEY, which must be set and have 24 characters or more",
                ))?)
            }
        };
        if !matches!(key, Key::None | Key::AdminEvenIfMisconfigured) && !settings.problems.is_empty() {
            return Err(Error::NotConfigured(settings.problems.join("; ")));
        }
        let params = params.ok_or_else(|| Error::Invalid("the path is not percent-encoded UTF-8".into()))?;
        let params: Vec<_> = params.iter().map(|(_, value)| value.to_owned()).collect();
        let trail = admin_key.map(|shown| Arc::new(Trail::new(&parts, &params, &shown, key == Key::AdminToConfirm)));
        Ok(Self { app, trail, params, parts, body: Some(body) })
    }

    pub fn headers(&self) -> &HeaderMap {
        &self.parts.headers
    }

    pub fn param(&self, index: usize) -> String {
        self.params.get(index).cloned().unwrap_or_default()
    }

    pub fn account(&self) -> Result<AccountId> {
        account_id(&self.param(0))
    }

    pub fn idempotency_key(&self) -> Result<String> {
        let key = self
            .headers()
            .get("idempotency-key")
            .ok_or_else(|| Error::Invalid("the Idempotency-Key header is missing".into()))?;
        // The runtime has already replaced the bytes that are not UTF-8, which would make two Latin-1 keys one.
        let key = String::from_utf8_lossy(key.as_bytes());
        if key.contains(char::REPLACEMENT_CHARACTER) {
            return Err(Error::Invalid("Idempotency-Key is not UTF-8".into()));
        }
        name("Idempotency-Key", key.into())
    }

    /// A parameter that is empty counts as left out, as a form sends it.
    pub fn query<T: DeserializeOwned>(&self) -> Result<T> {
        let pairs = self.parts.uri.query().unwrap_or_default().split('&');
        let given = pairs.filter(|pair| pair.split_once('=').is_some_and(|(_, value)| !value.is_empty()));
        let query = given.collect::<Vec<_>>().join("&");
        serde_path_to_error::deserialize(serde_urlencoded::Deserializer::new(form_urlencoded::parse(query.as_bytes())))
            .map_err(|error| invalid(&error))
    }

    pub async fn bytes(&mut self, limit: usize) -> Result<Vec<u8>> {
        let declared = self.headers().get(CONTENT_LENGTH).and_then(|length| length.to_str().ok()?.parse::<u64>().ok());
        if declared.is_some_and(|length| length > limit as u64) {
            return Err(Error::TooLarge(limit));
        }
        let bytes = axum::body::to_bytes(self.body.take().unwrap_or_default(), limit).await;
        bytes.map(Vec::from).map_err(|_| Error::TooLarge(limit))
    }

    /// No body counts as an empty object. A request with an admin key goes into the audit log once this has read it.
    pub async fn json<T: DeserializeOwned>(&mut self) -> Result<T> {
        self.json_within(MAX_BODY).await
    }

    pub async fn json_within<T: DeserializeOwned>(&mut self, limit: usize) -> Result<T> {
        self.json_logged_if(limit, |_| true).await
    }

    /// For work of many requests, of which only a few belong in the audit log.
    pub async fn json_logged_if<T: DeserializeOwned>(&mut self, limit: usize, is_logged: fn(&T) -> bool) -> Result<T> {
        let text = self.text(limit).await?;
        let value = read_object("the body", &text)?;
        if let Some(trail) = self.trail.as_ref().filter(|_| is_logged(&value)) {
            trail.begin(&self.app, &text).await?;
        }
        Ok(value)
    }

    async fn text(&mut self, limit: usize) -> Result<String> {
        let text =
            String::from_utf8(self.bytes(limit).await?).map_err(|_| Error::Invalid("the body is not UTF-8".into()))?;
        Ok(match text.trim_start_matches('\u{feff}').trim() {
            "" => "{}".into(),
            object => object.into(),
        })
    }
}

/// Serde would also read a struct from an array, by the order of its fields.
pub fn read_object<T: DeserializeOwned>(what: &str, text: &str) -> Result<T> {
    if !text.starts_with('{') {
        return Err(Error::Invalid(format!("{what} is not a JSON object")));
    }
    let mut reader = serde_json::Deserializer::from_str(text);
    let value = serde_path_to_error::deserialize(&mut reader).map_err(|error| invalid(&error))?;
    reader.end().map_err(|error| Error::Invalid(format!("{what} is not JSON: {error}")))?;
    Ok(value)
}

fn invalid<E: std::fmt::Display>(error: &serde_path_to_error::Error<E>) -> Error {
    let detail = match error.path().iter().next() {
        Some(field) if field.to_string() != "?" => format!("`{}`: {}", error.path(), error.inner()),
        _ => error.inner().to_string(),
    };
    // The parser quotes the value at fault, however long it is.
    Error::Invalid(detail.chars().take(MAX_DETAIL).collect())
}

fn bearer(headers: &HeaderMap) -> Option<&[u8]> {
    let (scheme, key) = headers.get(AUTHORIZATION)?.as_bytes().split_at_checked("bearer ".len())?;
    scheme.eq_ignore_ascii_case(b"bearer ").then(|| key.trim_ascii())
}

/// Hashed first, so that not even the key's length shows in the time taken.
fn same(key: &str, given: &[u8]) -> bool {
    Sha256::digest(key).ct_eq(&Sha256::digest(given)).into()
}

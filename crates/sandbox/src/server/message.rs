//! An HTTP request as JSON, which is how Node passes it and how the journal keeps it.

use base64::{Engine, prelude::BASE64_STANDARD};
use http::{HeaderMap, Request};
use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize)]
pub(super) struct Message {
    method: String,
    path: String,
    headers: Vec<(String, String)>,
    /// In base64.
    body: String,
}

pub(super) fn pairs(headers: &HeaderMap) -> Vec<(String, String)> {
    headers.iter().map(|(name, value)| (name.to_string(), String::from_utf8_lossy(value.as_bytes()).into())).collect()
}

impl Message {
    pub(super) fn of(request: &Request<Vec<u8>>) -> Self {
        Self {
            method: request.method().to_string(),
            path: request.uri().to_string(),
            headers: pairs(request.headers()),
            body: BASE64_STANDARD.encode(request.body()),
        }
    }

    pub(super) fn forget_key(&mut self) {
        self.headers.retain(|(name, _)| name != "authorization");
    }

    #[cfg(target_arch = "wasm32")]
    pub(super) fn into_request(self) -> Option<Request<Vec<u8>>> {
        let start = Request::builder().method(self.method.as_str()).uri(self.path);
        let head = self.headers.into_iter().fold(start, |head, (name, value)| head.header(name, value));
        head.body(BASE64_STANDARD.decode(self.body).ok()?).ok()
    }
}

//! The sandbox on a loopback port: the two APIs, the control routes and the pages.
//!
//! Only `host` touches sockets and timers. It is tokio in a native program, and Node when built to wasm.

mod control;
mod delivery;
#[cfg_attr(target_arch = "wasm32", path = "node.rs")]
#[cfg_attr(not(target_arch = "wasm32"), path = "native.rs")]
pub(crate) mod host;
mod html;
mod journal;
mod message;
mod pages;

use std::{
    collections::BTreeMap,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
    time::Duration,
};

use http::{Request, Response};
use serde::{Deserialize, Serialize};
use serde_json::json;

use self::host::Host;
use crate::{Event, Sandbox, Time, json::response};

const LARGEST_BODY: usize = 16 << 20;

type Reply = Response<Vec<u8>>;

/// Set through `POST /sandbox/server`.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Options {
    webhook_base: Option<String>,
    deliver: bool,
    clock_url: Option<String>,
    delay_ms: u64,
    outage: bool,
    ticking: bool,
}

struct Shared {
    /// It is changed only through the methods in `journal`, and by moving its clock.
    sandbox: Arc<Mutex<Sandbox>>,
    options: Mutex<Options>,
    /// The events that have left the outbox, to be signed again on request.
    sent: Mutex<BTreeMap<String, Event>>,
    /// The time that the clock URL was last told. Whoever holds it may move the clock and deliver.
    turn: tokio::sync::Mutex<Option<Time>>,
    host: Host,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

fn refusal(status: u16, message: &str) -> Reply {
    response(status, &json!({"error": message}))
}

fn body_too_large() -> Reply {
    refusal(413, "The body is too large, or was cut off.")
}

/// Whether a browser sent this from a page that is not on this machine.
fn is_from_afar(headers: &http::HeaderMap) -> bool {
    headers.get("origin").is_some_and(|origin| delivery::loopback(origin.to_str().unwrap_or_default()).is_none())
}

impl Shared {
    fn new(sandbox: Arc<Mutex<Sandbox>>, host: Host) -> Arc<Self> {
        let turn = tokio::sync::Mutex::default();
        Arc::new(Self { sandbox, options: Mutex::default(), sent: Mutex::default(), turn, host })
    }

    async fn answer(self: Arc<Self>, request: Request<Vec<u8>>) -> Reply {
        if is_from_afar(request.headers()) {
            return refusal(403, "The sandbox answers only pages on this machine.");
        }
        match request.uri().path().split('/').nth(1) {
            Some("stripe" | "polar") => self.call_api(request).await,
            Some("sandbox") => self.control(&request).await.unwrap_or_else(|refused| refusal(400, &refused.0)),
            _ => self.page(&request).await,
        }
    }

    /// The call takes effect halfway through its delay, and its events follow without holding it up.
    async fn call_api(self: Arc<Self>, request: Request<Vec<u8>>) -> Reply {
        let Options { delay_ms, outage, deliver, .. } = *lock(&self.options);
        let arrived = self.host.uptime();
        let delay = Duration::from_millis(delay_ms.min(60_000));
        self.wait_until(arrived + delay / 2).await;
        let second = i64::try_from(self.host.uptime().as_secs()).unwrap_or_default();
        let reply = if outage {
            response(503, &json!({"error": {"type": "api_error", "message": "The service is unavailable."}}))
        } else {
            self.handle(second, request)
        };
        if deliver && !lock(&self.sandbox).outbox.is_empty() {
            let shared = Arc::clone(&self);
            host::spawn(async move { drop(shared.flush(&mut *shared.turn.lock().await).await) });
        }
        self.wait_until(arrived + delay).await;
        reply
    }

    /// A moment that has passed needs no timer, which would wait for its next millisecond.
    async fn wait_until(&self, uptime: Duration) {
        let left = uptime.saturating_sub(self.host.uptime());
        if !left.is_zero() {
            host::sleep(left).await;
        }
    }
}

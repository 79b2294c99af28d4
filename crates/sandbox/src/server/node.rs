//! The server's sockets and timers when it is built to wasm. `dev/sandbox-server.ts` provides them.

use std::{
    net::SocketAddr,
    sync::{
        Arc, Mutex,
        atomic::{AtomicBool, Ordering},
    },
    time::Duration,
};

use http::Request;
use serde::{Deserialize, Serialize};
use serde_json::json;
use wasm_bindgen::prelude::{JsError, JsValue, wasm_bindgen};
pub(super) use wasm_bindgen_futures::spawn_local as spawn;

use super::{
    LARGEST_BODY, Shared, body_too_large,
    journal::Entry,
    lock,
    message::{Message, pairs},
    refusal,
};
use crate::Sandbox;

#[wasm_bindgen(js_namespace = sandboxHost)]
extern "C" {
    #[wasm_bindgen(js_name = now)]
    fn unix_milliseconds() -> f64;
    #[wasm_bindgen(js_name = sleep)]
    async fn sleep_for(milliseconds: f64);
    #[wasm_bindgen(js_name = send)]
    async fn send_to(host: &str, port: u16, request: &str, timeout_ms: f64) -> JsValue;
    #[wasm_bindgen(js_name = record)]
    fn append_to_journal(line: &str);
}

fn real_time() -> Duration {
    Duration::try_from_secs_f64(unix_milliseconds() / 1000.0).unwrap_or_default()
}

/// A line of the journal's file.
#[derive(Serialize, Deserialize)]
struct Line<E> {
    real_time: u64,
    entry: E,
}

pub(super) struct Host {
    started: Duration,
    /// It is off while the journal is replayed, which would otherwise be written a second time.
    is_recording: AtomicBool,
}

impl Host {
    pub(super) fn uptime(&self) -> Duration {
        real_time().saturating_sub(self.started)
    }

    pub(super) fn record(&self, entry: &Entry) {
        if self.is_recording.load(Ordering::Relaxed) {
            append_to_journal(&json!(Line { real_time: real_time().as_secs(), entry }).to_string());
        }
    }
}

pub(super) async fn sleep(duration: Duration) {
    sleep_for(duration.as_secs_f64() * 1000.0).await;
}

/// The answer's status, if one came in time.
pub(super) async fn send(address: SocketAddr, request: Request<Vec<u8>>, timeout: Duration) -> Option<u16> {
    let (host, message) = (address.ip().to_string(), json!(Message::of(&request)).to_string());
    send_to(&host, address.port(), &message, timeout.as_secs_f64() * 1000.0).await.as_string()?.parse().ok()
}

#[wasm_bindgen]
pub struct Server(Arc<Shared>);

#[wasm_bindgen]
impl Server {
    /// With an empty journal it starts at `now`. Otherwise it goes on as if its clock had run in the meantime.
    #[wasm_bindgen(constructor)]
    pub fn new(origin: &str, now: u32, journal: &str) -> Result<Self, JsError> {
        let lines: Vec<Line<Entry>> = journal.lines().map(serde_json::from_str).collect::<Result<_, _>>()?;
        let start = lines.first().map_or(now.into(), |first| first.entry.now);
        let last_written = lines.last().map(|last| last.real_time);
        let host = Host { started: real_time(), is_recording: AtomicBool::new(false) };
        let shared = Shared::new(Arc::new(Mutex::new(Sandbox::new(start))), host);
        if !lines.into_iter().all(|line| shared.replay(line.entry)) {
            return Err(JsError::new("The journal was written by a sandbox that behaves differently."));
        }
        if let Some(last_written) = last_written {
            // Both times are rounded down, so one more second keeps the clock from ever going back.
            let pause = real_time().as_secs().saturating_sub(last_written) + 1;
            let mut sandbox = lock(&shared.sandbox);
            let resumed = sandbox.now().saturating_add_unsigned(pause);
            sandbox.advance_to(resumed);
        }
        shared.host.is_recording.store(true, Ordering::Relaxed);
        shared.set_origin(origin);
        spawn(Arc::clone(&shared).tick());
        Ok(Self(shared))
    }

    /// Takes a [`Message`], and gives the reply's `status`, `headers` and `body`, both as JSON.
    pub async fn answer(&self, message: String) -> String {
        let reply = match serde_json::from_str(&message).ok().and_then(Message::into_request) {
            Some(request) if request.body().len() > LARGEST_BODY => body_too_large(),
            Some(request) => Arc::clone(&self.0).answer(request).await,
            None => refusal(400, "The request cannot be read."),
        };
        let body = String::from_utf8_lossy(reply.body());
        json!({"status": reply.status().as_u16(), "headers": pairs(reply.headers()), "body": body}).to_string()
    }
}

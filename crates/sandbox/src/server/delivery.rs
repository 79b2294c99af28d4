//! Moving the clock and sending events, to loopback addresses only.

use std::{
    net::{IpAddr, Ipv4Addr, SocketAddr},
    sync::Arc,
    time::Duration,
};

use http::{Request, Uri};
use serde::Serialize;
use serde_json::json;

use super::{Options, Shared, host, lock};
use crate::{Action, Made, Refused, Time};

const TIMEOUT: Duration = Duration::from_secs(10);

#[derive(Serialize)]
pub(super) struct Delivery {
    id: String,
    kind: &'static str,
    /// 0 if there was no answer.
    status: u16,
}

/// Where a plain HTTP URL on this machine points.
pub(super) fn loopback(url: &str) -> Option<SocketAddr> {
    let uri: Uri = url.parse().ok()?;
    let address: IpAddr = match uri.host()? {
        "localhost" => Ipv4Addr::LOCALHOST.into(),
        host => host.trim_matches(['[', ']']).parse().ok()?,
    };
    (uri.scheme_str() == Some("http") && address.is_loopback()).then(|| (address, uri.port_u16().unwrap_or(80)).into())
}

/// The answer's status, if one came in time.
async fn send(mut request: Request<Vec<u8>>) -> Option<u16> {
    let address = loopback(&request.uri().to_string())?;
    let host = request.uri().authority()?.as_str().parse().ok()?;
    request.headers_mut().insert("host", host);
    *request.uri_mut() = request.uri().path_and_query()?.clone().into();
    host::send(address, request, TIMEOUT).await
}

impl Shared {
    /// Plays an action. Time moves an instant at a time, so that each event is delivered at its own.
    pub(super) async fn perform(&self, action: Action) -> Result<(Made, Vec<Delivery>), Refused> {
        let mut told = self.turn.lock().await;
        let mut deliveries = Vec::new();
        let destination = lock(&self.sandbox).destination(&action)?;
        while let Some(due) = destination.and_then(|time| self.due_before(time)) {
            lock(&self.sandbox).advance_to(due);
            if !lock(&self.sandbox).outbox.is_empty() {
                deliveries.extend(self.flush(&mut told).await);
            }
        }
        let made = self.act(destination, action)?;
        deliveries.extend(self.flush(&mut told).await);
        Ok((made, deliveries))
    }

    fn due_before(&self, time: Time) -> Option<Time> {
        lock(&self.sandbox).next_due().filter(|&due| due < time)
    }

    /// Tells the clock URL the time if it has moved, then delivers each waiting event once, in order.
    pub(super) async fn flush(&self, told: &mut Option<Time>) -> Vec<Delivery> {
        let Options { deliver, clock_url, ticking, .. } = lock(&self.options).clone();
        let now = lock(&self.sandbox).now();
        if let Some(url) = clock_url.filter(|_| *told != Some(now)) {
            let request = Request::post(url).header("content-type", "application/json");
            if let Ok(request) = request.body(json!({"now": now * 1000, "ticking": ticking}).to_string().into_bytes()) {
                *told = send(request).await.map(|_| now);
            }
        }
        let mut deliveries = Vec::new();
        while let Some(events) = deliver.then(|| self.take_events()).filter(|events| !events.is_empty()) {
            for event in events {
                let status = send(event.request(now)).await.unwrap_or_default();
                deliveries.push(Delivery { id: event.id, kind: event.kind, status });
            }
        }
        deliveries
    }

    /// While `ticking` is on, the clock keeps pace with real time. The clock URL is told only when there are events.
    pub(super) async fn tick(self: Arc<Self>) {
        for second in 1..u64::MAX {
            self.wait_until(Duration::from_secs(second)).await;
            if !lock(&self.options).ticking {
                continue;
            }
            let mut told = self.turn.lock().await;
            let has_events = {
                let mut sandbox = lock(&self.sandbox);
                let next = sandbox.now() + 1;
                sandbox.advance_to(next);
                !sandbox.outbox.is_empty()
            };
            if has_events {
                self.flush(&mut told).await;
            }
        }
    }
}

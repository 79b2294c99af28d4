//! The routes under `/sandbox`.

use http::Request;
use serde::{Deserialize, de::DeserializeOwned};
use serde_json::{Map, Value, json};

use super::{Options, Reply, Shared, delivery::loopback, lock, refusal};
use crate::{
    Action, Event, POLAR_ACCESS_TOKEN, POLAR_WEBHOOK_SECRET, Refused, STRIPE_SECRET_KEY, STRIPE_WEBHOOK_SECRET, Shape,
    billing::require,
    json::{merged, response},
};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Signing {
    id: String,
    body: Option<String>,
    shape: Option<Shape>,
}

fn read<T: DeserializeOwned>(value: Value) -> Result<T, Refused> {
    serde_json::from_value(value).map_err(|error| Refused(error.to_string()))
}

impl Shared {
    pub(super) async fn control(&self, request: &Request<Vec<u8>>) -> Result<Reply, Refused> {
        let body = || serde_json::from_slice(request.body()).map_err(|error| Refused(error.to_string()));
        let answer = match (request.method().as_str(), request.uri().path()) {
            ("GET", "/sandbox/state") => self.state(),
            ("POST", "/sandbox/actions") => match body()? {
                actions @ Value::Array(_) => {
                    let mut results = Vec::new();
                    for action in read::<Vec<Action>>(actions)? {
                        results.push(self.report(action).await?);
                    }
                    results.into()
                }
                action => self.report(read(action)?).await?,
            },
            ("POST", "/sandbox/events/take") => self.take_events().iter().map(|event| self.signed(event)).collect(),
            ("POST", "/sandbox/events/sign") => self.sign(read(body()?)?)?,
            ("POST", "/sandbox/server") => self.set_options(read(body()?)?).await?,
            _ => return Ok(refusal(404, "The sandbox has no such route.")),
        };
        Ok(response(200, &answer))
    }

    async fn report(&self, action: Action) -> Result<Value, Refused> {
        let (made, deliveries) = self.perform(action).await?;
        Ok(merged(json!(made), json!({"now": lock(&self.sandbox).now(), "deliveries": deliveries})))
    }

    fn state(&self) -> Value {
        let options = lock(&self.options).clone();
        let sandbox = lock(&self.sandbox);
        let origin = &sandbox.settings.origin;
        json!({
            "now": sandbox.now(), "calls": sandbox.calls(), "outbox": sandbox.outbox.len(),
            "settings": sandbox.settings, "server": options,
            "env": {
                "STRIPE_SECRET_KEY": STRIPE_SECRET_KEY, "STRIPE_WEBHOOK_SECRET": STRIPE_WEBHOOK_SECRET,
                "STRIPE_API_BASE": format!("{origin}/stripe"), "POLAR_ACCESS_TOKEN": POLAR_ACCESS_TOKEN,
                "POLAR_WEBHOOK_SECRET": POLAR_WEBHOOK_SECRET, "POLAR_API_BASE": format!("{origin}/polar"),
                "POLAR_SERVER": "sandbox",
            },
        })
    }

    fn signed(&self, event: &Event) -> Value {
        let headers: Value = event.headers(lock(&self.sandbox).now()).into_iter().collect();
        let path = event.url.parse::<http::Uri>().ok().map(|uri| uri.path().to_owned());
        json!({
            "provider": event.provider, "id": event.id, "kind": event.kind, "object": event.object,
            "created": event.created,
            "url": event.url, "path": path, "headers": headers, "body": String::from_utf8_lossy(&event.body),
        })
    }

    fn sign(&self, Signing { id, body, shape }: Signing) -> Result<Value, Refused> {
        let mut event = match shape {
            Some(shape) => self.reissue(&id, shape)?,
            None => self.sent_event(&id)?,
        };
        event.body = body.map_or(event.body, String::into_bytes);
        Ok(self.signed(&event))
    }

    async fn set_options(&self, changes: Map<String, Value>) -> Result<Value, Refused> {
        let names_clock = changes.contains_key("clock_url") || changes.contains_key("ticking");
        let affects_delivery = names_clock || changes.contains_key("deliver");
        let options: Options = read(merged(json!(*lock(&self.options)), changes.into()))?;
        for url in options.webhook_base.iter().chain(&options.clock_url) {
            require(loopback(url).is_some(), "The sandbox sends only to http:// URLs on this machine.")?;
        }
        if let Some(base) = &options.webhook_base {
            self.set_webhook_base(base);
        }
        *lock(&self.options) = options;
        let mut deliveries = Vec::new();
        if affects_delivery {
            let mut told = self.turn.lock().await;
            told.take_if(|_| names_clock);
            deliveries = self.flush(&mut told).await;
        }
        Ok(merged(self.state(), json!({"deliveries": deliveries})))
    }
}

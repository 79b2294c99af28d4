//! The ports on Cloudflare. Nothing else names `worker`, apart from the entry points.

mod d1;
mod fetch;
mod host;
mod r2;
mod shards;
mod strings;

use std::sync::{Arc, LazyLock};

use axum::body::Body;
use futures_util::{TryFutureExt, stream};
use http::header::CONTENT_LENGTH;
use wasm_bindgen::JsValue;
use worker::js_sys::{JSON, Reflect, Uint8Array};
use worker::send::SendFuture;
use worker::wasm_bindgen_futures::JsFuture;
use worker::{Context, Env, Headers, Request, Response, ResponseBuilder, web_sys};

use crate::ports::{Bucket, PortError, Ports, Queue, Shards};
use crate::{App, Memory};

static MEMORY: LazyLock<Arc<Memory>> = LazyLock::new(Arc::default);

pub fn app(env: &Env, context: Option<Context>) -> App {
    let ports = Ports {
        database: Arc::new(d1::D1::new(member(env, "DB"))),
        shards: member(env, "SHARDS").map(|binding| {
            Arc::new(shards::DurableShards::new(binding, setting(env, "SHARD_LOCATION"))) as Arc<dyn Shards>
        }),
        network: Arc::new(fetch::Fetcher),
        queue: env.queue("JOBS").ok().map(|queue| Arc::new(host::Jobs(queue)) as Arc<dyn Queue>),
        archive: member(env, "ARCHIVE").map(|binding| Arc::new(r2::R2::new(binding)) as Arc<dyn Bucket>),
        host: Arc::new(host::Isolate::new(context)),
    };
    App::new(ports, &|name| setting(env, name), MEMORY.clone())
}

pub fn request(request: &Request) -> worker::Result<http::Request<Body>> {
    let raw = request.inner();
    let headers = header_map(request.headers());
    let body = if headers.contains_key(CONTENT_LENGTH) {
        whole_body(Clone::clone(raw))
    } else {
        Body::new(raw.body().map_or_else(worker::Body::empty, worker::Body::new))
    };
    let mut converted = http::Request::builder().method(raw.method().as_str()).uri(raw.url()).body(body)?;
    *converted.headers_mut() = headers;
    Ok(converted)
}

/// One read costs less than a stream. It starts only when a route has accepted the declared length.
fn whole_body(request: web_sys::Request) -> Body {
    let read = async move { Ok(Uint8Array::new(&JsFuture::from(request.array_buffer()?).await?).to_vec()) };
    Body::from_stream(stream::once(SendFuture::new(read.map_err(thrown))))
}

/// The conversion in `worker` fails the whole message for one header beyond ASCII, such as the name of a city.
fn header_map(headers: &Headers) -> http::HeaderMap {
    let convert = |(name, value): (String, String)| Some((name.parse().ok()?, value.as_bytes().try_into().ok()?));
    headers.entries().filter_map(convert).collect()
}

pub fn response(response: http::Response<Vec<u8>>) -> worker::Result<Response> {
    let (parts, body) = response.into_parts();
    Ok(ResponseBuilder::new().with_status(parts.status.as_u16()).with_headers(headers(&parts.headers)?).fixed(body))
}

fn headers(map: &http::HeaderMap) -> worker::Result<Headers> {
    let headers = Headers::new();
    for (name, value) in map {
        headers.append(name.as_str(), &String::from_utf8_lossy(value.as_bytes()))?;
    }
    Ok(headers)
}

/// A variable may be a number or an object in `wrangler.toml`, and is then read as its JSON.
fn setting(env: &Env, name: &str) -> Option<String> {
    let value =
        if name == "WORKER_VERSION" { member(&member(env, "CF_VERSION_METADATA")?, "id")? } else { member(env, name)? };
    value.as_string().or_else(|| JSON::stringify(&value).ok()?.as_string())
}

fn member(object: &JsValue, name: &str) -> Option<JsValue> {
    Reflect::get(object, &strings::constant(name)).ok().filter(|value| !value.is_undefined() && !value.is_null())
}

#[expect(clippy::needless_pass_by_value, reason = "it is passed to map_err")]
fn thrown(error: JsValue) -> PortError {
    let message = member(&error, "message").unwrap_or_else(|| error.clone());
    PortError(message.as_string().unwrap_or_else(|| "an unknown error".into()))
}

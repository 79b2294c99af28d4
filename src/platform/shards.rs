//! The way to the shards. Their own side is the Durable Object in `shard/shard.ts`.

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use wasm_bindgen::prelude::wasm_bindgen;
use wasm_bindgen::{JsCast, JsValue};
use worker::js_sys::{JSON, Promise};
use worker::send::{SendFuture, SendWrapper};
use worker::wasm_bindgen_futures::JsFuture;

use super::{strings, thrown};
use crate::ports::{BoxFuture, Committed, Param, PortError, Shards, Statement};

#[wasm_bindgen]
extern "C" {
    type Namespace;
    type Stub;

    #[wasm_bindgen(method, catch, js_name = getByName)]
    fn get_by_name(this: &Namespace, name: &str, options: JsValue) -> Result<Stub, JsValue>;

    #[wasm_bindgen(method, catch, js_name = batch)]
    fn send_batch(this: &Stub, schema: u32, texts: Vec<JsValue>, statements: &str) -> Result<JsValue, JsValue>;
}

/// A statement on its way: the index of its text, and its values.
#[derive(Serialize)]
struct Call<'a>(usize, &'a [Param]);

#[derive(Deserialize)]
struct Answer {
    rows: Vec<Box<RawValue>>,
    size: u64,
}

pub struct DurableShards {
    namespace: SendWrapper<Namespace>,
    /// Cloudflare makes a shard near its first caller unless it is told where, and never moves it.
    location_hint: Option<String>,
}

impl DurableShards {
    pub fn new(binding: JsValue, location_hint: Option<String>) -> Self {
        Self { namespace: SendWrapper::new(binding.unchecked_into()), location_hint }
    }

    async fn run(&self, shard: u16, statements: Vec<Statement>) -> Result<Committed, JsValue> {
        // A batch of spends has the same few long texts a hundred times, so each is sent once.
        let (mut texts, mut calls) = (Vec::<&str>::new(), vec![]);
        for Statement { sql, params, .. } in &statements {
            let index = texts.iter().position(|text| text == sql).unwrap_or_else(|| {
                texts.push(sql);
                texts.len() - 1
            });
            calls.push(Call(index, params));
        }
        let options = match &self.location_hint {
            Some(hint) => JSON::parse(&serde_json::json!({"locationHint": hint}).to_string())?,
            None => JsValue::UNDEFINED,
        };
        let stub = self.namespace.get_by_name(&format!("shard-{shard}"), options)?;
        let (texts, calls) =
            (texts.into_iter().map(strings::constant).collect(), serde_json::to_string(&calls).unwrap_or_default());
        let pending = stub.send_batch(env!("MIGRATION_COUNT").parse().unwrap_or_default(), texts, &calls)?;
        let text = JsFuture::from(Promise::resolve(&pending)).await?.as_string().unwrap_or_default();
        let Answer { rows, size } = serde_json::from_str(&text).map_err(|_| "the shard's answer cannot be read")?;
        Ok(Committed { rows: rows.iter().map(|rows| rows.get().to_owned()).collect(), size })
    }
}

impl Shards for DurableShards {
    fn batch(&self, shard: u16, statements: Vec<Statement>) -> BoxFuture<'_, Result<Committed, PortError>> {
        Box::pin(SendFuture::new(async move { self.run(shard, statements).await.map_err(thrown) }))
    }
}

//! D1, through the JavaScript binding itself: the wrappers in `worker` unwrap, and lose sizes past 4 GiB.

use wasm_bindgen::prelude::wasm_bindgen;
use wasm_bindgen::{JsCast, JsValue};
use worker::js_sys::{Array, JSON, Promise};
use worker::send::{SendFuture, SendWrapper};
use worker::wasm_bindgen_futures::JsFuture;

use super::{member, strings, thrown};
use crate::ports::{BoxFuture, Committed, Database, Param, PortError, Statement};

#[wasm_bindgen]
extern "C" {
    type D1Database;
    type D1PreparedStatement;

    #[wasm_bindgen(method, catch)]
    fn prepare(this: &D1Database, sql: JsValue) -> Result<D1PreparedStatement, JsValue>;
    #[wasm_bindgen(method, catch)]
    fn batch(this: &D1Database, statements: Array) -> Result<Promise, JsValue>;
    #[wasm_bindgen(method, catch, variadic)]
    fn bind(this: &D1PreparedStatement, values: Array) -> Result<JsValue, JsValue>;
}

pub struct D1(SendWrapper<Option<D1Database>>);

impl D1 {
    pub fn new(binding: Option<JsValue>) -> Self {
        Self(SendWrapper::new(binding.map(JsCast::unchecked_into)))
    }

    async fn run(&self, statements: Vec<Statement>) -> Result<Committed, JsValue> {
        let database = self.0.as_ref().ok_or("the binding DB is missing")?;
        let prepared = Array::new();
        for Statement { sql, params, .. } in statements {
            let values = params.into_iter().map(|param| match param {
                Param::Null => JsValue::NULL,
                Param::Number(number) => number.into(),
                Param::Text(text) => text.into(),
            });
            prepared.push(&database.prepare(strings::constant(&sql))?.bind(values.collect())?);
        }
        let results: Array = JsFuture::from(database.batch(prepared)?).await?.unchecked_into();
        let mut committed = Committed::default();
        for result in results.iter() {
            committed
                .rows
                .push(JSON::stringify(&member(&result, "results").unwrap_or_else(|| Array::new().into()))?.into());
        }
        let size = member(&results.at(-1), "meta").and_then(|meta| member(&meta, "size_after")?.as_f64());
        #[expect(
            clippy::cast_possible_truncation,
            clippy::cast_sign_loss,
            reason = "a size in bytes is whole and positive"
        )]
        let size = size.unwrap_or_default() as u64;
        Ok(Committed { size, ..committed })
    }
}

impl Database for D1 {
    fn batch(&self, statements: Vec<Statement>) -> BoxFuture<'_, Result<Committed, PortError>> {
        Box::pin(SendFuture::new(async move { self.run(statements).await.map_err(thrown) }))
    }
}

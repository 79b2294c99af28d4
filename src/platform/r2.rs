//! R2, through the JavaScript binding itself, whose errors `thrown` can read.

use wasm_bindgen::prelude::wasm_bindgen;
use wasm_bindgen::{JsCast, JsValue};
use worker::js_sys::{JSON, Promise};
use worker::send::{SendFuture, SendWrapper};
use worker::wasm_bindgen_futures::JsFuture;

use super::{member, thrown};
use crate::ports::{BoxFuture, Bucket, Object, PortError};

#[wasm_bindgen]
extern "C" {
    type R2Bucket;
    type R2ObjectBody;

    #[wasm_bindgen(method, catch, js_name = get)]
    fn get_object(this: &R2Bucket, key: &str) -> Result<Promise, JsValue>;
    #[wasm_bindgen(method, catch, js_name = put)]
    fn put_object(this: &R2Bucket, key: &str, text: &str, options: JsValue) -> Result<Promise, JsValue>;
    #[wasm_bindgen(method, catch)]
    fn text(this: &R2ObjectBody) -> Result<Promise, JsValue>;
}

pub struct R2(SendWrapper<R2Bucket>);

impl R2 {
    pub fn new(binding: JsValue) -> Self {
        Self(SendWrapper::new(binding.unchecked_into()))
    }

    async fn read(&self, key: &str) -> Result<Option<Object>, JsValue> {
        let object = JsFuture::from(self.0.get_object(key)?).await?;
        if object.is_null() {
            return Ok(None);
        }
        let etag = member(&object, "etag").and_then(|etag| etag.as_string()).ok_or("the object has no etag")?;
        let text = JsFuture::from(object.unchecked_ref::<R2ObjectBody>().text()?).await?;
        Ok(Some(Object { text: text.as_string().ok_or("the object has no text")?, etag }))
    }

    async fn write(&self, key: &str, text: &str, etag: Option<String>) -> Result<bool, JsValue> {
        let condition = match etag {
            Some(etag) => serde_json::json!({"etagMatches": etag}),
            None => serde_json::json!({"etagDoesNotMatch": "*"}),
        };
        let options = JSON::parse(&serde_json::json!({"onlyIf": condition}).to_string())?;
        // R2 answers with null when the condition fails.
        Ok(!JsFuture::from(self.0.put_object(key, text, options)?).await?.is_null())
    }
}

impl Bucket for R2 {
    fn get(&self, key: String) -> BoxFuture<'_, Result<Option<Object>, PortError>> {
        Box::pin(SendFuture::new(async move { self.read(&key).await.map_err(thrown) }))
    }

    fn put(&self, key: String, text: String, etag: Option<String>) -> BoxFuture<'_, Result<bool, PortError>> {
        Box::pin(SendFuture::new(async move { self.write(&key, &text, etag).await.map_err(thrown) }))
    }
}

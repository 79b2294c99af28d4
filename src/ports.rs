//! The outside world, as a few small traits. `platform` implements them on Cloudflare and the tests natively.

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::Duration;

pub use futures_util::future::BoxFuture;

/// A bound value. D1 binds every number as a REAL and refuses 64-bit integers.
#[derive(Clone, Debug, PartialEq)]
pub enum Param {
    Null,
    Number(f64),
    Text(String),
}

#[derive(Clone, Debug)]
pub struct Statement {
    /// The module and the file that it comes from, such as `account/spend`.
    pub name: &'static str,
    pub sql: &'static str,
    pub params: Vec<Param>,
}

#[derive(Clone, Debug, Default)]
pub struct Committed {
    /// For each statement, its rows as the JSON text of an array of objects keyed by column.
    pub rows: Vec<String>,
    /// The size of the database afterwards, in bytes.
    pub size: u64,
}

/// The message of a failed port call. After one, a write may have taken effect all the same.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{0}")]
pub struct PortError(pub String);

pub trait Database: Send + Sync {
    /// Runs the statements as one transaction, in one round trip.
    fn batch(&self, statements: Vec<Statement>) -> BoxFuture<'_, Result<Committed, PortError>>;
}

pub trait Network: Send + Sync {
    /// Fails when no whole answer has come within `timeout`. Any HTTP status is an answer.
    fn send(
        &self,
        request: http::Request<Vec<u8>>,
        timeout: Duration,
    ) -> BoxFuture<'_, Result<http::Response<Vec<u8>>, PortError>>;
}

pub trait Queue: Send + Sync {
    /// Has `message` given to `jobs::consume` after `delay`.
    fn enqueue(&self, message: String, delay: Duration) -> BoxFuture<'_, Result<(), PortError>>;
}

#[derive(Clone, Debug)]
pub struct Object {
    pub text: String,
    /// It changes whenever the text does.
    pub etag: String,
}

pub trait Bucket: Send + Sync {
    fn get(&self, key: String) -> BoxFuture<'_, Result<Option<Object>, PortError>>;
    /// Writes only if the object still has `etag` or, without one, does not exist. Tells whether it did.
    fn put(&self, key: String, text: String, etag: Option<String>) -> BoxFuture<'_, Result<bool, PortError>>;
}

pub trait Host: Send + Sync {
    /// Milliseconds since the Unix epoch.
    fn now(&self) -> i64;
    fn sleep(&self, duration: Duration) -> BoxFuture<'static, ()>;
    /// Runs work that may outlive the reply.
    fn spawn(&self, work: BoxFuture<'static, ()>);
    fn random(&self) -> u64;
    /// Writes one line of JSON.
    fn log(&self, line: &str);
}

#[derive(Clone)]
pub struct Ports {
    pub database: Arc<dyn Database>,
    pub network: Arc<dyn Network>,
    pub queue: Option<Arc<dyn Queue>>,
    pub archive: Option<Arc<dyn Bucket>>,
    pub host: Arc<dyn Host>,
}

/// The invocation has used up its `Budget`. The call was not made, and what earlier calls stored is kept.
#[derive(Clone, Copy, Debug, thiserror::Error)]
#[error("the work needs more calls than one request may make; what was done is kept, so repeat the request")]
pub struct OutOfCalls;

/// Counts one invocation's calls to a port. Cloudflare's free plan allows 50, and local workerd does not count.
#[derive(Default)]
pub struct Budget(AtomicU32);

impl Budget {
    const CALLS: u32 = 45;

    pub fn spend(&self) -> Result<(), OutOfCalls> {
        if self.0.fetch_add(1, Ordering::Relaxed) < Self::CALLS { Ok(()) } else { Err(OutOfCalls) }
    }

    pub fn left(&self) -> u32 {
        Self::CALLS.saturating_sub(self.0.load(Ordering::Relaxed))
    }
}

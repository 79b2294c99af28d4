//! The outside world, as a few small traits. `platform` implements them on Cloudflare and the tests natively.

use std::borrow::Cow;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::Duration;

pub use futures_util::future::BoxFuture;

/// A bound value. D1 binds every number as a REAL and refuses 64-bit integers.
#[derive(Clone, Debug, PartialEq, serde::Serialize)]
#[serde(untagged)]
pub enum Param {
    Null,
    Number(f64),
    Text(String),
}

/// One of the databases. Without shards, the directory is the only one and has the accounts too.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Place {
    #[default]
    Directory,
    Shard(u16),
}

/// Where a statement runs. An account is given as the index of the parameter that names it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Target {
    Place(Place),
    /// Wherever the account lives.
    Account(u8),
    /// In the directory, and only if the account lives in a shard.
    StubsOf(u8),
}

#[derive(Clone, Debug)]
pub struct Statement {
    /// The module and the file that it comes from, such as `account/spend`.
    pub name: &'static str,
    pub sql: Cow<'static, str>,
    pub params: Vec<Param>,
    pub target: Target,
}

impl Statement {
    pub fn new(name: &'static str, sql: &'static str, params: Vec<Param>, target: Target) -> Self {
        Self { name, sql: Cow::Borrowed(sql), params, target }
    }

    pub fn at(self, place: Place) -> Self {
        Self { target: Target::Place(place), ..self }
    }

    /// The account that decides where it runs.
    pub fn account(&self) -> Option<&str> {
        let (Target::Account(index) | Target::StubsOf(index)) = self.target else { return None };
        if let Some(Param::Text(account)) = self.params.get(usize::from(index)) { Some(account) } else { None }
    }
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

pub trait Shards: Send + Sync {
    /// Runs the statements as one transaction of that shard, in one round trip.
    fn batch(&self, shard: u16, statements: Vec<Statement>) -> BoxFuture<'_, Result<Committed, PortError>>;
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
    pub shards: Option<Arc<dyn Shards>>,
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
pub struct Budget {
    used: AtomicU32,
    /// How many calls count as one.
    scale: u32,
}

impl Default for Budget {
    fn default() -> Self {
        Self::scaled(1)
    }
}

impl Budget {
    const CALLS: u32 = 45;

    pub fn scaled(scale: u32) -> Self {
        Self { used: AtomicU32::new(0), scale }
    }

    pub fn spend(&self) -> Result<(), OutOfCalls> {
        if self.used.fetch_add(1, Ordering::Relaxed) < Self::CALLS * self.scale { Ok(()) } else { Err(OutOfCalls) }
    }

    pub fn is_untouched(&self) -> bool {
        self.used.load(Ordering::Relaxed) == 0
    }

    pub fn left(&self) -> u32 {
        Self::CALLS.saturating_sub(self.used.load(Ordering::Relaxed).div_ceil(self.scale))
    }
}

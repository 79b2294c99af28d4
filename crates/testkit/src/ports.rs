//! The native ports. Each call only joins a list, from which the machine takes it.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use futures_channel::oneshot;
use tallyhook::ports::{
    BoxFuture, Bucket, Committed, Database, Host, Network, Object, Place, PortError, Queue, Shards, Statement,
};

use crate::{InvocationId, Request, Response};

#[derive(Debug)]
pub enum Call {
    Batch(Vec<Statement>),
    Fetch { request: Box<Request>, timeout: Duration },
    Enqueue { message: String, delay: Duration },
    GetObject { key: String },
    PutObject { key: String, text: String, etag: Option<String> },
    Sleep(Duration),
}

pub(crate) enum Answer {
    Committed(Committed),
    Response(Response),
    Object(Option<Object>),
    Written(bool),
    Done,
}

/// A port call under way. It takes two steps: one has its effect, and the next hands over the answer.
pub struct Waiting {
    pub invocation: InvocationId,
    pub call: Call,
    /// The database that a batch is for.
    pub place: Place,
    pub(crate) answer: Option<Result<Answer, PortError>>,
    pub(crate) caller: oneshot::Sender<Result<Answer, PortError>>,
}

impl Waiting {
    /// Whether the effect is over. A sleep has none, so it always is.
    pub fn is_answered(&self) -> bool {
        self.answer.is_some()
    }

    /// The error that the caller is about to get.
    pub fn error(&self) -> Option<&str> {
        self.answer.as_ref()?.as_ref().err().map(|error| error.0.as_str())
    }
}

/// What the ports and the machine share.
pub(crate) struct Exchange {
    pub now: i64,
    pub random: fastrand::Rng,
    pub calls: Vec<Waiting>,
    pub spawned: Vec<(InvocationId, BoxFuture<'static, ()>)>,
    pub logs: Vec<String>,
}

pub(crate) struct NativePorts {
    pub invocation: InvocationId,
    pub exchange: Arc<Mutex<Exchange>>,
}

impl NativePorts {
    fn call<T: 'static>(&self, call: Call, read: fn(Result<Answer, PortError>) -> T) -> BoxFuture<'static, T> {
        self.call_at(Place::Directory, call, read)
    }

    fn batch_at(&self, place: Place, statements: Vec<Statement>) -> BoxFuture<'static, Result<Committed, PortError>> {
        self.call_at(place, Call::Batch(statements), |answer| match answer? {
            Answer::Committed(committed) => Ok(committed),
            _ => unreachable!("a batch is answered with rows"),
        })
    }

    fn call_at<T: 'static>(
        &self,
        place: Place,
        call: Call,
        read: fn(Result<Answer, PortError>) -> T,
    ) -> BoxFuture<'static, T> {
        let (invocation, exchange) = (self.invocation, self.exchange.clone());
        Box::pin(async move {
            let (caller, answer) = oneshot::channel();
            exchange.lock().unwrap().calls.push(Waiting { invocation, call, place, answer: None, caller });
            read(answer.await.expect("a call is dropped only with its caller"))
        })
    }
}

impl Database for NativePorts {
    fn batch(&self, statements: Vec<Statement>) -> BoxFuture<'_, Result<Committed, PortError>> {
        self.batch_at(Place::Directory, statements)
    }
}

impl Shards for NativePorts {
    fn batch(&self, shard: u16, statements: Vec<Statement>) -> BoxFuture<'_, Result<Committed, PortError>> {
        self.batch_at(Place::Shard(shard), statements)
    }
}

impl Network for NativePorts {
    fn send(&self, request: Request, timeout: Duration) -> BoxFuture<'_, Result<Response, PortError>> {
        self.call(Call::Fetch { request: Box::new(request), timeout }, |answer| match answer? {
            Answer::Response(response) => Ok(response),
            _ => unreachable!("a fetch is answered with a response"),
        })
    }
}

impl Queue for NativePorts {
    fn enqueue(&self, message: String, delay: Duration) -> BoxFuture<'_, Result<(), PortError>> {
        self.call(Call::Enqueue { message, delay }, |answer| answer.map(drop))
    }
}

impl Bucket for NativePorts {
    fn get(&self, key: String) -> BoxFuture<'_, Result<Option<Object>, PortError>> {
        self.call(Call::GetObject { key }, |answer| match answer? {
            Answer::Object(object) => Ok(object),
            _ => unreachable!("a read is answered with an object"),
        })
    }

    fn put(&self, key: String, text: String, etag: Option<String>) -> BoxFuture<'_, Result<bool, PortError>> {
        self.call(Call::PutObject { key, text, etag }, |answer| Ok(matches!(answer?, Answer::Written(true))))
    }
}

impl Host for NativePorts {
    fn now(&self) -> i64 {
        self.exchange.lock().unwrap().now
    }

    fn sleep(&self, duration: Duration) -> BoxFuture<'static, ()> {
        self.call(Call::Sleep(duration), drop)
    }

    fn spawn(&self, work: BoxFuture<'static, ()>) {
        self.exchange.lock().unwrap().spawned.push((self.invocation, work));
    }

    fn random(&self) -> u64 {
        self.exchange.lock().unwrap().random.u64(..)
    }

    fn log(&self, line: &str) {
        self.exchange.lock().unwrap().logs.push(line.to_owned());
    }
}

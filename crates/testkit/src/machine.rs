//! The Worker, run natively and deterministically, one port call at a time.

use std::collections::BTreeMap;
use std::mem::take;
use std::sync::{Arc, Mutex, MutexGuard};
use std::task::Poll;
use std::time::Duration;

use tallyhook::ports::{Object, Place, PortError, Ports};
use tallyhook::{App, Memory, jobs};
use tallyhook_sandbox::Sandbox;

use crate::outside::bare;
use crate::ports::{Answer, Exchange, NativePorts};
use crate::tasks::{Tasks, Work};
use crate::{Call, Director, Fault, Outside, Request, Response, Sqlite, Usage, Waiting};

pub type InvocationId = u64;

pub enum Start {
    Request(Box<Request>),
    Cron(String),
    Message(String),
}

impl From<Request> for Start {
    fn from(request: Request) -> Self {
        Self::Request(Box::new(request))
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Message {
    pub body: String,
    pub due: i64,
}

/// An invocation that is over, with all that it spawned.
#[derive(Clone, Copy, Debug)]
pub struct Finished {
    pub invocation: InvocationId,
    pub usage: Usage,
    pub killed: bool,
}

/// Times are milliseconds since the epoch. The public lists only grow: drain them as you go.
pub struct Machine {
    pub database: Sqlite,
    /// There is a `SHARDS` binding if there are any.
    pub shards: Vec<Sqlite>,
    /// The databases that fail every batch.
    pub down: Vec<Place>,
    pub outside: Outside,
    pub settings: BTreeMap<String, String>,
    /// The isolate that new invocations start in.
    pub memory: Arc<Memory>,
    /// Whether there is a `JOBS` binding.
    pub has_queue: bool,
    /// Whether there is an `ARCHIVE` binding.
    pub has_archive: bool,
    /// The texts in that bucket, by key.
    pub bucket: BTreeMap<String, String>,
    /// Sent and not yet started. Nothing starts them but the caller.
    pub messages: Vec<Message>,
    pub replies: Vec<(InvocationId, Response)>,
    pub finished: Vec<Finished>,
    pub logs: Vec<String>,
    /// Batches, fetches and queue sends so far.
    pub port_calls: u64,
    exchange: Arc<Mutex<Exchange>>,
    tasks: Tasks,
    started: InvocationId,
    running: BTreeMap<InvocationId, Usage>,
    ready: Vec<Waiting>,
    /// Sleeps, and fetches that are timing out, with the time at which each ends.
    timers: Vec<(i64, Waiting)>,
}

impl Machine {
    /// Starts at the sandbox's time. `seed` feeds the Worker's own random numbers.
    pub fn new(sandbox: Sandbox, database: Sqlite, seed: u64) -> Self {
        let (now, random) = (sandbox.now() * 1000, fastrand::Rng::with_seed(seed));
        let exchange = Exchange { now, random, calls: Vec::new(), spawned: Vec::new(), logs: Vec::new() };
        let outside = Outside::new(sandbox, "http://127.0.0.1");
        Self {
            database,
            shards: Vec::new(),
            down: Vec::new(),
            settings: outside.settings(),
            outside,
            memory: Arc::default(),
            has_queue: true,
            has_archive: false,
            bucket: BTreeMap::new(),
            messages: Vec::new(),
            replies: Vec::new(),
            finished: Vec::new(),
            logs: Vec::new(),
            port_calls: 0,
            exchange: Arc::new(Mutex::new(exchange)),
            tasks: Tasks::new(),
            started: 0,
            running: BTreeMap::new(),
            ready: Vec::new(),
            timers: Vec::new(),
        }
    }

    pub fn bind_shards(&mut self, shards: Vec<Sqlite>) {
        self.settings.insert("SHARD_COUNT".into(), shards.len().to_string());
        (self.shards, self.memory) = (shards, Arc::default());
    }

    pub fn shard_count(&self) -> u16 {
        self.shards.len().try_into().expect("there are few shards")
    }

    pub fn database_at(&self, place: Place) -> &Sqlite {
        match place {
            Place::Directory => &self.database,
            Place::Shard(shard) => &self.shards[usize::from(shard)],
        }
    }

    /// The directory, and then each shard.
    pub fn databases(&self) -> impl Iterator<Item = &Sqlite> {
        [&self.database].into_iter().chain(&self.shards)
    }

    pub fn now(&self) -> i64 {
        self.exchange().now
    }

    /// Moves the Worker's clock and the sandbox's. Neither goes back, so call this after an action that moved time.
    pub fn advance_to(&mut self, time: i64) {
        let now = self.now().max(time);
        self.exchange().now = now;
        self.outside.sandbox.advance_to(now / 1000);
        self.timers.sort_by_key(|&(due, _)| due);
        self.ready.extend(self.timers.extract_if(.., |(due, _)| *due <= now).map(|(_, waiting)| waiting));
    }

    /// Runs a new invocation as far as its first port call.
    pub fn start(&mut self, start: impl Into<Start>) -> InvocationId {
        self.started += 1;
        let invocation = self.started;
        let native = Arc::new(NativePorts { invocation, exchange: self.exchange.clone() });
        let ports = Ports {
            database: native.clone(),
            shards: (!self.shards.is_empty()).then(|| native.clone() as _),
            network: native.clone(),
            queue: self.has_queue.then(|| native.clone() as _),
            archive: self.has_archive.then(|| native.clone() as _),
            host: native,
        };
        let app = App::new(ports, &|name| self.settings.get(name).cloned(), self.memory.clone());
        let work: Work = match start.into() {
            Start::Request(request) => {
                Box::pin(async move { Some(tallyhook::api::handle(app, request.map(axum::body::Body::from)).await) })
            }
            Start::Cron(cron) => without_reply(async move { jobs::scheduled(app, &cron).await }),
            Start::Message(message) => without_reply(async move { jobs::consume(app, &message).await }),
        };
        self.running.insert(invocation, Usage::default());
        self.tasks.spawn(invocation, work);
        self.poll();
        invocation
    }

    /// Removes the earliest queue message that is due.
    pub fn take_due_message(&mut self) -> Option<String> {
        let (position, message) = self.messages.iter().enumerate().min_by_key(|(_, message)| message.due)?;
        (message.due <= self.now()).then(|| self.messages.remove(position).body)
    }

    /// The calls that can move on now, longest waiting first.
    pub fn ready(&self) -> &[Waiting] {
        &self.ready
    }

    /// When the next sleep or time-out ends.
    pub fn next_timer(&self) -> Option<i64> {
        self.timers.iter().map(|&(due, _)| due).min()
    }

    /// How many invocations are under way.
    pub fn running(&self) -> usize {
        self.running.len()
    }

    /// Moves one of [`Self::ready`] on: it has its effect or, if that is over, its caller runs to the next call.
    pub fn step(&mut self, position: usize, fault: Option<Fault>) {
        let mut waiting = self.ready.remove(position);
        if fault == Some(Fault::Kill) {
            return self.kill(waiting.invocation);
        }
        if let Some(answer) = waiting.answer.take() {
            // The caller may have stopped waiting.
            waiting.caller.send(if fault == Some(Fault::FailAfter) { Err(lost()) } else { answer }).ok();
            return self.poll();
        }
        self.count(&waiting);
        let answer = if fault == Some(Fault::FailBefore) { Err(lost()) } else { self.perform(&waiting, fault) };
        let fails = matches!(fault, Some(Fault::FailBefore | Fault::FailAfter));
        waiting.answer = Some(if fails { Err(lost()) } else { answer });
        match waiting.call {
            Call::Fetch { timeout, .. } if fails => self.timers.push((self.after(timeout), waiting)),
            _ => self.ready.push(waiting),
        }
    }

    /// Steps until every invocation is over. The clock moves only when all of them are waiting for it.
    pub fn run(&mut self, director: &mut dyn Director) {
        loop {
            if !self.ready.is_empty() {
                let (position, fault) = director.choose(&self.ready);
                self.step(position, fault);
            } else if let Some(due) = self.next_timer() {
                self.advance_to(due);
            } else {
                return assert!(self.running.is_empty(), "an invocation waits for something that cannot happen");
            }
        }
    }

    pub fn kill(&mut self, invocation: InvocationId) {
        self.tasks.kill(invocation);
        self.finish(invocation, true);
        self.poll();
    }

    fn exchange(&self) -> MutexGuard<'_, Exchange> {
        self.exchange.lock().unwrap()
    }

    fn after(&self, duration: Duration) -> i64 {
        self.now() + i64::try_from(duration.as_millis()).unwrap()
    }

    fn count(&mut self, waiting: &Waiting) {
        self.port_calls += 1;
        let usage = self.running.get_mut(&waiting.invocation).expect("calls end with their invocation");
        match waiting.call {
            Call::Batch(_) => {
                usage.round_trips += 1;
                usage.shard_calls += u64::from(waiting.place != Place::Directory);
            }
            Call::Fetch { .. } | Call::GetObject { .. } | Call::PutObject { .. } => usage.fetches += 1,
            Call::Enqueue { .. } => usage.queued += 1,
            Call::Sleep(_) => {}
        }
    }

    fn perform(&mut self, Waiting { call, place, .. }: &Waiting, fault: Option<Fault>) -> Result<Answer, PortError> {
        Ok(match (call, fault) {
            (Call::Batch(_), _) if self.down.contains(place) => return Err(lost()),
            (Call::Batch(statements), _) => Answer::Committed(match *place {
                Place::Directory => self.database.batch(statements)?,
                Place::Shard(shard) => self.shards[usize::from(shard)].batch(statements)?,
            }),
            (Call::Fetch { .. }, Some(Fault::Status(status))) => Answer::Response(bare(status)),
            (Call::Fetch { request, .. }, _) => Answer::Response(self.outside.answer(Request::clone(request))),
            (Call::Enqueue { .. }, Some(Fault::Lose)) | (Call::Sleep(_), _) => Answer::Done,
            (Call::Enqueue { message, delay }, _) => {
                self.messages.push(Message { body: message.clone(), due: self.after(*delay) });
                Answer::Done
            }
            (Call::GetObject { key }, _) => Answer::Object(self.object(key)),
            (Call::PutObject { key, text, etag }, _) => {
                let is_unchanged = self.object(key).map(|object| object.etag) == *etag;
                self.bucket.extend(is_unchanged.then(|| (key.clone(), text.clone())));
                Answer::Written(is_unchanged)
            }
        })
    }

    /// R2's etag is a hash of the text, so the text itself does as well.
    fn object(&self, key: &str) -> Option<Object> {
        self.bucket.get(key).map(|text| Object { text: text.clone(), etag: text.clone() })
    }

    /// Runs the tasks until each of them waits for a port.
    fn poll(&mut self) {
        while let Some((invocation, progress)) = self.tasks.poll_next() {
            self.collect();
            if let Poll::Ready(reply) = progress {
                self.replies.extend(reply.map(|reply| (invocation, reply)));
                if !self.tasks.any_of(invocation) {
                    self.finish(invocation, false);
                }
            }
        }
        self.timers.retain(|(_, waiting)| !waiting.caller.is_canceled());
    }

    /// Takes in what a task has just asked of the ports.
    fn collect(&mut self) {
        let (calls, spawned) = {
            let mut exchange = self.exchange.lock().unwrap();
            self.logs.append(&mut exchange.logs);
            (take(&mut exchange.calls), take(&mut exchange.spawned))
        };
        for (invocation, work) in spawned {
            self.tasks.spawn(invocation, without_reply(work));
        }
        for waiting in calls {
            if let Call::Sleep(duration) = waiting.call {
                self.timers.push((self.after(duration), Waiting { answer: Some(Ok(Answer::Done)), ..waiting }));
            } else {
                self.ready.push(waiting);
            }
        }
    }

    fn finish(&mut self, invocation: InvocationId, killed: bool) {
        self.ready.retain(|waiting| waiting.invocation != invocation);
        self.timers.retain(|(_, waiting)| waiting.invocation != invocation);
        self.finished.extend(self.running.remove(&invocation).map(|usage| Finished { invocation, usage, killed }));
    }
}

fn without_reply(work: impl Future<Output = ()> + Send + 'static) -> Work {
    Box::pin(async move {
        work.await;
        None
    })
}

fn lost() -> PortError {
    PortError("Network connection lost.".into())
}

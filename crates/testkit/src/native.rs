//! A [`Machine`] as a [`Backend`].

use std::collections::BTreeMap;
use std::ops::{Add, DerefMut, Range};
use std::sync::Arc;

use serde_json::Value;

use crate::{
    Backend, Call, Commit, Director, Fault, InOrder, Machine, Outside, Place, Request, Response, Sqlite, Start, Usage,
    Waiting,
};

pub struct Native {
    pub machine: Machine,
    pub director: Box<dyn Director>,
    batches: u32,
    failing: (Range<u32>, Fault),
}

impl Native {
    pub fn new(machine: Machine) -> Self {
        Self { machine, director: Box::new(InOrder), batches: 0, failing: (0..0, Fault::FailBefore) }
    }

    fn run(&mut self) {
        let (failing, failure) = &self.failing;
        self.machine.run(&mut |ready: &[Waiting]| {
            let (position, fault) = self.director.choose(ready);
            let waiting = &ready[position];
            if matches!(waiting.call, Call::Batch(_)) && !waiting.is_answered() {
                self.batches += 1;
                if failing.contains(&(self.batches - 1)) {
                    return (position, Some(*failure));
                }
            }
            (position, fault)
        });
    }
}

impl Backend for Native {
    fn outside(&mut self) -> Box<dyn DerefMut<Target = Outside> + '_> {
        Box::new(&mut self.machine.outside)
    }

    fn now(&self) -> i64 {
        self.machine.now()
    }

    fn advance_to(&mut self, time: i64) {
        self.machine.advance_to(time);
    }

    fn send(&mut self, requests: Vec<Request>) -> Vec<Option<Response>> {
        let invocations: Vec<_> = requests.into_iter().map(|request| self.machine.start(request)).collect();
        self.run();
        let mut replies: BTreeMap<_, _> = self.machine.replies.drain(..).collect();
        invocations.iter().map(|invocation| replies.remove(invocation)).collect()
    }

    fn cron(&mut self, cron: &str) {
        self.machine.start(Start::Cron(cron.to_owned()));
        self.run();
    }

    fn drain_queue(&mut self) -> Option<i64> {
        const MOST_MESSAGES: u32 = 20_000;
        for _ in 0..MOST_MESSAGES {
            let Some(message) = self.machine.take_due_message() else {
                return self.machine.messages.iter().map(|message| message.due).min();
            };
            self.machine.start(Start::Message(message));
            self.run();
        }
        panic!("the queue feeds itself: {:?}", self.machine.messages);
    }

    fn lose_messages(&mut self) {
        self.machine.messages.clear();
    }

    fn bind_queue(&mut self, bound: bool) {
        self.machine.has_queue = bound;
    }

    fn bind_archive(&mut self, bound: bool) {
        self.machine.has_archive = bound;
    }

    fn archived_files(&mut self) -> BTreeMap<String, String> {
        self.machine.bucket.clone()
    }

    fn set(&mut self, setting: &str, value: Option<&str>) {
        match value {
            Some(value) => self.machine.settings.insert(setting.to_owned(), value.to_owned()),
            None => self.machine.settings.remove(setting),
        };
    }

    fn fail_batches(&mut self, side: Commit, skip: u32, times: u32) {
        let first = self.batches + skip;
        let fault = if side == Commit::Before { Fault::FailBefore } else { Fault::FailAfter };
        self.failing = (first..first + times, fault);
    }

    fn bind_shards(&mut self, count: u16) {
        self.machine.bind_shards((0..count).map(|_| Sqlite::reused()).collect());
    }

    fn shard_count(&self) -> u16 {
        self.machine.shard_count()
    }

    fn take_down(&mut self, places: &[Place]) {
        self.machine.down = places.to_vec();
    }

    fn restart(&mut self) {
        self.machine.memory = Arc::default();
    }

    fn sql_at(&mut self, place: Place, sql: &str, params: &[Value]) -> Vec<Value> {
        self.machine.database_at(place).query(sql, params)
    }

    fn take_usage(&mut self) -> (Usage, Usage) {
        self.machine.finished.drain(..).fold(Default::default(), |(total, most), finished| {
            (total.combine(finished.usage, u64::add), most.combine(finished.usage, u64::max))
        })
    }

    fn logs(&mut self) -> Vec<String> {
        self.machine.logs.clone()
    }
}

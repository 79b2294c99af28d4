//! What a test can do to a Worker, wherever it runs.

use std::collections::BTreeMap;
use std::ops::DerefMut;

use serde_json::Value;
use tallyhook::ports::Place;

use crate::{Outside, Request, Response, spread};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Usage {
    /// To any database.
    pub round_trips: u64,
    /// Those of them that went to a shard.
    pub shard_calls: u64,
    pub fetches: u64,
    pub queued: u64,
}

impl Usage {
    /// Whether one invocation may use this much: what the free plan allows or, with shards, a part of the paid plan's.
    pub fn is_within_budget(self, has_shards: bool) -> bool {
        let most_to_d1 = if has_shards { 225 } else { 45 };
        self.round_trips - self.shard_calls <= most_to_d1 && self.shard_calls <= 2250 && self.fetches <= 45
    }

    pub fn combine(self, other: Self, by: fn(u64, u64) -> u64) -> Self {
        Self {
            round_trips: by(self.round_trips, other.round_trips),
            shard_calls: by(self.shard_calls, other.shard_calls),
            fetches: by(self.fetches, other.fetches),
            queued: by(self.queued, other.queued),
        }
    }
}

/// The side of its commit on which a batch fails.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Commit {
    Before,
    After,
}

/// Times are milliseconds since the epoch. No method leaves an invocation running.
pub trait Backend {
    fn outside(&mut self) -> Box<dyn DerefMut<Target = Outside> + '_>;
    fn now(&self) -> i64;
    /// Moves the Worker's clock and the sandbox's. Neither goes back.
    fn advance_to(&mut self, time: i64);
    /// Sends the requests at once. Only their paths and queries count. One that was killed has no response.
    fn send(&mut self, requests: Vec<Request>) -> Vec<Option<Response>>;
    fn cron(&mut self, cron: &str);
    /// Runs the queue's messages until none is due, and tells when the next one is.
    fn drain_queue(&mut self) -> Option<i64>;
    fn lose_messages(&mut self);
    /// Gives or takes away the `JOBS` binding.
    fn bind_queue(&mut self, bound: bool);
    /// The same for `ARCHIVE`, which is not bound at first.
    fn bind_archive(&mut self, bound: bool);
    /// The texts in that bucket, by key.
    fn archived_files(&mut self) -> BTreeMap<String, String>;
    fn set(&mut self, setting: &str, value: Option<&str>);
    /// Lets `skip` batches pass, then fails `times` of them.
    fn fail_batches(&mut self, side: Commit, skip: u32, times: u32);
    /// Gives the Worker the `SHARDS` binding, as a deploy would.
    fn bind_shards(&mut self, count: u16);
    /// That is 0 without the binding.
    fn shard_count(&self) -> u16;
    /// Has these databases, and no others, fail every batch.
    fn take_down(&mut self, places: &[Place]);
    /// Starts a new isolate, which has learnt nothing.
    fn restart(&mut self);
    fn sql_at(&mut self, place: Place, sql: &str, params: &[Value]) -> Vec<Value>;
    /// Runs a test's own statement wherever its tables' rows are.
    fn sql(&mut self, sql: &str, params: &[Value]) -> Vec<Value> {
        spread::run(sql, self.shard_count(), &mut |place, sql, is_own| {
            self.sql_at(place, sql, if is_own { params } else { &[] })
        })
    }
    /// Since the last call: the total, and the most of each in any one invocation.
    fn take_usage(&mut self) -> (Usage, Usage);
    fn logs(&mut self) -> Vec<String>;
}

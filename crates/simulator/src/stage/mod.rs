//! Where the Worker runs.

mod audit;
mod moves;
mod sequential;
mod tangled;

use std::ops::DerefMut;

use serde_json::Value;
use tallyhook_testkit::{Outside, Response, Start};

pub use sequential::Sequential;
pub use tangled::Tangled;

use crate::{Checked, History};

pub type Ticket = u64;

/// What an invocation is for.
#[derive(Clone, Copy, Debug)]
pub struct Cause {
    pub kind: &'static str,
    pub account: Option<usize>,
}

/// Times are milliseconds since the epoch.
pub trait Stage {
    fn outside(&mut self) -> Box<dyn DerefMut<Target = Outside> + '_>;
    fn now(&self) -> i64;
    fn advance_to(&mut self, time: i64);
    fn set(&mut self, setting: &str, value: &str);
    fn bind_queue(&mut self, bound: bool);
    /// How many port calls in a hundred fail from now on.
    fn set_fault_rate(&mut self, percent: u32);
    fn start(&mut self, start: Start, cause: Cause) -> Ticket;
    /// Moves running invocations and due queue messages on, `most` times or until none is left. Tells whether none is.
    fn work(&mut self, most: usize, history: &mut History) -> Checked<bool>;
    /// A request that was killed has no response.
    fn take_replies(&mut self) -> Vec<(Ticket, Option<Response>)>;
    fn next_message(&self) -> Option<i64>;
    /// With shards, an aggregate gives a row for each database.
    fn sql(&mut self, sql: &str) -> Vec<Value>;

    /// Adds up the numbers of the rows that agree in `keys`, whichever databases they are from.
    fn sums(&mut self, sql: &str, keys: &[&str]) -> Vec<Value> {
        let mut sums = Vec::<Value>::new();
        for row in self.sql(sql) {
            let Some(sum) = sums.iter_mut().find(|sum| keys.iter().all(|key| sum[key] == row[key])) else {
                sums.push(row);
                continue;
            };
            for (column, value) in
                row.as_object().into_iter().flatten().filter(|(column, _)| !keys.contains(&column.as_str()))
            {
                sum[column] = (sum[column].as_i64().unwrap_or_default() + value.as_i64().unwrap_or_default()).into();
            }
        }
        sums
    }
}

//! Runs Tallyhook against the sandbox, for the scenarios and the simulator.
//!
//! - [`Machine`] runs the real routes, flows and SQL natively, one port call at a time, on a virtual clock.
//! - [`Workerd`] runs the built Worker in workerd, on a local D1.
//! - [`Backend`] is what the two have in common, and [`Outside`] is what both reach over the network.

mod backend;
mod database;
mod director;
mod invariants;
mod loopback;
mod machine;
mod native;
mod outside;
mod ports;
pub mod spread;
mod tasks;
mod workerd;

pub use backend::{Backend, Commit, Usage};
pub use database::{Rewrite, Sqlite};
pub use director::{Director, Fault, InOrder, Overtaken, Shuffled};
pub use invariants::EVENT_INVARIANTS;
pub use machine::{Finished, InvocationId, Machine, Message, Start};
pub use native::Native;
pub use outside::{ADMIN_KEY, API_KEY, NOTIFY_SECRET, Outside, Post};
pub use ports::{Call, Waiting};
pub use rusqlite;
pub use tallyhook::ports::Place;
pub use workerd::Workerd;

pub type Request = http::Request<Vec<u8>>;
pub type Response = http::Response<Vec<u8>>;

pub const ANNUAL_CRON: &str = "0 0 * * *";
pub const EXPIRY_CRON: &str = "10 0 * * *";
pub const RETRY_CRON: &str = "*/15 * * * *";

const REPOSITORY: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../..");

/// How many shards `TALLYHOOK_SHARDS` asks the tests to use. That is 0 for one database.
pub fn wanted_shards() -> u16 {
    std::env::var("TALLYHOOK_SHARDS").map_or(0, |count| count.parse().expect("TALLYHOOK_SHARDS is a number"))
}

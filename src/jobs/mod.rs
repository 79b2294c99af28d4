//! Work that runs on a cron or from the queue: the dispatcher, and a file for each job that has no other home.

pub mod announce;
mod archive;
pub mod dispatcher;
mod due_work;
pub mod notify;
mod purge;
mod sweep;

pub use dispatcher::{consume, scheduled};

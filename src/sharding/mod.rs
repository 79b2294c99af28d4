//! Copies accounts whole, row by row: from the directory to shards, and from shards to an export and back.
//!
//! This is the one module apart from `account` that names an account's tables. It knows nothing of what the rows mean.

pub mod exporting;
mod ledgers;
pub mod moving;
pub mod restoring;
mod tables;

mod sql {
    include!(concat!(env!("OUT_DIR"), "/sharding.rs"));
}

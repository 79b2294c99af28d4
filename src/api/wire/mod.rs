//! Every request and reply of the API. The inner layers have their own types, so they can change while these cannot.

pub mod account_detail;
pub mod alerts;
pub mod caps;
pub mod charges;
pub mod common;
pub mod credits;
pub mod diagnosis;
pub mod duplicates;
pub mod events;
pub mod health;
pub mod input;
pub mod merges;
pub mod operations;
pub mod passes;
pub mod plans;
pub mod previews;
pub mod reports;
pub mod search;
pub mod selling;
pub mod setup;
pub mod shards;
pub mod spend_batches;
pub mod stats;

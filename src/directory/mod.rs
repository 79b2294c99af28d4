//! The tables that belong to no one account: events, customers, alerts, jobs, and the routes that lead to accounts.

pub mod alerts;
pub mod audit_log;
pub mod customers;
pub mod erasure;
pub mod event_lists;
pub mod events;
pub mod gaps;
pub mod handovers;
pub mod intents;
pub mod jobs;
pub mod leases;
pub mod merges;
pub mod reconciliations;
pub mod reports;
pub mod routes;
pub mod search;
pub mod stats;
pub mod stubs;
pub mod subscriptions;
pub mod totals;

mod sql {
    include!(concat!(env!("OUT_DIR"), "/directory.rs"));
}

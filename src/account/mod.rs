//! The only door to an account's own tables. Every statement here names the account that it is about.

pub mod accounts;
pub mod archive;
pub mod audit;
pub mod caps;
pub mod charges;
pub mod checkouts;
pub mod customer_requests;
pub mod details;
pub mod entries;
pub mod entry_ids;
pub mod grants;
pub mod handover;
pub mod holds;
pub mod ledger;
pub mod merging;
pub mod notices;
mod operations;
pub mod outbox;
mod packs;
pub mod parcels;
pub mod passes;
pub mod recharges;
pub mod revocations;
pub mod settlement;
pub mod snapshot;
pub mod spends;
pub mod totals;
pub mod usage;

mod sql {
    include!(concat!(env!("OUT_DIR"), "/account.rs"));
}

//! What an operator does: looking, linking, importing, deleting and repairing.

pub mod alerts;
pub mod audit;
pub mod audit_log;
pub mod deletion;
pub mod diagnosis;
mod dry_run;
pub mod duplicates;
pub mod health;
pub mod imports;
pub mod inspect;
pub mod links;
pub mod lists;
pub mod merging;
pub mod moving_credits;
mod phrases;
pub mod previews;
pub mod purchases;
pub mod reconcile;
pub mod restores;
pub mod search;
pub mod setup;
pub mod shard_health;
pub mod watch;

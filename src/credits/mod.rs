//! What the app does with an account: reading it, spending, holding and granting credits, and setting caps.

pub mod accounts;
pub mod caps;
mod follow_ups;
pub mod gate;
pub mod holds;
pub mod idempotency;
pub mod revocations;
pub mod spend_batches;
pub mod spends;

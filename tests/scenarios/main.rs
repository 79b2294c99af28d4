//! What Tallyhook does, as tables of steps and results. `TALLYHOOK_WORKERD=1` runs them in workerd.
//!
//! Pro is 500 credits a month, Max is 2,000, and a pack is 1,000 for 10.00. Time starts on 1 April 2027 at 09:00.

mod access;
mod allowances;
mod archive;
mod benefits;
mod bonuses;
mod charges;
mod corrections;
mod costs;
mod credit_notes;
mod edges;
mod events;
mod growth;
mod holds;
mod idempotency;
mod jobs;
mod metadata;
mod notifications;
mod operating;
mod owing_nothing;
mod ownership;
mod paid_time;
mod plan_changes;
mod pricing;
mod reports;
mod requests;
mod reversals;
mod selling;
mod settings;
mod shards;
mod signatures;
mod spend_batches;
mod spending;
mod worked_cases;
mod world;

//! Usage, the list of accounts, the reports and the audit log.

mod accounts;
mod audit_log;
mod credits;
mod events;
mod usage;

use crate::world::*;

/// The given fields of each row, written as `a:1 b:2`.
#[track_caller]
fn rows(reply: Reply, fields: &str) -> String {
    let row = |row: &Value| fields.split(' ').map(|field| row.text(field)).collect::<Vec<_>>().join(":");
    reply.ok()["data"].as_array().unwrap().iter().map(row).collect::<Vec<_>>().join(" ")
}

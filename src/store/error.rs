//! How a batch can fail.

use super::guards::Guard;
use crate::ports::{OutOfCalls, PortError};

/// The codes with which D1 blames a statement or its values. Others, such as `SQLITE_BUSY`, pass with time.
const STATEMENT_FAULTS: [&str; 7] = [
    "SQLITE_ERROR",
    "SQLITE_CONSTRAINT",
    "SQLITE_MISMATCH",
    "SQLITE_RANGE",
    "SQLITE_TOOBIG",
    "SQLITE_AUTH",
    "D1_TYPE_ERROR",
];

#[derive(Clone, Debug, thiserror::Error)]
pub enum StoreError {
    /// A guard refused the batch, and nothing was written.
    #[error("another request changed the same records first ({0:?})")]
    Conflict(Guard),
    #[error("this database belongs to the other mode: test keys cannot use a live database, nor live keys a test one")]
    OtherMode,
    #[error("the database has no tables yet: apply the migrations")]
    NotMigrated,
    #[error("the accounts live in shards, so SHARDS must be bound and SHARD_COUNT must be what it was at first")]
    OtherLayout,
    #[error("SHARDS is not bound")]
    NoShards,
    #[error("the account is being moved to its shard; try again in a moment")]
    Moving,
    #[error("the account's shard is being exported or restored; try again")]
    Paused,
    #[error("nothing can move between accounts while the shards are being exported; try again")]
    Exporting,
    /// The batch may have committed all the same.
    #[error("the database did not answer ({0})")]
    Unavailable(String),
    /// A statement is wrong, an invariant is broken, or a record cannot be read.
    #[error("{0}")]
    Internal(String),
    #[error(transparent)]
    OutOfCalls(#[from] OutOfCalls),
}

/// D1 gives only a text, such as `D1_ERROR: CHECK constraint failed: guard_job_step: SQLITE_CONSTRAINT`.
impl From<PortError> for StoreError {
    fn from(PortError(message): PortError) -> Self {
        let constraint = message.split_once("constraint failed: ").and_then(|(_, rest)| rest.split(':').next());
        if let Some(guard) = constraint.and_then(Guard::named) {
            Self::Conflict(guard)
        } else if constraint == Some("one_mode") {
            Self::OtherMode
        } else if constraint == Some("one_layout") {
            Self::OtherLayout
        } else if constraint == Some("not_paused") {
            Self::Paused
        } else if constraint == Some("no_export_running") {
            Self::Exporting
        } else if message.contains("no such table: ") {
            Self::NotMigrated
        } else if constraint.is_some() || STATEMENT_FAULTS.iter().any(|code| message.contains(code)) {
            Self::Internal(format!("the database refused a statement ({message})"))
        } else {
            Self::Unavailable(message)
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_message_of_d1_has_its_kind() {
        for (message, kind) in [
            ("CHECK constraint failed: guard_job_step: SQLITE_CONSTRAINT", "Conflict(JobStep)"),
            (
                "CHECK constraint failed: guard_job_step: SQLITE_CONSTRAINT (extended: SQLITE_CONSTRAINT_CHECK)",
                "Conflict(JobStep)",
            ),
            ("UNIQUE constraint failed: holds.account_id, holds.id: SQLITE_CONSTRAINT", "Conflict(OneHoldPerKey)"),
            ("UNIQUE constraint failed: ledger.account_id, ledger.seq: SQLITE_CONSTRAINT", "Internal"),
            ("CHECK constraint failed: no_grant_below_zero: SQLITE_CONSTRAINT", "Internal"),
            ("malformed JSON: SQLITE_ERROR", "Internal"),
            ("CHECK constraint failed: one_mode: SQLITE_CONSTRAINT", "OtherMode"),
            ("no such table: accounts: SQLITE_ERROR", "NotMigrated"),
            ("database is locked: SQLITE_BUSY", "Unavailable"),
            ("Network connection lost.", "Unavailable"),
        ] {
            let error = StoreError::from(PortError(format!("D1_ERROR: {message}")));
            assert!(format!("{error:?}").starts_with(kind), "{message} gives {error:?}");
        }
    }
}

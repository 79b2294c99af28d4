//! Shards: their state, the move to them, and their export and restore.

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use utoipa::ToSchema;

use crate::operating::shard_health::ShardReport;
use crate::sharding::{exporting, moving, restoring};
use crate::wire::convert;

#[derive(Serialize, ToSchema)]
pub struct Shards {
    #[serde(rename = "move")]
    pub progress: MoveProgress,
    pub shards: Vec<Shard>,
}

#[derive(Serialize, ToSchema)]
pub struct MoveProgress {
    /// Every account lives in a shard.
    done: bool,
    accounts_moved: i64,
    /// Those that still live in D1.
    accounts_left: i64,
}

impl From<moving::Progress> for MoveProgress {
    fn from(progress: moving::Progress) -> Self {
        Self {
            done: progress.is_complete,
            accounts_moved: progress.accounts_moved,
            accounts_left: progress.accounts_left,
        }
    }
}

#[derive(Serialize, ToSchema)]
pub struct Shard {
    shard: usize,
    /// Null if it does not answer.
    #[schema(required)]
    bytes: Option<u64>,
    /// Why its accounts cannot be used.
    #[schema(required)]
    problem: Option<String>,
}

impl From<ShardReport> for Shard {
    fn from(report: ShardReport) -> Self {
        Self { shard: report.shard, bytes: report.bytes, problem: report.problem }
    }
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct ExportRequest {
    /// The `next_cursor` of the reply before. Without it an export begins.
    pub cursor: Option<String>,
}

#[derive(Serialize, ToSchema)]
pub struct Export {
    pages: Vec<ExportPage>,
    /// For each shard, how many handovers have left or reached it. Only the first reply has them, and a restore needs them.
    #[schema(required)]
    handovers: Option<Vec<i64>>,
    /// Send it within 20 seconds. It is null once the export is complete.
    #[schema(required)]
    next_cursor: Option<String>,
}

impl From<exporting::Export> for Export {
    fn from(export: exporting::Export) -> Self {
        Self { pages: convert(export.pages), handovers: export.handovers, next_cursor: export.next_cursor }
    }
}

#[derive(Serialize, ToSchema)]
pub struct ExportPage {
    shard: u16,
    table: &'static str,
    #[schema(value_type = Vec<BTreeMap<String, Value>>)]
    rows: Vec<Box<RawValue>>,
}

impl From<exporting::Page> for ExportPage {
    fn from(page: exporting::Page) -> Self {
        Self { shard: page.shard, table: page.table, rows: page.rows }
    }
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct RestoreRequest {
    pub step: RestoreStep,
    #[schema(maximum = 255)]
    pub shard: u16,
    /// The export's count for this shard. `open` needs it, and any step is refused if there have been more since.
    pub handovers: Option<i64>,
    /// This and `rows` are those of an export's page, for `check`, `write` and `index`.
    pub table: Option<String>,
    #[schema(value_type = Option<Vec<BTreeMap<String, Value>>>)]
    pub rows: Option<Vec<Box<RawValue>>>,
}

#[derive(Clone, Copy, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum RestoreStep {
    Check,
    Clear,
    Write,
    Open,
    Index,
}

impl From<RestoreStep> for restoring::Step {
    fn from(step: RestoreStep) -> Self {
        match step {
            RestoreStep::Check => Self::Check,
            RestoreStep::Clear => Self::Clear,
            RestoreStep::Write => Self::Write,
            RestoreStep::Open => Self::Open,
            RestoreStep::Index => Self::Index,
        }
    }
}

#[derive(Serialize, ToSchema)]
pub struct Restored {
    /// False means that there is more to do: send the same again.
    pub done: bool,
}

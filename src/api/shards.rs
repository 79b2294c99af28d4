//! The operator's routes for shards.

use super::call::{Call, MAX_BODY};
use super::reply::{Reply, json};
use super::wire::input::NoFields;
use super::wire::shards::{Export, ExportRequest, MoveProgress, RestoreRequest, Restored, Shards};
use crate::error::Result;
use crate::operating::shard_health;
use crate::sharding::restoring::Step;
use crate::sharding::{exporting, moving, restoring};
use crate::wire::convert;

/// That is enough for 400 entries with all the text that they can have. A larger page is sent in parts.
const MAX_RESTORE_BODY: usize = 8 * 1024 * 1024;

/// Read the state of the shards
#[utoipa::path(get, path = "/v1/admin/shards", operation_id = "getShards", tag = "operator", responses((status = 200, body = Shards)))]
pub async fn read(call: Call) -> Result<Reply> {
    let app = call.app;
    let progress = moving::progress(&app).await?.into();
    Ok(json(&Shards { progress, shards: convert(shard_health::survey(&app).await?) }))
}

/// Move accounts from D1 to their shards
///
/// Works for a few seconds. Repeat until `done`.
#[utoipa::path(post, path = "/v1/admin/shards/move", operation_id = "moveToShards", tag = "operator", responses((status = 200, body = MoveProgress)))]
pub async fn move_accounts(mut call: Call) -> Result<Reply> {
    let (NoFields {}, app) = (call.json().await?, call.app);
    Ok(json(&MoveProgress::from(moving::go_on(&app).await?)))
}

/// Export the shards
///
/// Gives their rows a few pages at a time. The shard that is being read refuses its accounts meanwhile.
#[utoipa::path(post, path = "/v1/admin/shards/export", operation_id = "exportShards", tag = "operator", request_body = Option<ExportRequest>, responses((status = 200, body = Export)))]
pub async fn export(mut call: Call) -> Result<Reply> {
    let ExportRequest { cursor } =
        call.json_logged_if(MAX_BODY, |request: &ExportRequest| request.cursor.is_none()).await?;
    let app = call.app;
    Ok(json(&Export::from(exporting::next_pages(&app, cursor.as_deref()).await?)))
}

/// Take one step in restoring a shard
///
/// The steps are `check` for each page of an export, `clear`, `write` for each page, and `open`.
#[utoipa::path(post, path = "/v1/admin/shards/restore", operation_id = "restoreShard", tag = "operator", request_body = RestoreRequest, responses((status = 200, body = Restored)))]
pub async fn restore(mut call: Call) -> Result<Reply> {
    let is_first_or_last = |request: &RestoreRequest| matches!(request.step.into(), Step::Clear | Step::Open);
    let RestoreRequest { step, shard, handovers, table, rows } =
        call.json_logged_if(MAX_RESTORE_BODY, is_first_or_last).await?;
    let (app, rows) = (call.app, rows.iter().flatten().map(|row| &**row).collect::<Vec<_>>());
    let request = restoring::Request { step: step.into(), shard, handovers, table: table.as_deref(), rows: &rows };
    Ok(json(&Restored { done: restoring::take_step(&app, &request).await? }))
}

//! How each shard is, for the alerts, the set-up check and the admin.

use crate::App;
use crate::directory::stats::{self, ShardHealth};
use crate::error::Result;

#[derive(Debug)]
pub struct ShardReport {
    pub shard: usize,
    /// There is none if it does not answer.
    pub bytes: Option<u64>,
    pub failing_notifications: i64,
    /// Why its accounts cannot be used.
    pub problem: Option<String>,
}

/// Asks every shard. That also tells each one the layout, after which it can answer the app without the directory.
pub async fn survey(app: &App) -> Result<Vec<ShardReport>> {
    if !app.store.has_shards() {
        return Ok(vec![]);
    }
    let answers = app.store.poll_shards(stats::shard()).await?;
    let layout = app.store.read_layout().await?;
    let problem = |health: &ShardHealth| {
        if health.is_being_restored {
            Some("its restore has not been finished")
        } else {
            (health.arrived_through > layout.moving_through).then_some(
                "it has accounts that the directory takes for its own, as after restoring D1 to before the move",
            )
        }
    };
    let report = |(shard, answer)| match answer {
        Ok((health, bytes)) => {
            let problem = problem(&health).map(str::to_owned);
            ShardReport { shard, bytes: Some(bytes), failing_notifications: health.failing_notifications, problem }
        }
        Err(error) => ShardReport { shard, bytes: None, failing_notifications: 0, problem: Some(format!("{error}")) },
    };
    Ok(answers.into_iter().enumerate().map(report).collect())
}

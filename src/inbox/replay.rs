//! Runs stored events again. Facts are keyed by their objects, so that can never grant twice.

use crate::App;
use crate::app::agenda::Job;
use crate::directory::event_lists::{Event, Filter};
use crate::directory::{event_lists, events};
use crate::error::{Error, Result};
use crate::hash::hash;
use crate::inbox::attempt;
use crate::store::Batch;

const MOST: usize = 10_000;
const SHOWN: i64 = 200;

#[derive(Debug)]
pub struct Replay {
    pub count: usize,
    /// The newest 200, as they were before the replay.
    pub events: Vec<Event>,
    /// To pass as `confirm`.
    pub token: String,
    pub replayed: bool,
}

/// An event whose payload has been erased is left out.
pub async fn replay(app: &App, filter: Filter<'_>, confirm: Option<&str>) -> Result<Replay> {
    let filter = Filter { with_payload: true, ..filter };
    let mut batch = Batch::default();
    let all = batch.ask(event_lists::seqs(&filter, i64::try_from(MOST + 1).unwrap_or_default()));
    let shown = batch.ask(event_lists::list(&filter, SHOWN));
    let rows = app.store.run(batch).await?;
    let seqs = rows.all(&all)?;
    if seqs.len() > MOST {
        return Err(Error::Invalid(format!(
            "the filters match more than {MOST} events; narrow them with `since` and `until`"
        )));
    }
    let replay =
        Replay { count: seqs.len(), events: rows.all(&shown)?, token: hash(&seqs), replayed: confirm.is_some() };
    if let Some(token) = confirm {
        if token != replay.token {
            return Err(Error::SelectionChanged);
        }
        app.store.run(events::replay(&seqs, app.now())).await?;
        attempt::run_now(app, seqs).await;
        app.want(Job::Retry, app.now());
    }
    Ok(replay)
}

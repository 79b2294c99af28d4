//! The app's route for many spends at once.

use serde_json::json;

use super::call::{Call, read_object};
use super::reply::{Reply, json, problem_of};
use super::wire::spend_batches::{AccountSpend, SpendResult, SpendResults, SpendsRequest};
use crate::credits::spend_batches::spend_all;
use crate::error::{Error, Result};

const MOST_SPENDS: usize = 100;
const MAX_BODY: usize = 256 * 1024;

/// Make many spends at once
///
/// Each stands alone, and one account's are applied in order. A spend that gets 503 may be sent again with its key.
#[utoipa::path(post, path = "/v1/spends", operation_id = "spendMany", tag = "credits", request_body = SpendsRequest, responses((status = 200, body = SpendResults)))]
pub async fn spend(mut call: Call) -> Result<Reply> {
    let SpendsRequest { spends } = call.json_within(MAX_BODY).await?;
    if spends.len() > MOST_SPENDS {
        return Err(Error::Invalid(format!("`spends` has {} items, and may have {MOST_SPENDS}", spends.len())));
    }
    let read: Vec<_> =
        spends.iter().map(|item| read_object::<AccountSpend>("the spend", item.get())?.spend()).collect();
    let app = call.app;
    let mut answers = spend_all(&app, &read.iter().flatten().collect::<Vec<_>>()).await.into_iter();
    let outcomes: Vec<_> =
        read.into_iter().filter_map(|spend| spend.err().map(Err).or_else(|| answers.next())).collect();

    // The reply is 200, so the router logs nothing.
    if let Some(error) =
        outcomes.iter().filter_map(|one| one.as_ref().err()).find(|error| problem_of(error).status >= 500)
    {
        app.log("warn", "request", json!({"path": "/v1/spends", "error": error.to_string()}));
    }
    let result =
        |outcome: Result<_>| outcome.map_or_else(|error| SpendResult::Refused(problem_of(&error)), SpendResult::from);
    Ok(json(&SpendResults { results: outcomes.into_iter().map(result).collect() }))
}

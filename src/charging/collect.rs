//! The job that collects charges, one at a time.

use billing::time::HOUR;
use serde_json::json;

use super::collection::{Collection, LEASE};
use super::outcome::{self, Outcome};
use crate::App;
use crate::account::charges;
use crate::app::agenda::Job;
use crate::directory::routes::{self, DueCharge};
use crate::error::{Error, Result};
use crate::ports::Place;
use crate::store::StoreError;

pub async fn step(app: &App, place: Place) -> Result<()> {
    let Some(DueCharge { account, id, due_at }) = app.store.first(routes::next_charge().at(place)).await? else {
        return Ok(());
    };
    let now = app.now();
    if due_at > now {
        // The cron finds a later one in time, and a message would only be sent again every hour until then.
        if due_at <= now.plus(HOUR) {
            app.want(Job::Collect(place), due_at);
        }
        return Ok(());
    }
    if let Some(charge) = app.store.first(charges::claim(&account, &id, now, now.plus(LEASE))).await? {
        let mut collection = Collection::new(app, &account, charge);
        let outcome = match collection.run().await {
            Ok(outcome) => Some(outcome),
            // A later try has taken the charge over.
            Err(Error::Store(StoreError::Conflict(_))) => None,
            Err(error) => {
                app.attend_to(&error).await;
                Some(Outcome::Fault(error))
            }
        };
        if let Some(outcome) = outcome
            && let Some(charge) = outcome::record(app, &account, collection.charge, &outcome).await?
        {
            let fields = json!({
                "charge": charge.id, "kind": charge.kind, "status": charge.status, "invoice": charge.invoice,
                "failure": charge.failure, "error": charge.error, "account_id": account,
            });
            app.log(if charge.error.is_some() { "warn" } else { "info" }, "charge", fields);
        }
    }
    app.want(Job::Collect(place), app.now());
    Ok(())
}

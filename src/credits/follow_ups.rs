//! The work that a spend, a hold or a capture leaves for the jobs.

use billing::AccountId;

use crate::App;
use crate::account::spends::{FollowUps, Watchers};
use crate::app::agenda::Job;
use crate::error::Result;
use crate::store::Rows;

pub fn watchers(app: &App) -> Watchers {
    Watchers { notify: app.settings.notify.is_some() }
}

/// The work is stored already, so this only keeps it from waiting for the next cron.
pub fn wake_jobs(app: &App, account: &AccountId, rows: &Rows, follow_ups: &FollowUps) -> Result<()> {
    if let Some(slot) = &follow_ups.low_balance
        && rows.first(slot)?.is_some()
    {
        app.want_for(account, Job::Notify, app.now());
    }
    if rows.first(&follow_ups.recharge)?.is_some() {
        app.want_for(account, Job::Collect, app.now());
    }
    Ok(())
}

//! Finds the duplicate subscriptions in a dry run, which records nothing that it reads.
//!
//! The run notes each subscription that it reads. At the end it lays those over what each account has stored.

use std::collections::BTreeMap;

use billing::findings::{self, FindingKind};
use billing::settle::Occasion;
use billing::snapshot::{Names, Snapshot};
use billing::standing::{Standing, SubscriptionView};
use billing::{AccountId, Key};

use crate::App;
use crate::directory::reconciliations::{self, Run, Unrecorded};
use crate::error::Result;
use crate::ports::Statement;
use crate::settling::commit::settled;
use crate::settling::loading::{Fetched, Loading};
use crate::store::Batch;

/// `known` is the account as it would be if the reading were recorded.
pub fn note(
    app: &App,
    run: &Run,
    account: &AccountId,
    subscription: Option<Key>,
    known: &Snapshot,
) -> Option<Statement> {
    let key = subscription?;
    let billed = billed(app, account, known).remove(&key);
    Some(reconciliations::note_unrecorded(run, &Unrecorded { account: account.clone(), key, billed }))
}

/// Checks a page of accounts. Returns the last one if there may be more.
pub async fn check_duplicates(
    app: &App,
    run: &Run,
    after: &str,
    limit: i64,
    batch: &mut Batch,
) -> Result<Option<AccountId>> {
    let page = app.store.all(reconciliations::unrecorded(run, after, limit)).await?;
    if page.is_empty() {
        return Ok(None);
    }
    let last = page.last().filter(|_| i64::try_from(page.len()) == Ok(limit)).map(|(account, _)| account.clone());
    let mut loads = Batch::default();
    let slots: Vec<_> =
        page.iter().map(|(account, _)| Loading::new(app, &mut loads, Names::of_account(account))).collect();
    let rows = app.store.run(loads).await?;
    for ((account, readings), slot) in page.into_iter().zip(&slots) {
        // An account that cannot be read has its own finding already.
        let Ok(Some(loaded)) = slot.read(&rows).map(Fetched::if_complete) else { continue };
        let mut subscriptions = billed(app, &account, &loaded.snapshot);
        for Unrecorded { key, billed, .. } in readings {
            subscriptions.remove(&key);
            subscriptions.extend(billed.map(|view| (key, view)));
        }
        let standing = Standing { subscriptions: subscriptions.into_values().collect(), ..Standing::default() };
        let finding = findings::of_duplicates(&account, &standing);
        batch.add(reconciliations::remove_finding(run.id, FindingKind::DuplicateSubscription, account.as_str()));
        batch.extend(finding.map(|finding| reconciliations::add_finding(run.id, &finding)));
    }
    Ok(last)
}

fn billed(app: &App, account: &AccountId, stored: &Snapshot) -> BTreeMap<Key, SubscriptionView> {
    let standing = settled(app, account, stored, Occasion::Routine).standing;
    standing.billed().map(|view| (Key::new(&view.provider, &view.id), view.clone())).collect()
}

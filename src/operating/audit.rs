//! The comparisons that a reconciliation run is made of. Each adds its findings to the run's batch.

use billing::facts::{Facts, Reversal, Subscription};
use billing::findings;
use billing::findings::{Finding, FindingKind, MoneyDifference};
use billing::settle::Occasion;
use billing::snapshot::{Names, Snapshot};
use billing::{AccountId, Key, Money};

use crate::App;
use crate::account::audit::{StoredObject, Totals};
use crate::account::{accounts, audit, totals};
use crate::directory::reconciliations;
use crate::directory::reconciliations::{Location, Run};
use crate::error::{Error, Result};
use crate::inbox::apply;
use crate::inbox::origin::{Applied, Origin};
use crate::operating::dry_run;
use crate::ports::Place;
use crate::providers::{ListedObject, Provider, ProviderError, Subject};
use crate::settling::commit::{settled, write_stored};
use crate::settling::loading::{Fetched, Loading, fetch};
use crate::store::Batch;

fn key_of(object: &ListedObject) -> &Key {
    match object {
        ListedObject::Subscription { key, .. } | ListedObject::Payment { key, .. } => key,
        ListedObject::Reversal { reversal, .. } => &reversal.key,
    }
}

/// Returns the listed objects that are not stored as the provider lists them.
pub async fn compare(app: &App, run: &Run, listed: &[ListedObject], batch: &mut Batch) -> Result<Vec<Subject>> {
    if listed.is_empty() {
        return Ok(vec![]);
    }
    let locations = app.store.all(reconciliations::locate(&listed.iter().map(key_of).collect::<Vec<_>>())).await?;
    let mut reads = Batch::default();
    let slots: Vec<_> = (locations.iter())
        .map(|location| location.account.as_ref().map(|account| reads.ask(audit::object(account, &location.key))))
        .collect();
    let rows = if reads.is_empty() { None } else { Some(app.store.run(reads).await?) };
    let subscriptions: Vec<&Key> =
        listed.iter().filter(|one| matches!(one, ListedObject::Subscription { .. })).map(key_of).collect();
    if !subscriptions.is_empty() {
        batch.add(reconciliations::note_listed(run, &subscriptions));
    }
    let mut suspects = vec![];
    for object in listed {
        let Some((location, slot)) = locations.iter().zip(&slots).find(|(location, _)| location.key == *key_of(object))
        else {
            continue;
        };
        let stored = rows.as_ref().zip(slot.as_ref()).map(|(rows, slot)| rows.one(slot)).transpose()?;
        let suspect = differs(run, object, location, &stored.unwrap_or_default());
        suspects.extend(suspect.filter(|suspect| !suspects.contains(suspect)));
    }
    Ok(suspects)
}

fn differs(run: &Run, object: &ListedObject, location: &Location, stored: &StoredObject) -> Option<Subject> {
    let id = || location.key.id().to_owned();
    match object {
        ListedObject::Subscription { fact, .. } => {
            let same = |(fact, stored): (&Subscription, &Subscription)| {
                Subscription { stamp: stored.stamp, ..fact.after(stored) } == *stored
            };
            (!fact.as_deref().zip(stored.subscription.as_ref()).is_some_and(same)).then(|| Subject::Subscription(id()))
        }
        ListedObject::Payment { pack_bought_at, refunded, .. } => match stored.refunded {
            Some(_) if run.rereads_keys && stored.lacks_credits() => Some(Subject::Payment(id())),
            Some(known) => (known != *refunded).then(|| Subject::Reversals(id())),
            // Its product may have been given keys since. Only a run that is asked to, or is small, reads it again.
            None if location.ignored && !run.rereads_keys && run.account_id.is_none() => None,
            // A pack from before Tallyhook is not granted. A pass is, and a run about one account looks for those.
            None if run.account_id.is_none()
                && pack_bought_at.is_some_and(|at| run.first_ran_at.is_none_or(|first| at < first)) =>
            {
                None
            }
            None => Some(Subject::Payment(id())),
        },
        ListedObject::Reversal { reversal, subject } => {
            let known = stored.reversal.as_ref().map_or(Money::ZERO, Reversal::taken);
            (known != reversal.taken() && !location.ignored).then(|| subject.clone())
        }
    }
}

/// Reads one object and settles it. What the provider's state does not decide is reported and left.
pub async fn examine(
    app: &App,
    run: &Run,
    provider: &dyn Provider,
    subject: &Subject,
    batch: &mut Batch,
) -> Result<()> {
    let origin = Origin::Reconciliation { subject, run: run.id, repair: run.repair, rereads_keys: run.rereads_keys };
    let mut money = None;
    let (kind, expected, actual) = match apply::read_and_apply(app, provider, subject, &origin).await {
        Ok(Applied::Done { account, known, .. }) if !run.repair => {
            batch.extend(dry_run::note(app, run, &account, subject.names(provider.name()).subscription, &known));
            return Ok(());
        }
        Ok(Applied::Done { .. } | Applied::Ignored) => return Ok(()),
        Ok(Applied::Unmatched(facts)) => {
            money =
                facts.payments.iter().find(|paid| paid.key.id() == subject.id()).map(MoneyDifference::of_unrecorded);
            unmatched(subject, &facts)
        }
        Err(Error::Provider(error)) if error.is_not_found() => {
            (FindingKind::StatusMismatch, "unknown to the provider".into(), "recorded".into())
        }
        Err(Error::Provider(
            error @ (ProviderError::Unreadable(_) | ProviderError::Foreign { .. } | ProviderError::Malformed(_)),
        )) => (FindingKind::PlanMismatch, "a plan that can be read".into(), error.to_string()),
        Err(error) => return Err(error),
    };
    let fetched = fetch(app, subject.names(provider.name())).await?;
    batch.add(reconciliations::add_finding(
        run.id,
        &Finding { money, ..Finding::new(kind, subject.id(), fetched.account(), expected, actual) },
    ));
    Ok(())
}

pub fn unsettled(subject: &Subject, error: &Error) -> Finding {
    let kind = match subject {
        Subject::Subscription(_) => FindingKind::StatusMismatch,
        Subject::Payment(_) | Subject::Checkout(_) => FindingKind::MissingPayment,
        Subject::Reversals(_) | Subject::Charge(_) => FindingKind::MissingReversal,
    };
    Finding::new(kind, subject.id(), None, "what the provider says".into(), format!("not settled: {error}"))
}

fn unmatched(subject: &Subject, facts: &Facts) -> (FindingKind, String, String) {
    let actual = format!(
        "no account is linked to customer {}",
        facts.customer.as_ref().map_or("none", |customer| customer.key.id())
    );
    match (subject, &facts.subscription) {
        (Subject::Subscription(_), Some(fact)) => (FindingKind::StatusMismatch, findings::status(fact), actual),
        _ => (FindingKind::MissingPayment, "paid".into(), actual),
    }
}

/// Checks a page of accounts against their own records. Returns the last one if there may be more.
pub async fn check_accounts(
    app: &App,
    run: &Run,
    place: Place,
    after: &str,
    limit: i64,
    batch: &mut Batch,
) -> Result<Option<AccountId>> {
    let page = app.store.all(reconciliations::accounts(run, place, after, limit)).await?;
    if page.is_empty() {
        return Ok(None);
    }
    let (mut loads, every_entry) = (Batch::default(), run.account_id.is_some());
    let slots: Vec<_> = (page.iter())
        .map(|account| {
            (loads.ask(audit::totals(account, every_entry)), Loading::new(app, &mut loads, Names::of_account(account)))
        })
        .collect();
    let rows = app.store.run(loads).await?;
    for (account, (sums, loading)) in page.iter().zip(&slots) {
        // An older Worker does not note what it changes, and may have run during a deploy or after a rollback.
        batch.extend(run.repair.then(|| totals::owe(account)));
        let mut found = vec![];
        for Totals { name, entries, last_balance, balance } in rows.all(sums)? {
            let whose = if name.is_default() { String::new() } else { format!(" of `{name}`") };
            found.extend((entries != balance || entries != last_balance).then(|| {
                let actual = format!("a balance of {balance}, and {last_balance} after the last entry");
                ledger_mismatch(account, format!("{entries}, the sum of the entries{whose}"), actual)
            }));
        }
        match loading.read(&rows).map(Fetched::if_complete) {
            Err(error) => found.push(ledger_mismatch(account, "records that can be read".into(), error.to_string())),
            Ok(Some(loaded)) if loaded.snapshot.is_deleted() => {}
            Ok(Some(loaded)) => found.extend(check_settlement(app, run, account, &loaded.snapshot, batch)),
            // Some of its records are still elsewhere. The sweep brings them home, and then settles the account.
            Ok(None) => batch.extend(run.repair.then(|| accounts::make_due(account))),
        }
        batch.extend(found.iter().map(|finding| reconciliations::add_finding(run.id, finding)));
    }
    Ok(page.last().filter(|_| i64::try_from(page.len()) == Ok(limit)).cloned())
}

/// Settles an account again on its own records, and stores the result if the run repairs and the result differs.
fn check_settlement(app: &App, run: &Run, account: &AccountId, stored: &Snapshot, batch: &mut Batch) -> Vec<Finding> {
    let derived = settled(app, account, stored, Occasion::Routine);
    // An account with something due is only waiting for its next read, or for the sweep.
    let idle = stored.account.as_ref().filter(|record| record.due_at.is_none_or(|due| due > derived.at));
    let owed = idle.filter(|_| !derived.operations.is_empty()).map(|_| {
        ledger_mismatch(
            account,
            "the credits that its payments give".into(),
            "ledger entries that were never written".into(),
        )
    });
    let drift: Vec<Finding> = findings::of_standing(account, stored, &derived).into_iter().chain(owed).collect();
    // A wrong `next_at` has done no harm yet, so it is no finding. But the account would sleep through its next grant.
    let wakes_wrongly = idle.is_some_and(|record| record.next_at != derived.next_at);
    // Some alerts open by the clock alone, which wakes no account.
    let has_news = idle.is_some() && !derived.conditions.is_empty();
    if run.repair && (wakes_wrongly || has_news || !drift.is_empty()) {
        write_stored(app, batch, account, stored, &derived);
    }
    let drift = drift.into_iter().map(|finding| Finding { repaired: run.repair, ..finding });
    drift.chain(findings::of_duplicates(account, &derived.standing)).collect()
}

fn ledger_mismatch(account: &AccountId, expected: String, actual: String) -> Finding {
    Finding::new(FindingKind::LedgerMismatch, account.as_str(), Some(account), expected, actual)
}

//! Stores what a try at a charge came to, in one batch with its alerts and its notification.

use billing::AccountId;
use billing::alerts::{AlertKind, Condition};
use billing::invoicing::{Charge, ChargeFailure, ChargeStatus};
use billing::time::{DAY, HOUR, Time};

use crate::App;
use crate::account::notices::{self, Notice};
use crate::account::{charges, recharges};
use crate::app::agenda::Job;
use crate::directory::alerts;
use crate::error::{Error, Result, unless_lost};
use crate::providers::ProviderError;
use crate::store::Batch;

pub enum Outcome {
    Paid(Time),
    /// A recharge is paid, but its price has lost its plan keys since.
    PaidForNothing(Time),
    Failed(ChargeFailure),
    Canceled,
    Processing,
    PastDue(Option<ChargeFailure>),
    /// A person has to mend what this says.
    Blocked(String),
    /// The provider or the database failed, which is no decline.
    Fault(Error),
}

/// Gives the charge as it is stored, or `None` if a later try has taken it over.
pub async fn record(app: &App, account: &AccountId, before: Charge, outcome: &Outcome) -> Result<Option<Charge>> {
    let (mut batch, now) = (Batch::default(), app.now());
    let charge = outcome.applied_to(before.clone());
    match (outcome, &charge.invoice) {
        (Outcome::Paid(at) | Outcome::PaidForNothing(at), Some(invoice)) if charge.is_recharge() => {
            recharges::mark_paid(&mut batch, account, invoice, *at);
        }
        (Outcome::Failed(failure), _) if charge.is_recharge() => {
            batch.add(recharges::fail(account, &charge.balance, *failure, now));
            if app.settings.notify.is_some() {
                let notice = Notice::RechargeFailed { balance: charge.balance.clone(), reason: *failure };
                batch.add(notices::add(account, &charge.id, &notice, now));
                app.want_for(account, Job::Notify, now);
            }
        }
        _ => {}
    }
    batch.add(charges::save(account, &charge, outcome.next_try(&charge, now)));
    let is_passing = matches!(outcome, Outcome::Fault(error) if !needs_a_person(error, &charge, now));
    let obstacle = (!is_passing).then(|| (stuck(&charge), stuck(&before)));
    let mut has_set_alerts = false;
    for (condition, earlier) in obstacle.into_iter().chain([(unpaid(&charge), unpaid(&before))]) {
        if condition.message.is_some() || earlier.message.is_some() {
            // A charge that has ended is not tried again, so its alert must not wait for a second commit.
            batch.add_first(alerts::set(&condition, Some(account), now));
            app.want(Job::Announce, now);
            has_set_alerts = true;
        }
    }
    let is_stored = unless_lost(app.store.run(batch).await)?.is_some();
    if !is_stored && has_set_alerts && app.store.has_shards() {
        correct_alerts(app, account, &charge.id).await?;
    }
    Ok(is_stored.then_some(charge))
}

/// The directory has taken this try's alerts before the shard refused the try, so they are set from what is stored.
async fn correct_alerts(app: &App, account: &AccountId, id: &str) -> Result<()> {
    let (newest, mut batch) = (app.store.all(charges::newest(account)).await?, Batch::default());
    for condition in newest.iter().filter(|charge| charge.id == id).flat_map(|charge| [stuck(charge), unpaid(charge)]) {
        batch.add(alerts::set(&condition, Some(account), app.now()));
    }
    Ok(app.store.run(batch).await.map(drop)?)
}

impl Outcome {
    fn applied_to(&self, mut charge: Charge) -> Charge {
        charge.error = None;
        match self {
            Self::Paid(at) | Self::PaidForNothing(at) => {
                (charge.status, charge.paid_at, charge.failure) = (ChargeStatus::Paid, Some(*at), None);
                charge.error =
                    matches!(self, Self::PaidForNothing(_)).then(|| "it is paid, and granted nothing".into());
            }
            Self::Failed(failure) => (charge.status, charge.failure) = (ChargeStatus::Failed, Some(*failure)),
            Self::Canceled => charge.status = ChargeStatus::Canceled,
            Self::Processing => {}
            Self::PastDue(failure) => {
                (charge.status, charge.failure) = (ChargeStatus::PastDue, failure.or(charge.failure));
            }
            Self::Blocked(why) => charge.error = Some(why.clone()),
            Self::Fault(error) => charge.error = Some(error.to_string()),
        }
        charge
    }

    /// The older a charge is, the less often it is looked at. An event of its invoice makes it due at once.
    fn next_try(&self, charge: &Charge, now: Time) -> Option<Time> {
        let (shortest, longest) = match self {
            Self::Paid(_) | Self::PaidForNothing(_) | Self::Failed(_) | Self::Canceled => return None,
            Self::Fault(Error::OutOfCalls(_)) => (0, 0),
            Self::Blocked(_) | Self::Fault(_) => (30, HOUR),
            Self::Processing | Self::PastDue(_) => (2 * HOUR, DAY),
        };
        Some(now.plus((now.since(charge.created_at) / 2).clamp(shortest, longest)))
    }
}

/// A refusal does not pass by itself. Any other fault matters once it has held a charge up for an hour.
fn needs_a_person(error: &Error, charge: &Charge, now: Time) -> bool {
    match error {
        Error::OutOfCalls(_) => false,
        Error::Provider(ProviderError::Refused { status: ..500, .. }) => true,
        _ => charge.status == ChargeStatus::Pending && now.since(charge.created_at) >= HOUR,
    }
}

fn describe(charge: &Charge) -> String {
    let kind = if charge.is_recharge() { "The recharge" } else { "The overage" };
    let invoice = charge.invoice.as_ref().map(|id| format!(", invoice {id}")).unwrap_or_default();
    format!("{kind} of `{}` ({} × {}{invoice})", charge.balance, charge.quantity, charge.price)
}

fn stuck(charge: &Charge) -> Condition {
    let message = charge.error.as_ref().map(|error| format!("{} is stuck: {error}.", describe(charge)));
    Condition::new(AlertKind::ChargeStuck, &charge.id, message)
}

fn unpaid(charge: &Charge) -> Condition {
    let problem = match (charge.status, charge.failure) {
        _ if charge.is_recharge() => None,
        (ChargeStatus::PastDue, _) => Some("is unpaid. The account has no more overage until it is paid or void"),
        (ChargeStatus::Failed, Some(ChargeFailure::NoCustomer)) => {
            Some("was never billed, because its customer is gone")
        }
        (ChargeStatus::Failed, _) => Some("was never billed, because its price could not be charged. Bill it by hand"),
        _ => None,
    };
    Condition::new(
        AlertKind::OverageUnpaid,
        &charge.id,
        problem.map(|problem| format!("{} {problem}.", describe(charge))),
    )
}

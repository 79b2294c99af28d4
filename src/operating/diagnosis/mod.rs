//! Follows an account's newest purchase from checkout to grant, and finds the step at which it stopped.

mod purchase;
pub mod step;

use self::purchase::Purchase;
use self::step::{Remedy, Step, Tone, Verdict};
use super::inspect::AccountDetail;
use super::phrases::{capitalized, credits, date};
use crate::directory::event_lists::Event;
use crate::directory::events::EventStatus;

#[derive(Debug)]
pub struct Diagnosis {
    /// Checkout, payment, subscription, access and grant.
    pub steps: [Step; 5],
    pub verdict: Verdict,
}

pub fn diagnose(detail: &AccountDetail) -> Diagnosis {
    let purchase = Purchase::newest(detail);
    let (mut payment, mut subscription) = (purchase.payment_step(), purchase.subscription_step());
    // An event that is stuck explains every other symptom, so it takes its step and comes first.
    let stuck = detail.unfinished_event.as_ref().map(|event| {
        let step = if event.kind.contains("subscription") { &mut subscription } else { &mut payment };
        *step = stuck_step(event);
        step.clone()
    });
    let steps = [purchase.checkout_step(), payment, subscription, purchase.access_step(), purchase.grant_step()];
    let problems: Vec<_> = stuck.iter().chain(&steps).filter_map(|step| step.problem.as_ref()).collect();
    let worst = problems.iter().find(|problem| problem.tone == Tone::Bad).or(problems.first());
    let verdict = verdict(detail, worst.copied());
    Diagnosis { steps, verdict }
}

fn stuck_step(event: &Event) -> Step {
    let (tone, hint) = if event.status == EventStatus::Pending {
        (Tone::Warn, "It is stored, and should be applied within a minute.".into())
    } else {
        let cause = event.last_error.as_deref().unwrap_or("not recorded");
        (Tone::Bad, format!("Fix the cause, then replay. The cause: {cause}"))
    };
    let state = capitalized(&format!("event {:?}", event.status).to_lowercase());
    let title = format!("An event from {} has not been applied", capitalized(&event.provider));
    Step::new(tone, &state).detail(&event.kind).problem(&title, &hint, &[Remedy::Event])
}

fn verdict(detail: &AccountDetail, worst: Option<&Verdict>) -> Verdict {
    if let Some(at) = detail.deleted_at {
        let hint = "Its personal data is erased and its events are ignored. The amounts remain.".into();
        return Verdict {
            tone: Tone::Plain,
            title: format!("This account was deleted on {}", date(at)),
            hint,
            remedies: &[],
        };
    }
    worst.cloned().unwrap_or_else(|| {
        let available = credits(detail.account.balances.iter().map(|(name, view)| (name, view.credits.available)));
        let hint = format!(
            "The account is on the {} plan with {available}. If the buyer has a newer receipt, reconcile. If not, check \
             that the app asks for this account id.",
            detail.account.plan
        );
        let title = if detail.payments.is_empty() { "No payment is due, and none is known" } else { "The last payment was applied in full" };
        Verdict { tone: Tone::Good, title: title.into(), hint, remedies: &[] }
    })
}

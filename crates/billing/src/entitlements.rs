//! Which plan an account has, and what that lets it do.

use std::cmp::Reverse;

use crate::access::Status;
use crate::assessment::Assessment;
use crate::facts::{Benefit, State};
use crate::passes::ScheduledPass;
use crate::standing::Standing;
use crate::terms::Terms;

/// Puts the subscription that names the plan first. Those with access come before the others, the one of the highest
/// precedence first and then the older. Of those without access, the newer comes first.
pub fn rank(subscriptions: &mut [Assessment<'_>]) {
    subscriptions.sort_by(|a, b| {
        let largest_then_oldest = |one: &Assessment<'_>| (Reverse(one.terms.precedence()), one.fact().created_at);
        let newest_then_live = |one: &Assessment<'_>| Reverse((one.fact().created_at, one.is_live()));
        let by_key = a.fact().key.cmp(&b.fact().key);
        match (a.has_access(), b.has_access()) {
            (true, true) => largest_then_oldest(a).cmp(&largest_then_oldest(b)).then(by_key),
            (false, false) => newest_then_live(a).cmp(&newest_then_live(b)).then(by_key.reverse()),
            (a_has_access, b_has_access) => b_has_access.cmp(&a_has_access),
        }
    });
}

/// The plan that the account shows: that of the highest precedence, and then the older.
pub fn shown_plan<'a>(ranked: &'a [Assessment<'_>], passes: &[ScheduledPass<'a>]) -> Option<&'a Terms> {
    let subscribed = ranked.first().filter(|one| one.has_access()).map(|one| (&one.terms, one.fact().created_at));
    let running = passes.iter().filter(|pass| pass.is_running()).map(|pass| (&pass.pass().terms, pass.pass().made_at));
    let first =
        subscribed.into_iter().chain(running).min_by_key(|(terms, since)| (Reverse(terms.precedence()), *since));
    first.map(|(terms, _)| terms)
}

/// `ranked` must be in the order of [`rank`].
pub fn standing<'a>(
    ranked: &[Assessment<'_>],
    passes: &[ScheduledPass<'_>],
    benefits: impl Iterator<Item = &'a Benefit>,
) -> Standing {
    let naming = ranked.first().filter(|one| one.has_access());
    let mut entitlements = naming.map(|one| one.terms.entitlements.clone()).unwrap_or_default();
    for benefit in benefits.filter(|benefit| is_held(benefit, ranked)) {
        entitlements.add(&benefit.entitlements);
    }
    if let Some(one) = naming.filter(|one| one.access.status == Status::Grace) {
        entitlements.features.retain(|feature| !one.terms.paused_in_grace.contains(feature));
    }
    for pass in passes.iter().filter(|pass| pass.is_running()) {
        entitlements.add(&pass.pass().terms.entitlements);
    }
    let giving = passes.iter().filter(|pass| pass.pass().terms.has_credits()).filter_map(ScheduledPass::next_window);
    let shown = ranked.iter().enumerate().filter(|(place, one)| *place == 0 || one.is_live());
    let running_out = ranked.iter().filter(|one| one.is_live() && one.fact().state == State::Canceled);
    Standing {
        running_out: running_out.map(|one| one.fact().key.id().into()).collect(),
        plan: shown_plan(ranked, passes).map(|terms| terms.plan.clone()),
        passes: passes.iter().filter(|pass| !pass.has_ended()).map(ScheduledPass::view).collect(),
        entitlements,
        next_grant_at: ranked.iter().filter_map(Assessment::next_grant_at).chain(giving).min(),
        subscriptions: shown.map(|(_, one)| one.view()).collect(),
    }
}

/// A benefit that the provider revoked for a failed payment stays until our own grace is over.
fn is_held(benefit: &Benefit, ranked: &[Assessment<'_>]) -> bool {
    let mut own = ranked.iter().filter(|one| benefit.subscription.as_ref().is_none_or(|key| *key == one.fact().key));
    match benefit.revoked_at {
        None => {
            benefit.subscription.is_none() || own.all(|one| one.has_access() || one.access.status == Status::Pending)
        }
        Some(revoked_at) => own.any(|one| {
            let failed_at = one.access.payment_failed_at.or(one.timeline.paid_through);
            one.access.status == Status::Grace && failed_at.is_some_and(|failed_at| revoked_at >= failed_at)
        }),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Key;
    use crate::examples::{day, item, subscription};
    use crate::facts::State::{Canceled, Paused, Trialing};
    use crate::facts::Subscription;
    use crate::records::SubscriptionRecord;

    #[test]
    fn the_largest_then_the_oldest_with_access_names_the_plan_and_otherwise_the_newest_is_shown() {
        // Two subscriptions, each with its state, credits and day of creation. The first must come first.
        for pair in [
            [(Trialing, 2000, 5), (Trialing, 500, 1)],
            [(Trialing, 500, 1), (Trialing, 500, 5)],
            [(Trialing, 500, 1), (Paused, 2000, 5)],
            [(Canceled, 500, 5), (Paused, 2000, 1)],
            [(Paused, 500, 5), (Canceled, 500, 5)],
        ] {
            let record = |place: usize| {
                let ((state, credits, created), key) = (pair[place], Key::new("test", &place.to_string()));
                let plain = subscription(&[item("plan", credits)]);
                SubscriptionRecord::new(Subscription { key, state, created_at: day(created), ..plain })
            };
            for records in [[record(0), record(1)], [record(1), record(0)]] {
                let mut all =
                    records.each_ref().map(|record| Assessment::new(record, None, vec![], |_| false, day(9), 0));
                rank(&mut all);
                assert_eq!(all[0].fact().key.id(), "0", "{pair:?}");
            }
        }
    }
}

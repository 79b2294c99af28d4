//! Whose payment it is.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::facts::{Benefit, Facts};
use crate::snapshot::Snapshot;
use crate::terms::{Metadata, text_of};
use crate::time::Time;
use crate::{AccountId, Key};

/// Who said that a customer belongs to an account.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum LinkedBy {
    Operator,
    App,
    /// Anyone can name any account on a payment link, so such a customer is never reused for a checkout.
    Buyer,
}

#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
pub struct Link {
    pub account: AccountId,
    pub linked_by: LinkedBy,
    pub linked_at: Time,
    pub email: Option<String>,
}

/// Which accounts have the objects that a piece of work names.
#[derive(Clone, Debug, Default, Deserialize)]
pub struct Routes {
    /// The link of the named customer.
    pub link: Option<Link>,
    /// The account of each named subscription and payment that is stored.
    pub holders: BTreeMap<Key, AccountId>,
    pub benefits: BTreeMap<Key, BenefitRoute>,
    /// The merges that the loaded account is a side of: each merged account, with the one that it went into.
    pub merges: BTreeMap<AccountId, AccountId>,
}

#[derive(Clone, Debug, Deserialize)]
pub struct BenefitRoute {
    pub account: AccountId,
    pub subscription: Option<Key>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Owner {
    pub account: AccountId,
    /// On whose word a customer that has no link yet is linked to the account.
    pub linked_by: LinkedBy,
}

/// The account that metadata names.
pub fn account_in(metadata: &Metadata) -> Option<String> {
    ["account_id", "user_id", "userid"].iter().find_map(|name| {
        let named = metadata.iter().filter(|(key, _)| key.trim().eq_ignore_ascii_case(name));
        named.map(|(_, value)| text_of(value)).find(|account| !account.is_empty())
    })
}

/// The account that the facts belong to. `known` is that of the account which has their subscription, if one has.
pub fn resolve(facts: &Facts, routes: &Routes, known: &Snapshot) -> Option<Owner> {
    let holder = |key: &Key| routes.holders.get(key).map(AccountId::as_str);
    // A stale copy's metadata must not move a subscription back.
    let subscription = facts.subscription.as_ref().map(|fact| match known.subscription(&fact.key) {
        Some(stored) if stored.fact.stamp > fact.stamp => &stored.fact,
        _ => fact,
    });
    let mut payments =
        facts.payments.iter().map(|paid| &paid.key).chain(facts.reversals.iter().map(|one| &one.payment));
    let has_the_payment = payments.find_map(holder).filter(|_| subscription.is_none());
    let has_the_benefits_subscription =
        facts.benefits.iter().find_map(|benefit| holder(benefit.subscription.as_ref()?));
    let (claims, link) = (&facts.claims, routes.link.as_ref());
    // An operator who linked a customer did not mean a purchase that the app made afterwards for another account.
    let operators_link =
        link.filter(|link| link.linked_by == LinkedBy::Operator && claims.sold_at <= Some(link.linked_at));
    // The holder of an object has named nothing, so it has no `LinkedBy`.
    let in_order = [
        (operators_link.map(|link| link.account.as_str()), Some(LinkedBy::Operator)),
        (subscription.and_then(|fact| fact.account.as_deref()), Some(LinkedBy::App)),
        (subscription.and_then(|fact| holder(&fact.key)), None),
        (claims.metadata.as_deref(), Some(LinkedBy::App)),
        (claims.reference.as_deref(), Some(LinkedBy::Buyer)),
        (claims.external_id.as_deref(), Some(LinkedBy::App)),
        (link.map(|link| link.account.as_str()), Some(LinkedBy::Buyer)),
    ];
    let after_merges = |name: &str| AccountId::new(name).map(|id| routes.merges.get(&id).cloned().unwrap_or(id));
    let named = in_order.into_iter().find_map(|(name, _)| name).and_then(after_merges);
    let has_the_benefits_subscription =
        has_the_benefits_subscription.filter(|_| named.is_none() || !would_lose_a_revocation(facts, known));
    // A refund takes from the account that has the credits, wherever the customer has gone since.
    let account = has_the_payment.or(has_the_benefits_subscription).map_or(named, AccountId::new)?;
    // A retry may find the objects that its first try stored without the link, and must make the same link.
    let naming = in_order.into_iter().find_map(|(name, by)| name.zip(by));
    let naming = naming.filter(|(name, _)| after_merges(name).as_ref() == Some(&account));
    Some(Owner { account, linked_by: naming.map_or(LinkedBy::Buyer, |(_, by)| by) })
}

/// A deleted account stores nothing new. A customer's list of benefits names no subscriptions, so it gives such a
/// benefit to the customer's account, which would keep it for good unless the revocation went there too.
fn would_lose_a_revocation(facts: &Facts, holder: &Snapshot) -> bool {
    let is_new_revocation =
        |benefit: &Benefit| benefit.revoked_at.is_some() && !holder.benefits.contains_key(&benefit.key);
    holder.is_deleted() && facts.benefits.iter().any(is_new_revocation)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::examples::{item, subscription};
    use crate::facts::{Claims, Subscription};

    #[test]
    fn the_first_of_these_that_exists_names_the_account() {
        let order = ["operator", "metadata", "holder", "checkout", "reference", "external_id", "link"];
        for (first, expected) in order.into_iter().enumerate() {
            let given = |name: &str| order[first..].contains(&name).then(|| name.to_owned());
            let id = |name: &str| AccountId::new(&given(name)?);
            let fact = Subscription { account: given("metadata"), ..subscription(&[item("pro", 500)]) };
            let link =
                |name, linked_by| Some(Link { account: id(name)?, linked_by, linked_at: Time::EPOCH, email: None });
            let routes = Routes {
                link: link("operator", LinkedBy::Operator).or(link("link", LinkedBy::App)),
                holders: id("holder").map(|account| (fact.key.clone(), account)).into_iter().collect(),
                ..Routes::default()
            };
            let (metadata, reference, external_id) = (given("checkout"), given("reference"), given("external_id"));
            let claims = Claims { metadata, reference, external_id, sold_at: None };
            let facts = Facts { subscription: Some(fact), claims, ..Facts::default() };
            assert_eq!(resolve(&facts, &routes, &Snapshot::default()).unwrap().account.as_str(), expected);
        }
    }
}

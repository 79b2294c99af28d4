//! The one path from a provider's word to an account: read, find the owner, hand over what must move, and commit.

use billing::facts::{Benefit, Facts};
use billing::findings;
use billing::owner::{self, BenefitRoute, LinkedBy, Owner};
use billing::snapshot::{Names, Snapshot};
use billing::{AccountId, Key};

use super::origin::{Applied, Origin};
use super::recording;
use crate::App;
use crate::account::handover::Departure;
use crate::error::{Error, Result};
use crate::providers::{Provider, Subject};
use crate::settling::handover::hand_over;
use crate::settling::intents::release_claims;
use crate::settling::loading::{Loaded, load};
use crate::store::Batch;

/// How often another request may come first before this one gives up. An event then waits for its retry.
const MOST_LOSSES: usize = 3;

/// Reads an object from the provider and settles its account.
pub async fn sync(app: &App, provider: &dyn Provider, subject: &Subject) -> Result<Applied> {
    read_and_apply(app, provider, subject, &Origin::Request(subject)).await
}

pub async fn read_and_apply(
    app: &App,
    provider: &dyn Provider,
    subject: &Subject,
    origin: &Origin<'_>,
) -> Result<Applied> {
    // It holds several snapshots, which would otherwise make the future of every caller as large.
    Box::pin(apply(app, provider, origin, load(app, subject.names(provider.name())).await?)).await
}

/// `loaded` must have been loaded before the provider is asked, because its revisions put the answers in order.
pub async fn apply(app: &App, provider: &dyn Provider, origin: &Origin<'_>, loaded: Loaded) -> Result<Applied> {
    let mut work =
        Application { app, origin, loaded, before_reading: Snapshot::default(), facts: Facts::default(), losses: 0 };
    let mut step = Step::Read;
    loop {
        step = match step {
            Step::Read => work.read(provider).await?,
            Step::Load => work.load().await?,
            Step::FindOwner => work.find_owner().await?,
            Step::MoveBenefits(owner) => work.move_benefits(owner).await?,
            Step::Commit(owner) => work.commit(owner).await?,
            Step::Done(applied) => return Ok(applied),
        };
    }
}

enum Step {
    /// Asks the provider, as far as the event does not say enough.
    Read,
    /// Loads the objects that the facts name, with the account that has them.
    Load,
    /// Decides whose the facts are, and hands their subscription over if another account has it.
    FindOwner,
    /// Hands over the benefits that another account has.
    MoveBenefits(Owner),
    Commit(Owner),
    Done(Applied),
}

struct Application<'a> {
    app: &'a App,
    origin: &'a Origin<'a>,
    loaded: Loaded,
    before_reading: Snapshot,
    facts: Facts,
    losses: usize,
}

impl Application<'_> {
    async fn read(&mut self, provider: &dyn Provider) -> Result<Step> {
        let Some(facts) = self.origin.read(provider, &self.loaded.snapshot).await? else {
            return recording::ignore(self.app, self.origin, "not_ours", &self.loaded, Batch::default())
                .await
                .map(Step::Done);
        };
        (self.facts, self.before_reading) = (facts, self.loaded.snapshot.clone());
        Ok(if self.has_loaded_enough() { Step::FindOwner } else { Step::Load })
    }

    /// An event's other payments, and its benefits, are taken to be new or loaded already, which saves a round trip.
    /// If one is neither, storing it breaks a guard, and the next try loads it.
    fn has_loaded_enough(&self) -> bool {
        let (Loaded { names, snapshot, .. }, wanted) = (&self.loaded, Names::of_facts(&self.facts));
        let may_guess = self.origin.event().is_some() && self.facts.reversals.is_empty() && self.losses == 0;
        let has_subscription =
            |key: &Key| names.subscription.as_ref() == Some(key) || snapshot.subscription(key).is_some();
        let has_payment = |key: &Key| names.payments.contains(key) || snapshot.payment(key).is_some();
        let has_benefit = |key: &Key| names.benefits.contains(key) || snapshot.benefits.contains_key(key);
        (wanted.customer.is_none() || wanted.customer == names.customer)
            && wanted.subscription.as_ref().is_none_or(has_subscription)
            && (may_guess || (wanted.payments.iter().all(has_payment) && wanted.benefits.iter().all(has_benefit)))
    }

    async fn load(&mut self) -> Result<Step> {
        self.loaded = load(self.app, Names::of_facts(&self.facts)).await?;
        Ok(Step::FindOwner)
    }

    async fn find_owner(&mut self) -> Result<Step> {
        if self.loaded.snapshot.overtakes(&self.facts, &self.before_reading) {
            return self.after_a_loss(Step::Read);
        }
        let owner = owner::resolve(&self.facts, &self.loaded.routes, &self.loaded.snapshot);
        // An earlier try may have claimed the objects for an account that they no longer belong to, and then died.
        let claimant = self.loaded.account.as_ref().filter(|_| !self.loaded.claims.is_empty());
        if let Some(claimant) =
            claimant.filter(|claimant| owner.as_ref().is_none_or(|owner| owner.account != **claimant))
        {
            release_claims(self.app, claimant, &self.loaded.claims).await?;
            return self.after_a_loss(Step::Load);
        }
        let Some(owner) = owner else {
            let applied = recording::leave_unmatched(self.app, self.origin, &self.facts, &self.loaded).await?;
            return self.done_unless_lost(applied);
        };
        if self.loaded.account.as_ref() == Some(&owner.account) {
            return Ok(Step::MoveBenefits(owner));
        }
        let names = Names { account: Some(owner.account.clone()), ..Names::of_facts(&self.facts) };
        let theirs = load(self.app, names).await?;
        if theirs.routes.merges.contains_key(&owner.account) && !self.loaded.routes.merges.contains_key(&owner.account)
        {
            self.loaded.routes.merges.extend(theirs.routes.merges);
            return Ok(Step::FindOwner);
        }
        let holder_in = |loaded: &Loaded| loaded.routes.holders.get(&self.facts.subscription.as_ref()?.key).cloned();
        let holder = holder_in(&theirs);
        let still_theirs = owner::resolve(&self.facts, &theirs.routes, &self.loaded.snapshot).as_ref() == Some(&owner);
        let is_overtaken = theirs.snapshot.overtakes(&self.facts, &self.before_reading);
        if !still_theirs
            || is_overtaken
            || holder.as_ref().is_some_and(|holder| Some(holder) != self.loaded.account.as_ref())
        {
            return self.after_a_loss(Step::Load);
        }
        match holder {
            // A deleted account neither gives nor takes a subscription, so that its deletion harms nobody else.
            Some(account) if self.loaded.snapshot.is_deleted() || theirs.snapshot.is_deleted() => {
                Ok(Step::Commit(Owner { account, linked_by: LinkedBy::Buyer }))
            }
            Some(from) => self.move_subscription(&from, owner.account).await,
            None => {
                self.loaded = theirs;
                Ok(Step::MoveBenefits(owner))
            }
        }
    }

    async fn move_subscription(&mut self, from: &AccountId, to: AccountId) -> Result<Step> {
        let stored = self.facts.subscription.as_ref().and_then(|fact| self.loaded.snapshot.subscription(&fact.key));
        let Some(record) = stored else { return self.after_a_loss(Step::Load) };
        let mut batch = Batch::default();
        recording::add_findings(&mut batch, self.origin, || vec![findings::of_move(&record.fact, from, &to)]);
        if !batch.is_empty() {
            self.app.store.run(batch).await?;
        }
        if self.origin.is_dry_run() {
            return Ok(Step::Commit(Owner { account: from.clone(), linked_by: LinkedBy::Buyer }));
        }
        let departure =
            Departure { subject: &record.fact.key, to: &to, revision: Some(record.revision), is_deleted: false };
        hand_over(self.app, from, &departure).await?;
        Ok(Step::Load)
    }

    async fn move_benefits(&mut self, owner: Owner) -> Result<Step> {
        let moving = self.facts.benefits.iter().find_map(|benefit| {
            let route = self.route_elsewhere(benefit, &owner).filter(|route| self.may_take(benefit, route))?;
            Some((&benefit.key, route))
        });
        let Some((subject, route)) = moving else { return Ok(Step::Commit(owner)) };
        let departure = Departure { subject, to: &owner.account, revision: None, is_deleted: false };
        hand_over(self.app, &route.account, &departure).await?;
        Ok(Step::Load)
    }

    fn route_elsewhere(&self, benefit: &Benefit, owner: &Owner) -> Option<&BenefitRoute> {
        self.loaded.routes.benefits.get(&benefit.key).filter(|route| route.account != owner.account)
    }

    /// A customer's list of benefits does not say which subscription each belongs to. One that is known to belong to
    /// another account's subscription stays there.
    fn may_take(&self, benefit: &Benefit, route: &BenefitRoute) -> bool {
        let may_move = !self.origin.is_dry_run() && !self.loaded.snapshot.is_deleted();
        may_move && (route.subscription.is_none() || benefit.subscription.is_some())
    }

    async fn commit(&mut self, owner: Owner) -> Result<Step> {
        // The benefits that stay elsewhere are left out of a copy. One of them may have come home by the next try, and
        // would then count as revoked if the list lacked it.
        let mut facts = self.facts.clone();
        facts.benefits.retain(|benefit| self.route_elsewhere(benefit, &owner).is_none());
        let (Self { app, origin, loaded, .. }, facts) = (&*self, &facts);
        let applied = if loaded.snapshot.is_deleted() {
            Some(recording::drop_for_deleted(app, origin, &owner.account, facts, loaded).await?)
        } else {
            recording::commit(app, origin, owner, facts, loaded).await?
        };
        self.done_unless_lost(applied)
    }

    fn done_unless_lost(&mut self, applied: Option<Applied>) -> Result<Step> {
        applied.map_or_else(|| self.after_a_loss(Step::Load), |applied| Ok(Step::Done(applied)))
    }

    fn after_a_loss(&mut self, next: Step) -> Result<Step> {
        self.losses += 1;
        if self.losses > MOST_LOSSES { Err(Error::Contended) } else { Ok(next) }
    }
}

//! What an account would have after an operator's action. Nothing here changes an account.

use billing::facts::Customer;
use billing::forecast::{AccountCopy, Forecast};
use billing::settle::Occasion;
use billing::snapshot::Snapshot;
use billing::{AccountId, Key, PassId};

use crate::App;
use crate::account::details;
use crate::credits::accounts;
use crate::directory::{event_lists, subscriptions};
use crate::error::{Error, Result};
use crate::providers::{Provider, Subject};
use crate::selling::passes::{self, Gift};
use crate::settling::loading::{load, load_account};

/// What reading one subscription or one payment may need.
const READING_CALLS: u32 = 10;

/// What giving a customer to an account would do.
#[derive(Debug, Default)]
pub struct CustomerPreview {
    pub email: Option<String>,
    pub subscriptions: Vec<MovingSubscription>,
    /// There is none if the customer has more than one request can read.
    pub result: Option<Forecast>,
}

#[derive(Debug)]
pub struct MovingSubscription {
    pub key: Key,
    /// There is none if the request had no calls left to read it.
    pub plan: Option<String>,
    /// The account that has it now.
    pub holder: Option<AccountId>,
}

pub enum PassChange {
    Give(Gift),
    End(PassId),
}

/// Refuses what the change itself would refuse.
pub async fn after_pass_change(app: &App, account: &AccountId, change: &PassChange) -> Result<Forecast> {
    // This returns the credits of expired holds, which a copy does not have.
    accounts::read(app, account, Occasion::Routine).await?;
    let stored = load_account(app, account).await?;
    let given;
    let occasion = match change {
        _ if stored.is_deleted() => return Err(Error::deleted()),
        PassChange::Give(gift) => {
            // No request has an empty key, so this pass is never taken for one that is stored.
            given = passes::new_pass(app, account, &stored, "", gift).await?;
            Occasion::GivePass(&given)
        }
        PassChange::End(id) if stored.passes.contains_key(id) => Occasion::EndPass(id),
        PassChange::End(_) => return Err(passes::no_such_pass()),
    };
    let rehearsal = Rehearsal::new(app, account, stored).await?;
    Ok(rehearsal.copy.forecast(account, occasion, &app.settings.policy, app.now()))
}

/// A copy of an account, on which an action is tried out.
pub(super) struct Rehearsal<'a> {
    app: &'a App,
    account: &'a AccountId,
    pub copy: AccountCopy,
    is_complete: bool,
}

impl<'a> Rehearsal<'a> {
    pub async fn new(app: &'a App, account: &'a AccountId, snapshot: Snapshot) -> Result<Self> {
        let grants = app.store.all(details::grants(account)).await?;
        Ok(Self { app, account, copy: AccountCopy { snapshot, grants }, is_complete: true })
    }

    pub fn forecast(&self, occasion: Occasion<'_>) -> Option<Forecast> {
        let (policy, now) = (&self.app.settings.policy, self.app.now());
        self.is_complete.then(|| self.copy.forecast(self.account, occasion, policy, now))
    }

    pub async fn with_customer(
        mut self,
        provider: &dyn Provider,
        customer: Customer,
        occasion: Occasion<'_>,
    ) -> Result<CustomerPreview> {
        let live = provider.live_subscriptions(self.account, &[customer.key.id()]).await?;
        let ours = live.iter().filter(|live| live.may_be_ours);
        let keys: Vec<Key> = ours.map(|live| Key::new(provider.name(), &live.id)).collect();
        let mut moving = vec![];
        for (id, holder) in self.app.store.all(subscriptions::owners(&keys)).await? {
            if holder.as_ref() != Some(self.account) {
                let subscription = MovingSubscription { key: Key::new(provider.name(), &id), plan: None, holder };
                moving.extend(self.take_subscription(provider, &customer.key, subscription).await?);
            }
        }
        self.take_unmatched_purchases(provider, &customer.key).await?;
        Ok(CustomerPreview { email: customer.email, subscriptions: moving, result: self.forecast(occasion) })
    }

    fn can_read_more(&mut self) -> bool {
        self.is_complete &= self.app.has_room(READING_CALLS);
        self.is_complete
    }

    /// Gives `None` if the subscription would stay where it is.
    async fn take_subscription(
        &mut self,
        provider: &dyn Provider,
        customer: &Key,
        moving: MovingSubscription,
    ) -> Result<Option<MovingSubscription>> {
        if !self.can_read_more() {
            return Ok(Some(moving));
        }
        let subject = Subject::Subscription(moving.key.id().into());
        let theirs = load(self.app, subject.names(provider.name())).await?.snapshot;
        let Some(facts) = provider.read(&subject, &theirs).await? else { return Ok(None) };
        let fact = facts.subscription.as_ref().filter(|fact| fact.customer.as_ref() == Some(customer));
        let Some(fact) = fact.filter(|_| !theirs.is_deleted()) else { return Ok(None) };
        if let Some(holder) = &moving.holder {
            self.copy.take_subscription(&moving.key, Rehearsal::new(self.app, holder, theirs).await?.copy);
        }
        self.copy.snapshot.absorb(&facts);
        Ok(Some(MovingSubscription { plan: Some(fact.terms().plan), ..moving }))
    }

    async fn take_unmatched_purchases(&mut self, provider: &dyn Provider, customer: &Key) -> Result<()> {
        for payload in self.app.store.all(event_lists::unmatched_payloads(customer)).await? {
            let is_one_time = provider.envelope(Some(""), &payload)?.names.subscription.is_none();
            if is_one_time
                && self.can_read_more()
                && let Some(facts) = provider.read_event(&payload, true, &self.copy.snapshot).await?
            {
                // A purchase whose own event was delivered counts, even if that event was the first that Tallyhook had.
                let own = &mut self.copy.snapshot;
                let announced = facts.payments.first().filter(|_| facts.announces_purchase);
                own.first_ran_at = own.first_ran_at.into_iter().chain(announced.map(|payment| payment.paid_at)).min();
                own.absorb(&facts);
            }
        }
        Ok(())
    }
}

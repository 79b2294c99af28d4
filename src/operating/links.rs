//! An operator's word on whose customer somebody is.

use billing::facts::{Benefit, Customer};
use billing::settle::Occasion;
use billing::snapshot::Names;
use billing::{AccountId, Key};

use super::previews::{CustomerPreview, Rehearsal};
use super::purchases::{self, Purchases};
use crate::App;
use crate::account::customer_requests;
use crate::account::handover::Departure;
use crate::app::agenda::Job;
use crate::app::provider_for;
use crate::directory::event_lists::{self, Event};
use crate::directory::{customers, events, subscriptions};
use crate::error::{Error, Result};
use crate::inbox::apply::sync;
use crate::inbox::attempt;
use crate::providers::{Provider, Subject};
use crate::settling::handover::hand_over;
use crate::settling::loading::{Loading, load_account};
use crate::store::Batch;

#[derive(Debug)]
pub struct Linking {
    pub previous_account_id: Option<AccountId>,
    /// The customer's unmatched events, as they were before the link.
    pub events: Vec<Event>,
    pub linked: bool,
    /// Only a dry run has one.
    pub preview: Option<CustomerPreview>,
    /// Only a link `with_credits` has them.
    pub purchases: Option<Purchases>,
}

#[derive(Clone, Copy)]
pub struct LinkOptions {
    pub dry_run: bool,
    /// The customer's one-time payments move too.
    pub with_credits: bool,
}

pub async fn link(
    app: &App,
    provider: Option<&str>,
    customer: &str,
    account: &AccountId,
    LinkOptions { dry_run, with_credits }: LinkOptions,
) -> Result<Linking> {
    let provider = provider_for(app, provider)?;
    let key = Key::new(provider.name(), customer);
    let mut batch = Batch::default();
    let loading = Loading::new(app, &mut batch, Names { customer: Some(key.clone()), ..Names::of_account(account) });
    let unmatched = batch.ask(event_lists::unmatched(&key));
    let rows = app.store.run(batch).await?;
    let loaded = loading.read(&rows)?.complete(app).await?;
    if loaded.snapshot.is_deleted() {
        return Err(Error::deleted());
    }
    if let Some(into) = loaded.routes.merges.get(account) {
        return Err(Error::Invalid(format!("account {account} has been merged into {into}; link to that one")));
    }
    let known = known_customer(provider, customer).await?;
    let preview = if dry_run {
        let rehearsal = Rehearsal::new(app, account, loaded.snapshot).await?;
        Some(Box::pin(rehearsal.with_customer(provider, known, Occasion::Routine)).await?)
    } else {
        give_customer(app, provider, customer, account).await?;
        None
    };
    let purchases =
        if with_credits { Some(purchases::bring(app, provider, customer, account, dry_run).await?) } else { None };
    let previous_account_id = loaded.routes.link.map(|link| link.account);
    Ok(Linking { previous_account_id, events: rows.all(&unmatched)?, linked: !dry_run, preview, purchases })
}

/// A link to an id that the provider does not have would look like a success, and no event would ever match it.
pub(super) async fn known_customer(provider: &dyn Provider, id: &str) -> Result<Customer> {
    provider.customer(id).await?.ok_or_else(|| {
        let name = provider.name();
        Error::Invalid(format!("`customer`: {name} knows no customer \"{id}\"; give the id that it has there"))
    })
}

/// Links the customer to the account, and brings over what it has. A request that fails part of the way can be repeated.
pub(super) async fn give_customer(app: &App, provider: &dyn Provider, id: &str, account: &AccountId) -> Result<()> {
    let (customer, mut batch) = (Key::new(provider.name(), id), Batch::default());
    if let Some(previous) =
        app.store.first(customers::account_of(&customer)).await?.filter(|previous| previous != account)
    {
        // This comes before the link, since afterwards nothing says where the customer was.
        move_own_benefits(app, &customer, &previous, account).await?;
        // The provider would answer the old account's frozen request with this customer again.
        batch.add(customer_requests::forget(&previous, provider.name()));
    }
    batch.add(customers::link_by_operator(&customer, account, app.now()));
    let woken = batch.ask(events::wake_unmatched(&customer, app.now()));
    app.want(Job::Retry, app.now());
    let woken = app.store.run(batch).await?.all(&woken)?;
    // The next event would move them too, but the operator is waiting to see it.
    read_subscriptions(app, provider, id, account).await?;
    attempt::run_now(app, woken).await;
    Ok(())
}

/// Moves the benefits that belong to the customer itself, and not to one of its subscriptions.
async fn move_own_benefits(app: &App, customer: &Key, from: &AccountId, to: &AccountId) -> Result<()> {
    // A handover that loses to another request does nothing. Each turn uses calls, so this ends.
    loop {
        let stored = load_account(app, from).await?;
        let is_own = |benefit: &&Benefit| benefit.customer.as_ref() == Some(customer) && benefit.subscription.is_none();
        let own: Vec<_> = stored.benefits.values().filter(is_own).collect();
        if own.is_empty() {
            return Ok(());
        }
        for Benefit { key: subject, .. } in own {
            hand_over(app, from, &Departure { subject, to, revision: None, is_deleted: false }).await?;
        }
    }
}

async fn read_subscriptions(app: &App, provider: &dyn Provider, customer: &str, account: &AccountId) -> Result<()> {
    let live = provider.live_subscriptions(account, &[customer]).await?;
    let keys: Vec<Key> = live.iter().map(|live| Key::new(provider.name(), &live.id)).collect();
    if keys.is_empty() {
        return Ok(());
    }
    for (id, holder) in app.store.all(subscriptions::owners(&keys)).await? {
        // Those that are the account's already are passed over, so a repeated request goes on where this one stopped.
        if holder.as_ref() != Some(account) {
            sync(app, provider, &Subject::Subscription(id)).await?;
        }
    }
    Ok(())
}

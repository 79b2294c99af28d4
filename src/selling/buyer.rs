//! An account as a buyer: its customers and unfinished checkouts, and what the providers know of them.

use billing::facts::CheckoutStatus;
use billing::settle::Occasion;
use billing::snapshot::{Names, Snapshot};
use billing::standing::{Standing, SubscriptionView};
use billing::{AccountId, Key};

use crate::App;
use crate::account::checkouts;
use crate::account::checkouts::CheckoutRecord;
use crate::directory::customers;
use crate::directory::customers::LinkedCustomer;
use crate::error::{Error, Result};
use crate::inbox::apply::sync;
use crate::providers::Subject;
use crate::selling::{discovery, opening};
use crate::settling::commit::settled;
use crate::settling::loading::Loading;
use crate::store::Batch;

pub struct Buyer {
    account: AccountId,
    slot: Option<String>,
    pub stored: Snapshot,
    pub merged_into: Option<AccountId>,
    pub customers: Vec<LinkedCustomer>,
    pub unfinished: Vec<CheckoutRecord>,
    /// How many checkouts it has had.
    pub number: i64,
}

impl Buyer {
    pub async fn load(app: &App, account: &AccountId, slot: Option<&str>) -> Result<Self> {
        let mut batch = Batch::default();
        let loading = Loading::new(app, &mut batch, Names::of_account(account));
        let customers = batch.ask(customers::of_account(account, None));
        let (unfinished, number) =
            (batch.ask(checkouts::unfinished(account, slot)), batch.ask(checkouts::last_number(account)));
        let rows = app.store.run(batch).await?;
        let mut loaded = loading.read(&rows)?.complete(app).await?;
        Ok(Self {
            account: account.clone(),
            slot: slot.map(str::to_owned),
            stored: loaded.snapshot,
            merged_into: loaded.routes.merges.remove(account),
            customers: rows.all(&customers)?,
            unfinished: rows.all(&unfinished)?,
            number: rows.one(&number)?,
        })
    }

    /// The checkout that holds the slot.
    pub fn holder(&self) -> Option<&CheckoutRecord> {
        self.unfinished.iter().find(|record| !record.abandoned)
    }

    pub fn standing(&self, app: &App) -> Standing {
        settled(app, &self.account, &self.stored, Occasion::Routine).standing
    }

    pub async fn reload(&mut self, app: &App) -> Result<()> {
        *self = Self::load(app, &self.account, self.slot.as_deref()).await?;
        Ok(())
    }

    /// Asks the providers what has become of the unfinished checkouts, because their events may be late.
    pub async fn refresh_checkouts(&mut self, app: &App) -> Result<()> {
        for record in &self.unfinished {
            let Some(id) = &record.provider_id else { continue };
            if !read_if_known(app, &record.provider, &Subject::Checkout(id.clone())).await? {
                app.store.write(checkouts::close(&self.account, &record.id, CheckoutStatus::Expired)).await?;
            }
        }
        if self.unfinished.is_empty() { Ok(()) } else { self.reload(app).await }
    }

    /// Asks the providers about subscriptions until the caller's answer is certain.
    ///
    /// `obstacle` picks the subscription that stands in the caller's way. The answer is certain when that one has just
    /// been read, or when there is none and the providers know of no other. Every reading is stored, so a request that
    /// runs out of calls leaves less for the next.
    pub async fn refresh_subscriptions(
        &mut self,
        app: &App,
        obstacle: impl Fn(&Standing) -> Option<&SubscriptionView>,
    ) -> Result<()> {
        let mut read: Vec<Key> = vec![];
        let mut candidates: Option<Vec<Key>> = None;
        loop {
            let in_the_way = obstacle(&self.standing(app)).map(|view| Key::new(&view.provider, &view.id));
            if in_the_way.is_none() && candidates.is_none() {
                candidates = Some(discovery::candidates(app, &self.account, &self.stored, &self.customers).await?);
            }
            let unread = |key: &Key| !read.contains(key);
            let next = in_the_way.or_else(|| candidates.iter().flatten().find(|key| unread(key)).cloned());
            let Some(key) = next.filter(unread) else { return Ok(()) };
            read_if_known(app, key.provider(), &Subject::Subscription(key.id().into())).await?;
            read.push(key);
            self.reload(app).await?;
        }
    }
}

/// Returns `false` if the provider says that it has no such object. A provider that is not set up cannot say so.
async fn read_if_known(app: &App, provider: &str, subject: &Subject) -> Result<bool> {
    let Some(provider) = app.provider(provider) else { return Ok(true) };
    match sync(app, provider, subject).await {
        Err(Error::Provider(error)) if error.is_not_found() => Ok(false),
        other => other.map(|_| true),
    }
}

/// Prepares an account's deletion: learns of subscriptions whose events are late, and ends what could still be paid.
pub async fn close_for_good(app: &App, account: &AccountId) -> Result<()> {
    let mut buyer = Buyer::load(app, account, None).await?;
    if buyer.stored.is_deleted() {
        return Ok(());
    }
    buyer.refresh_checkouts(app).await?;
    buyer.refresh_subscriptions(app, |standing| standing.billed().next()).await?;
    if buyer.standing(app).billed().next().is_some() {
        return Ok(());
    }
    for record in buyer.unfinished.iter().filter(|record| !record.abandoned) {
        if record.status != CheckoutStatus::Open || !opening::end(app, account, record).await? {
            return Err(Error::AlreadySubscribed(format!("checkout {} is being paid", record.id)));
        }
    }
    Ok(())
}

//! Finds what an operator has typed, and says enough about each match to pick the right one.

use billing::{AccountId, Key};

use crate::App;
use crate::account::accounts;
use crate::account::audit::{self, StoredObject};
use crate::account::checkouts::{self, CheckoutRecord};
use crate::account::details::{self, Summary};
use crate::directory::customers::{self, LinkedCustomer};
use crate::directory::search::{self, Match};
use crate::error::Result;
use crate::providers::NAMES;
use crate::store::{Batch, Rows, Slot};

const MOST_MATCHES: usize = 100;

pub async fn search(app: &App, text: &str) -> Result<Vec<Match>> {
    let mut found = find(app, text).await?;
    // A charge is not recorded under its own id, so only its provider can say which payment it was.
    if found.iter().all(|one| one.kind == "event") {
        for lookup in app.providers.iter().filter_map(|provider| provider.capabilities().charge_lookup) {
            if let Some(payment) = lookup.payment_of(text.trim()).await? {
                found.splice(..0, find(app, &payment).await?);
            }
        }
    }
    found.truncate(MOST_MATCHES);
    let mut batch = Batch::default();
    let reads: Vec<_> = found.iter().map(|one| Some(Reads::new(&mut batch, one.account_id.as_ref()?, one))).collect();
    if !batch.is_empty() {
        let rows = app.store.run(batch).await?;
        for (one, reads) in found.iter_mut().zip(reads).filter_map(|(one, reads)| Some((one, reads?))) {
            reads.describe(app, &rows, one)?;
        }
    }
    Ok(found)
}

async fn find(app: &App, text: &str) -> Result<Vec<Match>> {
    let mut batch = Batch::default();
    let slots: Vec<_> = search::queries(text, &NAMES).into_iter().map(|query| batch.ask(query)).collect();
    let (rows, mut found) = (app.store.run(batch).await?, Vec::<Match>::new());
    for slot in &slots {
        found.extend(rows.all(slot)?);
    }
    // The directory does not know the accounts in shards that have never bought anything.
    for account in [text.min(text.trim()), text.max(text.trim())]
        .into_iter()
        .filter_map(AccountId::new)
        .filter(|_| app.store.has_shards())
    {
        if found.iter().all(|one| one.kind != "account" || one.id != account.as_str()) {
            found.extend(app.store.first(accounts::find(&account)).await?.map(Match::of_account));
        }
    }
    Ok(found)
}

/// What the account of a match knows about it.
struct Reads {
    summary: Slot<Summary>,
    customers: Slot<LinkedCustomer>,
    object: Slot<StoredObject>,
    checkout: Slot<CheckoutRecord>,
}

impl Reads {
    fn new(batch: &mut Batch, account: &AccountId, found: &Match) -> Self {
        let key = Key::new(found.provider.as_deref().unwrap_or_default(), &found.id);
        Self {
            summary: batch.ask(details::summary(account)),
            customers: batch.ask(customers::of_account(account, Some(5))),
            object: batch.ask(audit::object(account, &key)),
            checkout: batch.ask(checkouts::get(account, &found.id)),
        }
    }

    fn describe(&self, app: &App, rows: &Rows, found: &mut Match) -> Result<()> {
        let summary = rows.first(&self.summary)?.unwrap_or_default();
        let plan = summary.standing.and_then(|standing| standing.plan);
        found.plan =
            summary.deleted_at.is_none().then(|| plan.unwrap_or_else(|| app.settings.policy.free_plan.plan.clone()));
        found.email = found.email.take().or(rows.all(&self.customers)?.into_iter().find_map(|customer| customer.email));
        let object = rows.one(&self.object)?;
        if let Some(checkout) = rows.first(&self.checkout)?.filter(|_| found.kind == "checkout") {
            found.status = Some(format!("{:?}", checkout.outcome()).to_lowercase());
            (found.amount, found.currency, found.at) =
                (checkout.amount.map(billing::Money), checkout.currency, Some(checkout.created_at));
        } else if let Some(payment) = object.payment() {
            (found.amount, found.currency, found.at) =
                (Some(payment.amount), Some(payment.currency), Some(payment.paid_at));
        } else if let Some(subscription) = object.subscription {
            (found.status, found.at) = (Some(subscription.provider_status), Some(subscription.created_at));
        } else if let Some(reversal) = object.reversal {
            found.at = Some(reversal.made_at);
        }
        Ok(())
    }
}

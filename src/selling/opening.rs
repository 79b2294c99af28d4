//! Creates and ends a checkout at the provider. A page is handed out only once it is stored.

use billing::facts::{CheckoutStatus, Customer};
use billing::owner::LinkedBy;
use billing::sale::{Draft, Opened};
use billing::{AccountId, Key};

use crate::App;
use crate::account::checkouts::CheckoutRecord;
use crate::account::{checkouts, customer_requests};
use crate::directory::customers;
use crate::directory::customers::LinkedCustomer;
use crate::directory::stubs::CheckoutStub;
use crate::error::{Error, Result};
use crate::providers::{Provider, ProviderError};
use crate::store::Batch;

/// `None` if the caller should look again: the customer had to be replaced, or another request was quicker.
pub async fn create(
    app: &App,
    provider: &dyn Provider,
    draft: &Draft,
    known: &[LinkedCustomer],
) -> Result<Option<Opened>> {
    let reusable = |customer: &&LinkedCustomer| {
        customer.provider == provider.name() && customer.linked_by != LinkedBy::Buyer && !customer.deleted
    };
    let customer = match known.iter().find(reusable) {
        Some(customer) => Some(customer.id.clone()),
        None => match new_customer(app, provider, draft).await {
            Ok(customer) => customer,
            Err(error) => return Err(back_out(app, draft, error).await),
        },
    };
    match (provider.create_checkout(draft, customer.as_deref()).await, customer) {
        (Ok(opened), _) => store(app, provider, draft, opened).await,
        (Err(error), Some(customer)) if error.is_about_the_customer() => {
            let gone = Customer { key: Key::new(provider.name(), &customer), email: None, deleted: true };
            let mut batch = Batch::default();
            batch.add(customers::link(&gone, &draft.account, LinkedBy::App, app.now()));
            batch.add(customer_requests::forget(&draft.account, provider.name()));
            batch.add(checkouts::give_up(&draft.account, &draft.id));
            Ok(app.store.run(batch).await.map(|_| None)?)
        }
        (Err(error), _) => Err(back_out(app, draft, error.into()).await),
    }
}

/// Returns `None` if the provider's checkout makes the customer itself.
async fn new_customer(app: &App, provider: &dyn Provider, draft: &Draft) -> Result<Option<String>> {
    let Some(creation) = provider.capabilities().customer_creation else { return Ok(None) };
    let (account, name) = (&draft.account, provider.name());
    let request = customer_requests::freeze(account, name, &app.new_id("customer"), draft.email.as_deref());
    let request = app.store.first(request).await?.ok_or_else(Error::deleted)?;
    let created = creation.create_customer(account, request.email.as_deref(), &request.idempotency_key).await;
    if matches!(created, Err(ProviderError::Refused { .. })) {
        app.store.write(customer_requests::forget(account, name)).await?;
    }
    let id = created?;
    let customer = Customer { key: Key::new(name, &id), email: request.email, deleted: false };
    app.store.write(customers::link(&customer, account, LinkedBy::App, app.now())).await?;
    Ok(Some(id))
}

async fn store(app: &App, provider: &dyn Provider, draft: &Draft, opened: Opened) -> Result<Option<Opened>> {
    let mut stored = store_page(app, provider, draft, &opened).await;
    if stored.is_err() {
        stored = store_page(app, provider, draft, &opened).await;
    }
    if matches!(stored, Ok(true)) {
        return Ok(Some(opened));
    }
    // Should this fail too, the page still has a URL that nobody has seen, and names its account.
    if let Some(expiry) = provider.capabilities().checkout_expiry {
        expiry.expire_checkout(&opened.provider_id).await.ok();
    }
    stored.map(|_| None)
}

/// Gives whether `opened` is now the checkout's page. The directory knows whose the checkout is before anybody can pay it.
async fn store_page(app: &App, provider: &dyn Provider, draft: &Draft, opened: &Opened) -> Result<bool> {
    let (provider_id, mut batch) = (Some(opened.provider_id.as_str()), Batch::default());
    let stub = CheckoutStub { id: &draft.id, provider: provider.name(), provider_id, ..CheckoutStub::default() };
    batch.add_first(stub.save(&draft.account));
    let stored = batch.ask(checkouts::store_opened(&draft.account, &draft.id, opened));
    Ok(app.store.run(batch).await?.first(&stored)?.is_some())
}

/// Stores a visit to the portal or to an invoice, which takes no slot and has its page already.
pub async fn store_visit(app: &App, provider: &dyn Provider, visit: &Draft) -> Result<()> {
    let (stub, mut batch) =
        (CheckoutStub { id: &visit.id, provider: provider.name(), ..CheckoutStub::default() }, Batch::default());
    batch.add_first(stub.save(&visit.account));
    batch.add(checkouts::claim(visit, provider.name(), None, app.now()));
    Ok(app.store.run(batch).await.map(drop)?)
}

/// A refusal is final. After anything else the checkout may exist, so the next request tries again with the same key.
async fn back_out(app: &App, draft: &Draft, error: Error) -> Error {
    let refused = matches!(error, Error::Provider(ProviderError::Refused { .. }));
    app.store
        .write(if refused {
            checkouts::give_up(&draft.account, &draft.id)
        } else {
            checkouts::step_back(&draft.account, &draft.id)
        })
        .await
        .ok();
    match error {
        Error::Provider(ProviderError::Refused { param: Some(param), message, .. }) if param.ends_with("email") => {
            Error::Invalid(format!("`email` was refused: {message}"))
        }
        other => other,
    }
}

/// Expires or abandons an open checkout. Returns `false` if the provider refuses, as it may have just been paid.
pub async fn end(app: &App, account: &AccountId, record: &CheckoutRecord) -> Result<bool> {
    let Some(id) = &record.provider_id else {
        return Ok(app.store.write(checkouts::give_up(account, &record.id)).await.map(|()| true)?);
    };
    let mut batch = Batch::default();
    let expiry = app.provider(&record.provider).and_then(|provider| provider.capabilities().checkout_expiry);
    let ending = if let Some(expiry) = expiry {
        match expiry.expire_checkout(id).await {
            Ok(()) => checkouts::close(account, &record.id, CheckoutStatus::Expired),
            Err(ProviderError::Refused { status: 400, .. }) => return Ok(false),
            Err(error) => return Err(error.into()),
        }
    } else {
        let stub =
            CheckoutStub { id: &record.id, provider: &record.provider, is_abandoned: true, ..CheckoutStub::default() };
        batch.add_first(stub.save(account));
        checkouts::abandon(account, &record.id)
    };
    batch.add(ending);
    app.store.run(batch).await?;
    Ok(true)
}

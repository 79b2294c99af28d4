//! A way to pay for a buyer whose subscription has never been paid for, because its first payment failed.

use billing::AccountId;
use billing::access::Status;
use billing::sale::Draft;
use billing::standing::SubscriptionView;
use billing::time::HOUR;

use crate::App;
use crate::error::{Error, Result};
use crate::inbox::apply::sync;
use crate::inbox::origin::Applied;
use crate::providers::{InvoiceState, Provider, Subject};
use crate::selling::buyer::Buyer;
use crate::selling::destination::{CheckoutKind, Destination};
use crate::selling::{opening, portal};

pub enum Remedy {
    /// The first invoice can still be paid, and is for what the buyer asks.
    Pay(Destination),
    /// The subscription has been ended, so a checkout can be opened.
    StartAgain,
}

/// Returns `None` if no first payment has failed. One that is on its way is left alone, or it would be made twice.
pub async fn remedy(
    app: &App,
    buyer: &Buyer,
    view: &SubscriptionView,
    asked: &Draft,
    replace: bool,
) -> Result<Option<Remedy>> {
    let is_never_paid = matches!(view.status, Status::Pending | Status::Suspended) && view.paid_through.is_none();
    let Some(provider) = app.provider(&view.provider).filter(|_| is_never_paid) else { return Ok(None) };
    let Some(invoice) = provider.unpaid_invoice(&view.id).await?.filter(|invoice| invoice.is_first) else {
        return Ok(None);
    };
    let is_asked_for = (&view.price, view.quantity) == (&asked.price, asked.quantity);
    match (invoice.state, invoice.url) {
        (InvoiceState::Processing, _) => Ok(None),
        // After a bounced debit Stripe keeps the subscription, with nothing to pay until it renews.
        (InvoiceState::Void, _) => end(app, &asked.account, provider, view).await.map(Some),
        // The page of another account's customer would show that account's details.
        _ if portal::customer_of(buyer, view).is_none() => Ok(None),
        (_, Some(url)) if is_asked_for => {
            let expires_at = app.now().plus(HOUR);
            let visit = Draft { subscription: Some(view.id.clone()), reactivates: true, expires_at, ..asked.clone() };
            opening::store_visit(app, provider, &visit).await?;
            Ok(Some(Remedy::Pay(Destination { id: visit.id, kind: CheckoutKind::Invoice, url, expires_at })))
        }
        // An invoice that was sent and is overdue stays payable when its subscription ends.
        _ if view.status == Status::Suspended => Ok(None),
        _ if replace => end(app, &asked.account, provider, view).await.map(Some),
        _ => Err(Error::CheckoutOpen(format!("the first invoice of subscription {}", view.id))),
    }
}

async fn end(app: &App, account: &AccountId, provider: &dyn Provider, view: &SubscriptionView) -> Result<Remedy> {
    provider.cancel(&view.id).await?;
    let applied = sync(app, provider, &Subject::Subscription(view.id.clone())).await?;
    let was_paid = matches!(&applied, Applied::Done { known, .. }
        if known.payments_by_subscription().keys().any(|key| key.id() == view.id));
    if was_paid {
        app.log("error", "checkout", serde_json::json!({"account_id": account, "paid_as_it_was_replaced": view.id}));
        return Err(Error::AlreadySubscribed(format!("subscription {} was paid just as it was replaced", view.id)));
    }
    Ok(Remedy::StartAgain)
}

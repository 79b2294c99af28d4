//! Sends a customer to the provider's portal.

use billing::access::Status;
use billing::owner::LinkedBy;
use billing::sale::{Draft, Offer};
use billing::standing::SubscriptionView;
use billing::{AccountId, Key};

use crate::App;
use crate::app::provider_for;
use crate::error::{Error, Result};
use crate::providers::{PlanChange, PortalPage, Provider};
use crate::selling::buyer::Buyer;
use crate::selling::destination::{CheckoutKind, Destination};
use crate::selling::opening;

/// Never another account's customer, whose portal shows that account's invoices and can cancel its plans.
pub(super) fn customer_of<'a>(buyer: &'a Buyer, view: &SubscriptionView) -> Option<&'a Key> {
    let customer = buyer.stored.subscription(&Key::new(&view.provider, &view.id))?.fact.customer.as_ref();
    customer.filter(|key| buyer.customers.iter().any(|own| Key::new(&own.provider, &own.id) == **key))
}

/// The portal of the customer who has the subscription, or else of the account's usual customer.
pub async fn open(
    app: &App,
    account: &AccountId,
    return_url: &str,
    provider: Option<&str>,
    subscription: Option<&str>,
) -> Result<String> {
    let wanted = provider.map(|name| provider_for(app, Some(name))).transpose()?.map(Provider::name);
    let is_wanted = |name: &str| wanted.is_none_or(|wanted| wanted == name);
    let buyer = Buyer::load(app, account, None).await?;
    let standing = buyer.standing(app);
    let view = match subscription {
        Some(id) => {
            let named = standing.subscriptions.iter().find(|view| view.id == id && is_wanted(&view.provider));
            Some(named.ok_or_else(|| Error::NotFound("`subscription` is not one of the account's".into()))?)
        }
        None => standing.billed().find(|view| is_wanted(&view.provider)),
    };
    let linked = buyer.customers.iter().filter(|customer| !customer.deleted && is_wanted(&customer.provider));
    let usual = linked
        .min_by_key(|customer| customer.linked_by == LinkedBy::Buyer)
        .map(|customer| Key::new(&customer.provider, &customer.id));
    let customer = view.and_then(|view| customer_of(&buyer, view)).or(usual.as_ref()).ok_or(Error::NoCustomer)?;
    match provider_for(app, Some(customer.provider()))?.portal(customer.id(), return_url).await {
        Err(error) if error.is_about_the_customer() => Err(Error::NoCustomer),
        opened => Ok(opened?.url),
    }
}

/// Sends a subscriber who asked for a checkout to change the subscription to `offer`, or without one to reactivate it.
pub(super) async fn visit(
    app: &App,
    provider: &dyn Provider,
    buyer: &Buyer,
    view: &SubscriptionView,
    draft: Draft,
    offer: Option<&Offer>,
) -> Result<Destination> {
    let customer = customer_of(buyer, view).ok_or(Error::NoCustomer)?;
    let page = match offer.zip(provider.capabilities().plan_change_confirmation) {
        Some((offer, portal)) => {
            let (quantity, success_url) = (draft.quantity, &draft.success_url);
            let change = PlanChange { subscription: &view.id, offer, quantity, success_url };
            portal.confirm_plan_change(customer.id(), change).await?
        }
        None => PortalPage::Home(provider.portal(customer.id(), &draft.success_url).await?),
    };
    let (kind, opened) = match page {
        PortalPage::Confirmation(opened) => (CheckoutKind::PlanChange, opened),
        PortalPage::Home(opened) => (CheckoutKind::Portal, opened),
    };
    let reactivates = !matches!(view.status, Status::Active | Status::Trialing);
    let changes_from = offer.map(|_| view.price.clone());
    let draft = Draft {
        subscription: Some(view.id.clone()),
        reactivates,
        changes_from,
        expires_at: opened.expires_at,
        ..draft
    };
    opening::store_visit(app, provider, &draft).await?;
    Ok(Destination { id: draft.id, kind, url: opened.url, expires_at: opened.expires_at })
}

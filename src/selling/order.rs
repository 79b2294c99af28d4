//! What the app asks to buy, and whether it can be sold.

use billing::AccountId;
use billing::sale::{CheckoutOptions, Draft, Offer};
use billing::standing::SubscriptionView;
use billing::terms::text_of;
use billing::time::MINUTE;

use crate::App;
use crate::app::provider_for;
use crate::error::{Error, Result};
use crate::providers::{Provider, ProviderError};

/// Stripe's floor is 30 minutes. The margin lets a create that is tried again succeed with the same parameters.
const LIFETIME: i64 = 35 * MINUTE;

pub struct Order {
    pub provider: Option<String>,
    pub price: String,
    pub quantity: i64,
    pub success_url: String,
    pub cancel_url: Option<String>,
    pub email: Option<String>,
    pub trial_days: Option<i64>,
    pub allow_promotion_codes: Option<bool>,
    pub options: CheckoutOptions,
    pub replace: bool,
    pub allow_unlisted: bool,
}

impl Order {
    /// Finds the provider and its offer for the price, or says why the order cannot be sold.
    pub async fn find_offer<'a>(&self, app: &'a App) -> Result<(&'a dyn Provider, Offer)> {
        let (provider, offer) = find_offer(app, self.provider.as_deref(), &self.price).await?;
        if offer.is_unlisted && !self.allow_unlisted {
            return Err(Error::Invalid(format!(
                "`price` {} is unlisted: pass `allow_unlisted` to sell it",
                self.price
            )));
        }
        if self.quantity != 1 && offer.counted_as.is_none() {
            return Err(Error::Invalid("`quantity` must be 1 for this price".into()));
        }
        if offer.terms.largest_amount().times(self.quantity).0 > billing::MAX_AMOUNT {
            return Err(Error::Invalid("`quantity` comes to more than 10^12 credits".into()));
        }
        if let Some(currency) = self.options.currency.as_ref().filter(|it| !offer.currency_options.contains_key(*it)) {
            let sold_in = offer.currency_options.keys().cloned().collect::<Vec<_>>().join(", ");
            return Err(Error::Invalid(format!("`currency` is {currency}, but this price is sold in {sold_in}")));
        }
        Ok((provider, offer))
    }

    /// The provider is always told the currency. Left to itself, it would choose by where the buyer seems to be, and
    /// could charge another than the one that the plans list.
    pub fn currency<'a>(&'a self, offer: &'a Offer) -> Option<&'a String> {
        self.options.currency.as_ref().or(offer.currency.as_ref())
    }

    /// A subscription keeps its currency through a change of plan.
    pub fn check_change(&self, offer: &Offer, subscription: &SubscriptionView) -> Result<()> {
        let Some(billed_in) = &subscription.currency else { return Ok(()) };
        let problem = if self.options.currency.as_ref().is_some_and(|asked| asked != billed_in) {
            "`currency` cannot be changed"
        } else if !offer.currency_options.contains_key(billed_in) {
            "`price` is not sold in that currency"
        } else {
            return Ok(());
        };
        Err(Error::Invalid(format!("subscription {} is billed in {billed_in}, and {problem}", subscription.id)))
    }

    /// Freezes the parameters of a new checkout.
    pub fn draft(&self, app: &App, account: &AccountId, offer: &Offer, trial_allowed: bool) -> Draft {
        let id = app.new_id("chk");
        let (page, fragment) = self.success_url.split_at(self.success_url.find('#').unwrap_or(self.success_url.len()));
        Draft {
            success_url: format!("{page}{}checkout={id}{fragment}", if page.contains('?') { '&' } else { '?' }),
            id,
            account: account.clone(),
            price: offer.price.clone(),
            quantity: self.quantity,
            counted_as: offer.counted_as.map(str::to_owned),
            recurring: offer.interval.is_some(),
            cancel_url: self.cancel_url.clone(),
            email: self.email.clone(),
            trial_allowed,
            trial_days: self.trial_days,
            allow_promotion_codes: self.allow_promotion_codes,
            expires_at: app.now().plus(LIFETIME),
            subscription: None,
            reactivates: false,
            changes_from: None,
            options: CheckoutOptions { currency: self.currency(offer).cloned(), ..self.options.clone() },
        }
    }
}

/// A purchase finds its account through metadata, which is read without the white space at its ends. An id that has
/// such white space would pay for another account.
pub fn check_account_id(account: &AccountId) -> Result<()> {
    if text_of(&account.as_str().into()) == account.as_str() {
        return Ok(());
    }
    Err(Error::Invalid("the account id starts or ends with white space or an invisible character, which the providers' metadata does not keep".into()))
}

/// Finds a price that is on sale, listed or not. Without `provider`, the form of the price's id says whose it is.
pub async fn find_offer<'a>(app: &'a App, provider: Option<&str>, price: &str) -> Result<(&'a dyn Provider, Offer)> {
    let telling = app.providers.iter().find(|provider| provider.recognises(price)).map(|provider| provider.name());
    let name = provider.or(telling);
    if name.is_none() && app.providers.len() > 1 {
        return Err(Error::Invalid(format!(
            "`price` {price} does not look like a Stripe price's id or a Polar product's. Give that id, or name its `provider`"
        )));
    }
    let provider = provider_for(app, name)?;
    let offer = match provider.offer(price).await {
        Err(error @ ProviderError::Unreadable(_)) => {
            return Err(Error::Invalid(format!("`price` is not on sale: {error}")));
        }
        other => other?,
    };
    let offer = offer.ok_or_else(|| {
        Error::Invalid(format!(
            "`price` {price} is not on sale: it is unknown, archived, metered, or has no `plan` or `credits` key"
        ))
    })?;
    Ok((provider, offer))
}

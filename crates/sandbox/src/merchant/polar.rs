//! Polar's routes for the merchant. Polar has no test clocks, and no way to pay without its checkout page.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::Value;

use super::currencies::least_polar_amount;
use crate::{
    Attempt, Cart, Interval, Metadata, NewPrice, NewProduct,
    Provider::Polar,
    Sandbox,
    api::Call,
    billing::check_metadata,
    polar::{Answer, Error, body, check, find},
};

/// The currency of a price that names none, whatever the organization's is.
const DEFAULT_CURRENCY: &str = "usd";

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct ProductFields {
    name: String,
    description: Option<String>,
    #[serde(default)]
    metadata: Metadata,
    recurring_interval: Option<Interval>,
    recurring_interval_count: Option<u32>,
    prices: Vec<PriceFields>,
}

#[derive(Deserialize)]
#[serde(tag = "amount_type", rename_all = "snake_case", deny_unknown_fields)]
enum PriceFields {
    Fixed { price_currency: Option<String>, price_amount: i64 },
    SeatBased { price_currency: Option<String>, seat_tiers: SeatTiers },
}

/// The sandbox takes one tier.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct SeatTiers {
    tiers: [SeatTier; 1],
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct SeatTier {
    min_seats: i64,
    price_per_seat: i64,
}

impl PriceFields {
    fn is_per_seat(&self) -> bool {
        matches!(self, Self::SeatBased { .. })
    }

    fn currency_and_amount(&self) -> Result<(String, i64), Error> {
        let (currency, amount) = match self {
            Self::Fixed { price_currency, price_amount } => (price_currency, *price_amount),
            Self::SeatBased { price_currency, seat_tiers: SeatTiers { tiers: [tier] } } => {
                check(tier.min_seats == 1, "body.prices", "The sandbox takes a tier that starts at one seat.")?;
                (price_currency, tier.price_per_seat)
            }
        };
        let currency = currency.as_deref().unwrap_or(DEFAULT_CURRENCY);
        let least = least_polar_amount(currency)
            .ok_or_else(|| Error::invalid("body.prices", &format!("{currency} is not a supported currency")))?;
        check(amount == 0 || amount >= least, "body.prices", &format!("Amount must be at least {least}"))?;
        Ok((currency.to_owned(), amount))
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct ProductChanges {
    name: Option<String>,
    description: Option<String>,
    /// It takes the place of all the metadata, where Stripe would merge it.
    metadata: Option<Metadata>,
    is_archived: Option<bool>,
}

fn check_name(name: &str) -> Result<(), Error> {
    check((3..=64).contains(&name.chars().count()), "body.name", "String should have from 3 to 64 characters")
}

fn check_product_metadata(metadata: &Metadata) -> Result<(), Error> {
    check(metadata.values().all(|value| value != ""), "body.metadata", "String should have at least 1 character")?;
    check_metadata(metadata).map_err(Error::at("body.metadata"))
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct SubscriptionFields {
    product_id: String,
    customer_id: String,
    #[serde(default)]
    metadata: Metadata,
}

impl Sandbox {
    pub(crate) fn route_polar_merchant(&mut self, call: &Call) -> Answer {
        match (call.method, call.route) {
            ("POST", ["products", ""]) => self.create_polar_product(body(call)?),
            ("PATCH", ["products", id]) => {
                find(&self.truth.products, id)?;
                self.update_polar_product(id, body(call)?)
            }
            ("DELETE", ["customers", id]) => {
                find(&self.truth.customers, id)?;
                self.delete_customer(id).map(|_| Value::Null).map_err(|_| Error::not_found())
            }
            ("POST", ["subscriptions", ""]) => self.create_free_subscription(body(call)?),
            _ => self.route_polar(call),
        }
    }

    fn create_polar_product(&mut self, fields: ProductFields) -> Answer {
        let ProductFields { name, description, metadata, recurring_interval, recurring_interval_count, prices } =
            fields;
        check_name(&name)?;
        check_product_metadata(&metadata)?;
        let has_lone_count = recurring_interval.is_none() && recurring_interval_count.is_some();
        check(!has_lone_count, "body.recurring_interval_count", "Input should be None")?;
        let per_seat = prices.iter().any(PriceFields::is_per_seat);
        let mut amounts = prices.iter().map(PriceFields::currency_and_amount).collect::<Result<BTreeMap<_, _>, _>>()?;
        let are_alike = amounts.len() == prices.len() && prices.iter().all(|price| price.is_per_seat() == per_seat);
        check(are_alike, "body.prices", "The sandbox takes one price in each currency, all of one type.")?;
        let message = "The organization's default presentment currency must be present in the prices.";
        let currency = self.settings.polar_currency.clone();
        let price = NewPrice {
            amount: amounts.remove(&currency).ok_or_else(|| Error::invalid("body.prices", message))?,
            currency: Some(currency),
            currency_options: amounts,
            per_seat,
            interval: recurring_interval,
            interval_count: recurring_interval_count,
            ..NewPrice::default()
        };
        let made = self.define_product(NewProduct { provider: Polar, id: None, name, description, metadata, price });
        Ok(self.polar_product(&self.truth.products[&made.map_err(Error::at("body"))?.product]))
    }

    fn update_polar_product(&mut self, id: &str, changes: ProductChanges) -> Answer {
        let ProductChanges { name, description, metadata, is_archived } = changes;
        name.as_deref().map(check_name).transpose()?;
        metadata.as_ref().map(check_product_metadata).transpose()?;
        let product = &mut self.truth.products[id];
        product.name = name.unwrap_or_else(|| product.name.clone());
        product.description = description.or_else(|| product.description.clone());
        product.metadata = metadata.unwrap_or_else(|| product.metadata.clone());
        product.active = is_archived.map_or(product.active, |is_archived| !is_archived);
        self.touch(id);
        Ok(self.polar_product(&self.truth.products[id]))
    }

    /// Only a free product can be subscribed to this way, and no order is made for it.
    fn create_free_subscription(&mut self, fields: SubscriptionFields) -> Answer {
        let SubscriptionFields { product_id, customer_id: customer, metadata } = fields;
        check_metadata(&metadata).map_err(Error::at("body.metadata"))?;
        self.live_customer(Polar, &customer).map_err(Error::at("body.customer_id"))?;
        let item = self.item_on_sale(Polar, &product_id, 1).map_err(Error::at("body.product_id"))?;
        check(self.is_recurring(&item), "body.product_id", "Product is not a recurring product.")?;
        check(
            self.cost(&item) == 0,
            "body.product_id",
            "Product is not free. The customer should go through a checkout.",
        )?;
        let cart = Cart { items: vec![item], metadata, ..Cart::default() };
        let id = self.subscribe(&customer, &cart, None, Some(Attempt::Pay));
        Ok(self.polar_subscription(&self.truth.subscriptions[&id]))
    }
}

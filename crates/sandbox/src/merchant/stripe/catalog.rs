//! Making, changing and archiving products and prices.

use std::collections::BTreeMap;

use serde_json::json;

use crate::{
    Metadata, NewPrice, Product, Provider, Sandbox,
    billing::check_metadata,
    merchant::currencies::currencies,
    stripe::{Answer, Error, Params, check},
};

/// Stripe bills at least every three years.
const MOST_INTERVALS: [(&str, i64); 4] = [("day", 1095), ("week", 156), ("month", 36), ("year", 3)];

fn tax_code(params: &Params) -> Result<Option<String>, Error> {
    let tax_code = params.owned("tax_code");
    check(tax_code.as_ref().is_none_or(|code| code.starts_with("txcd_")), "tax_code", "Invalid tax code.")?;
    Ok(tax_code)
}

/// An update merges its keys into the metadata, and an empty value deletes a key.
fn updated_metadata(old: &Metadata, params: &Params) -> Result<Metadata, Error> {
    let mut metadata = old.clone();
    metadata.retain(|key, _| !params.clears(&format!("metadata[{key}]")));
    metadata.extend(params.metadata("metadata")?);
    check_metadata(&metadata).map_err(|refused| Error::from(refused).param("metadata"))?;
    Ok(metadata)
}

fn currency_options(params: &Params) -> Result<BTreeMap<String, i64>, Error> {
    let named = currencies().filter(|currency| params.has(&format!("currency_options[{currency}]")));
    let amounts = named.map(|currency| {
        let name = format!("currency_options[{currency}][unit_amount]");
        Ok((currency.to_owned(), params.integer(&name)?.ok_or_else(|| Error::required(&name))?))
    });
    amounts.collect()
}

impl Sandbox {
    /// A product that the API makes has no price, and so no default price.
    pub(super) fn create_stripe_product(&mut self, params: &Params) -> Answer {
        params.allow("name description metadata[* tax_code")?;
        let (name, metadata) = (params.required("name")?.to_owned(), params.metadata("metadata")?);
        let tax_code = tax_code(params)?;
        check(!params.clears("description"), "description", "You passed an empty string for 'description'.")?;
        let id = self.new_id(Provider::Stripe, "prod");
        let product = Product {
            id: id.clone(),
            created: self.now,
            name,
            description: params.owned("description"),
            metadata,
            tax_code,
            active: true,
            ..Product::default()
        };
        self.truth.products.insert(&id, product);
        self.shown("product", &id)
    }

    pub(super) fn create_stripe_price(&mut self, params: &Params) -> Answer {
        let option = |code| format!("currency_options[{code}][unit_amount] currency_options[{code}][tax_behavior]");
        let options = currencies().map(option).collect::<Vec<_>>().join(" ");
        params.allow(&format!(
            "{options} product currency unit_amount recurring[interval] recurring[interval_count] tax_behavior metadata[*"
        ))?;
        let product = params.required("product")?;
        self.shown("product", product).map_err(|_| Error::missing("product", product, "product"))?;
        let currency = params.required("currency")?;
        check(currencies().any(|known| known == currency), "currency", &format!("Invalid currency: {currency}."))?;
        params.one_of("tax_behavior", "exclusive")?;
        let interval = params.one_of("recurring[interval]", "day week month year")?;
        if interval.is_none() && params.has("recurring[") {
            return Err(Error::required("recurring[interval]"));
        }
        let count = params.integer("recurring[interval_count]")?;
        let is_too_long = MOST_INTERVALS.iter().any(|&(unit, most)| interval == Some(unit) && count > Some(most));
        check(!is_too_long, "recurring[interval_count]", "The interval can be three years at most.")?;
        let price = NewPrice {
            amount: params.integer("unit_amount")?.ok_or_else(|| Error::required("unit_amount"))?,
            currency: Some(currency.to_owned()),
            currency_options: currency_options(params)?,
            interval: serde_json::from_value(json!(interval)).unwrap_or_default(),
            interval_count: count.map(|count| count.try_into().unwrap_or(0)),
            metadata: params.metadata("metadata")?,
            ..NewPrice::default()
        };
        let made = self.define_price(product, price)?;
        self.shown("price", &made.price)
    }

    pub(super) fn update_stripe_product(&mut self, id: &str, params: &Params) -> Answer {
        params.allow("active name description tax_code metadata[*")?;
        self.shown("product", id)?;
        let mut product = self.truth.products[id].clone();
        if product.deleted {
            return Err(Error::missing("product", id, "id"));
        }
        check(!params.clears("name"), "name", "You passed an empty string for 'name', which cannot be unset.")?;
        product.name = params.owned("name").unwrap_or(product.name);
        product.description =
            params.owned("description").or(product.description).filter(|_| !params.clears("description"));
        product.tax_code = tax_code(params)?.or(product.tax_code).filter(|_| !params.clears("tax_code"));
        product.metadata = updated_metadata(&product.metadata, params)?;
        let archives = params.one_of("active", "false")?.is_some();
        self.truth.products[id] = product;
        if archives {
            self.archive(id)?;
        }
        self.shown("product", id)
    }

    /// An amount can never be changed.
    pub(super) fn update_stripe_price(&mut self, id: &str, params: &Params) -> Answer {
        params.allow("active metadata[*")?;
        self.shown("price", id)?;
        let metadata = updated_metadata(&self.truth.prices[id].metadata, params)?;
        if params.one_of("active", "false")?.is_some() {
            let is_default = self.truth.products.all().iter().any(|product| product.default_price == id);
            check(
                !is_default,
                "active",
                "This price cannot be archived because it is the default price of its product.",
            )?;
            self.archive(id)?;
        }
        self.truth.prices[id].metadata = metadata;
        self.shown("price", id)
    }

    pub(super) fn delete_stripe_product(&mut self, id: &str, params: &Params) -> Answer {
        params.allow("")?;
        self.shown("product", id)?;
        let has_prices = self.truth.prices.all().iter().any(|price| price.product == id);
        check(!has_prices, "id", "This product cannot be deleted because it has one or more user-created prices.")?;
        self.delete_product(id)?;
        Ok(json!({"id": id, "object": "product", "deleted": true}))
    }
}

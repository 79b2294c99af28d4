//! The calls with which `tallyhook catalog push` makes and changes products and prices.

use serde_json::json;

use crate::{
    merchant::{assert_refused, id, post},
    shop::Shop,
};

#[test]
fn stripe_merges_metadata_and_never_changes_an_amount() {
    let mut shop = Shop::new("stripe");
    let product = id(&post(&mut shop, "/products", "name=Pro&metadata[a]=1&metadata[b]=2"));
    let changed = post(&mut shop, &format!("/products/{product}"), "name=Max&metadata[a]=&metadata[c]=3");
    assert_eq!((&changed["name"], &changed["metadata"]), (&json!("Max"), &json!({"b": "2", "c": "3"})));

    let (update, price) = (format!("POST /products/{product}"), format!("product={product}&unit_amount=900"));
    let fifty_more = (0..50).map(|key| format!("metadata[k{key}]=1")).collect::<Vec<_>>().join("&");
    for (line, body, words) in [
        (update.as_str(), "name=", "cannot be unset"),
        (&update, &fifty_more, "up to 50 keys"),
        (&format!("POST /prices/{}", shop.pro), "unit_amount=1", "unknown parameter"),
        ("POST /prices", &format!("{price}&currency=abc"), "Invalid currency"),
        (
            "POST /prices",
            &format!("{price}&currency=chf&recurring[interval]=year&recurring[interval_count]=4"),
            "three years",
        ),
    ] {
        assert_refused(&mut shop, line, body, 400, words);
    }
}

#[test]
fn polar_replaces_metadata_and_has_a_least_amount_for_each_currency() {
    let mut shop = Shop::new("polar");
    let update = format!("PATCH /products/{}", shop.pro);
    let (_, changed) = shop.call(&update, r#"{"metadata": {"plan": "pro"}}"#);
    assert_eq!((&changed["metadata"], &changed["prices"][0]["price_amount"]), (&json!({"plan": "pro"}), &json!(2000)));
    assert_refused(&mut shop, &update, r#"{"metadata": {"plan": ""}}"#, 422, "at least 1 character");
    assert_refused(&mut shop, &update, r#"{"name": "Go"}"#, 422, "from 3 to 64");

    for (currency, amount, words) in [("sek", 499, "at least 500"), ("eur", 900, "default presentment currency")] {
        let price = json!({"amount_type": "fixed", "price_currency": currency, "price_amount": amount});
        let product = json!({"name": "Pack", "prices": [price]}).to_string();
        assert_refused(&mut shop, "POST /products/", &product, 422, words);
    }
}

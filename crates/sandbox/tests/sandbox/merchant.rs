//! The merchant's API, and Stripe's test clocks.

use serde_json::{Value, json};
use tallyhook_sandbox::{DAY, HOUR, Time, add_months};

use crate::shop::{Shop, time};

const CLOCKS: &str = "/test_helpers/test_clocks";

/// A customer on a test clock that starts a year before the sandbox's own time.
struct Buyer {
    shop: Shop,
    start: Time,
    clock: String,
    customer: String,
}

pub fn id(object: &Value) -> String {
    object["id"].as_str().unwrap().to_owned()
}

#[track_caller]
pub fn post(shop: &mut Shop, path: &str, body: &str) -> Value {
    let (status, object) = shop.call(&format!("POST {path}"), body);
    assert!((200..300).contains(&status), "{path}: {object}");
    object
}

#[track_caller]
pub fn assert_refused(shop: &mut Shop, line: &str, body: &str, status: u16, words: &str) {
    let (actual, error) = shop.call(line, body);
    assert!(actual == status && error.to_string().contains(words), "{line}: {actual} {error}");
}

impl Buyer {
    fn new() -> Self {
        let (mut shop, start) = (Shop::new("stripe"), time("2026-01-10T09:00:00Z"));
        let clock = id(&post(&mut shop, CLOCKS, &format!("frozen_time={start}")));
        let customer = id(&post(&mut shop, "/customers", &format!("test_clock={clock}")));
        Self { shop, start, clock: format!("{CLOCKS}/{clock}"), customer }
    }

    fn use_card(&mut self, name: &str) {
        let customer = &self.customer;
        let card =
            id(&post(&mut self.shop, &format!("/payment_methods/{name}/attach"), &format!("customer={customer}")));
        let default = format!("invoice_settings[default_payment_method]={card}");
        post(&mut self.shop, &format!("/customers/{customer}"), &default);
    }

    fn order(&self) -> String {
        format!("customer={}&items[0][price]={}&payment_behavior=error_if_incomplete", self.customer, self.shop.pro)
    }

    /// Gives the subscription's path.
    fn subscribe(&mut self, card: &str) -> String {
        self.use_card(card);
        let order = self.order();
        format!("/subscriptions/{}", id(&post(&mut self.shop, "/subscriptions", &order)))
    }

    fn start_advance(&mut self, months: u32, seconds: i64) {
        let time = add_months(self.start, months) + seconds;
        post(&mut self.shop, &format!("{}/advance", self.clock), &format!("frozen_time={time}"));
    }

    fn advance(&mut self, months: u32, seconds: i64) {
        self.start_advance(months, seconds);
        assert!((0..10).any(|_| self.shop.get(&self.clock)["status"] == "ready"));
    }

    fn latest_invoice(&mut self, subscription: &str) -> Value {
        self.shop.get(&format!("{subscription}?expand[]=latest_invoice"))["latest_invoice"].take()
    }
}

#[test]
fn a_clock_moves_its_own_objects_and_no_others() {
    let mut buyer = Buyer::new();
    let (other, now) = (buyer.shop.subscribe(), buyer.shop.sandbox.now());
    let subscription = buyer.subscribe("pm_card_visa");
    buyer.advance(1, 0);
    assert_eq!(buyer.latest_invoice(&subscription)["status"], "draft");
    buyer.advance(1, HOUR);
    let renewal = buyer.latest_invoice(&subscription);
    assert_eq!((&renewal["status"], &renewal["created"]), (&json!("paid"), &json!(add_months(buyer.start, 1))));
    assert!(buyer.shop.sandbox.take_events().iter().all(|event| event.created == now));
    assert_eq!(
        (buyer.shop.sandbox.now(), buyer.shop.subscription(&other)["latest_invoice"].take()),
        (now, json!(other.payment))
    );

    buyer.shop.act("advance", json!({"months": 3}));
    assert_eq!(buyer.latest_invoice(&subscription)["id"], renewal["id"]);
    let canceled = buyer.shop.act("cancel", json!({"subscription": subscription.rsplit('/').next()}));
    assert_eq!(buyer.shop.subscription(&canceled)["ended_at"], add_months(buyer.start, 1) + HOUR);
}

#[test]
fn lists_leave_out_what_is_on_a_clock_unless_they_are_asked_for_it() {
    let mut buyer = Buyer::new();
    buyer.shop.subscribe();
    buyer.subscribe("pm_card_visa");
    buyer.shop.subscribe();
    let Buyer { mut shop, start, clock, customer } = buyer;
    let (clock, now) = (clock.rsplit('/').next().unwrap(), shop.sandbox.now());
    for (list, count) in [
        ("/customers".to_owned(), 2),
        (format!("/subscriptions?created[gte]={now}"), 2),
        ("/invoices".to_owned(), 2),
        (format!("/customers?test_clock={clock}"), 1),
        (format!("/subscriptions?test_clock={clock}"), 1),
        (format!("/subscriptions?customer={customer}"), 1),
        (format!("/invoices?customer={customer}&created={start}"), 1),
        (format!("/invoices?customer={customer}&created[gt]={start}"), 0),
    ] {
        assert_eq!(shop.get(&list)["data"].as_array().unwrap().len(), count, "{list}");
    }
    assert_eq!(shop.get(&format!("/customers/{customer}"))["test_clock"], clock);
}

#[test]
fn nothing_on_a_clock_can_be_changed_while_it_advances() {
    for line in ["DELETE {clock}", "POST {clock}/advance", "DELETE {subscription}"] {
        let mut buyer = Buyer::new();
        let subscription = buyer.subscribe("pm_card_visa");
        buyer.start_advance(1, 0);
        assert_eq!(buyer.shop.get(&buyer.clock)["status"], "advancing");
        let line = line.replace("{clock}", &buyer.clock).replace("{subscription}", &subscription);
        assert_refused(&mut buyer.shop, &line, "", 429, "advancement underway");
    }
}

#[test]
fn a_clock_has_limits_and_takes_its_objects_with_it() {
    let mut buyer = Buyer::new();
    let subscription = buyer.subscribe("pm_card_visa");
    let Buyer { mut shop, start, clock, customer } = buyer;
    for (time, words) in [(start, "must be after"), (add_months(start, 2) + DAY, "two intervals")] {
        assert_refused(&mut shop, &format!("POST {clock}/advance"), &format!("frozen_time={time}"), 400, words);
    }
    let on_clock = format!("test_clock={}", clock.rsplit('/').next().unwrap());
    post(&mut shop, "/customers", &on_clock);
    post(&mut shop, "/customers", &on_clock);
    assert_refused(&mut shop, "POST /customers", &on_clock, 400, "up to 3 customers");

    assert_eq!(shop.call(&format!("DELETE {clock}"), "").0, 200);
    assert_eq!(shop.get(&format!("/customers/{customer}"))["deleted"], true);
    assert_refused(&mut shop, &format!("GET {subscription}"), "", 404, "No such subscription");
    assert_eq!(shop.get(CLOCKS)["data"], json!([]));
}

#[test]
fn only_an_attached_default_card_is_charged() {
    let mut buyer = Buyer::new();
    let (order, customer) = (buyer.order(), format!("POST /customers/{}", buyer.customer));
    assert_refused(&mut buyer.shop, "POST /subscriptions", &order, 400, "no attached payment source");
    let by_name = "invoice_settings[default_payment_method]=pm_card_visa";
    assert_refused(&mut buyer.shop, &customer, by_name, 400, "must be attached");
    buyer.use_card("pm_card_chargeCustomerFail");
    assert_refused(&mut buyer.shop, "POST /subscriptions", &order, 402, "card_declined");
}

#[test]
fn a_failed_renewal_waits_to_be_paid_with_a_card_that_works() {
    let mut buyer = Buyer::new();
    let subscription = buyer.subscribe("pm_card_visa");
    buyer.use_card("pm_card_chargeCustomerFail");
    buyer.advance(1, HOUR);
    let pay = format!("/invoices/{}/pay", id(&buyer.latest_invoice(&subscription)));
    assert_refused(&mut buyer.shop, &format!("POST {pay}"), "", 402, "card_declined");
    buyer.use_card("pm_card_visa");
    assert_eq!(buyer.shop.get(&subscription)["status"], "past_due");
    assert_eq!(post(&mut buyer.shop, &pay, "")["status"], "paid");
    assert_eq!(buyer.shop.get(&subscription)["status"], "active");
}

#[test]
fn a_dispute_is_opened_and_decided_after_the_answer() {
    let mut buyer = Buyer::new();
    buyer.subscribe("pm_card_createDispute");
    let shop = &mut buyer.shop;
    let statuses = |shop: &mut Shop| [(); 4].map(|()| shop.get("/disputes")["data"][0]["status"].clone());
    assert_eq!(json!(statuses(shop)), json!([null, null, "needs_response", "needs_response"]));
    let dispute = format!("/disputes/{}", shop.sandbox.truth().disputes.all()[0].id);
    post(shop, &dispute, "evidence[uncategorized_text]=winning_evidence");
    assert_eq!(json!(statuses(shop)), json!(["needs_response", "needs_response", "won", "won"]));
    assert_eq!(shop.sandbox.truth().disputes.all().len(), 1);
}

#[test]
fn a_schedule_outlasts_its_change_and_blocks_a_cancellation() {
    let mut buyer = Buyer::new();
    let subscription = buyer.subscribe("pm_card_visa");
    let from = format!("from_subscription={}", subscription.rsplit('/').next().unwrap());
    let with_phases = format!("{from}&phases[0][end_date]=1");
    assert_refused(&mut buyer.shop, "POST /subscription_schedules", &with_phases, 400, "cannot set `phases`");
    let schedule = format!("/subscription_schedules/{}", id(&post(&mut buyer.shop, "/subscription_schedules", &from)));
    assert_refused(&mut buyer.shop, "POST /subscription_schedules", &from, 400, "already attached");
    assert_eq!(buyer.shop.kinds().rsplit(' ').next(), Some("customer.subscription.updated"));

    let (start, end, Shop { pro, max, .. }) = (buyer.start, add_months(buyer.start, 1), buyer.shop.clone());
    let phases = format!(
        "phases[0][items][0][price]={pro}&phases[0][start_date]={start}&phases[0][end_date]={end}\
         &phases[1][items][0][price]={max}&phases[1][duration][interval]=month"
    );
    assert_eq!(post(&mut buyer.shop, &schedule, &phases)["phases"][1]["start_date"], end);
    assert_eq!(buyer.shop.kinds(), "");
    buyer.advance(1, HOUR);
    assert_eq!(buyer.shop.get(&subscription)["items"]["data"][0]["price"]["id"], max);
    let cancel = "cancel_at_period_end=true";
    assert_refused(
        &mut buyer.shop,
        &format!("POST {subscription}"),
        cancel,
        400,
        "managed by the subscription schedule",
    );
    buyer.advance(2, HOUR);
    assert_eq!(post(&mut buyer.shop, &subscription, cancel)["schedule"], Value::Null);
}

#[test]
fn a_price_without_the_items_id_is_added_beside_the_old_one() {
    let mut buyer = Buyer::new();
    let subscription = buyer.subscribe("pm_card_visa");
    let change = format!("items[0][price]={}", buyer.shop.max);
    assert_eq!(post(&mut buyer.shop, &subscription, &change)["items"]["total_count"], 2);
}

#[test]
fn a_product_with_a_price_can_only_be_archived() {
    let shop = &mut Shop::new("stripe");
    let product = id(&post(shop, "/products", "name=Team&metadata[plan]=team"));
    let price = id(&post(shop, "/prices", &format!("product={product}&currency=usd&unit_amount=900")));
    assert_refused(shop, &format!("DELETE /products/{product}"), "", 400, "has one or more");
    assert_refused(shop, &format!("POST /prices/{price}"), "unit_amount=1", 400, "unknown parameter");
    assert_refused(shop, &format!("POST /prices/{}", shop.pro), "active=false", 400, "default price");
    assert_eq!(post(shop, &format!("/products/{product}"), "active=false")["active"], false);
    assert_eq!(shop.get(&format!("/prices/{price}"))["active"], true);
}

#[test]
fn polar_subscribes_by_api_only_to_a_free_product_and_makes_no_order() {
    let shop = &mut Shop::new("polar");
    let customer = shop.act("create_customer", json!({"provider": "polar"})).customer;
    let product = |amount: i64| {
        let prices = json!([{"amount_type": "fixed", "price_amount": amount}]);
        json!({"name": "Free", "recurring_interval": "month", "prices": prices}).to_string()
    };
    let order = |product: &str| json!({"product_id": product, "customer_id": customer}).to_string();
    assert_refused(shop, "POST /products/", &product(49), 422, "at least 50");
    let in_euros = product(900).replace(r#""price_amount""#, r#""price_currency":"eur","price_amount""#);
    assert_refused(shop, "POST /products/", &in_euros, 422, "default presentment currency");
    assert_refused(shop, "POST /subscriptions/", &order(&shop.pro), 422, "not free");
    let free = id(&post(shop, "/products/", &product(0)));
    let subscription = format!("/subscriptions/{}", id(&post(shop, "/subscriptions/", &order(&free))));
    assert_eq!(
        (shop.get(&subscription)["status"].take(), shop.get("/orders/")["items"].take()),
        (json!("active"), json!([]))
    );

    assert_eq!(shop.call(&format!("DELETE /customers/{customer}"), "").0, 204);
    assert_eq!(shop.get(&subscription)["status"], "canceled");
    assert_eq!(shop.call(&format!("PATCH /products/{free}"), r#"{"is_archived": true}"#).1["is_archived"], true);
}

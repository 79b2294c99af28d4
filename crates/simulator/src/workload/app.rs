//! The app's calls, which it repeats under the same key until it gets a clear answer.

use std::collections::BTreeMap;
use std::fmt;

use serde_json::{Value, json};
use tallyhook_sandbox::{DAY, Provider, Time, format_time};
use tallyhook_testkit::{ADMIN_KEY, API_KEY, Request, Response};

use super::Weather;
use super::passes::PassOrder;
use super::{Habit, Life, SPENDERS};
use crate::Checked;
use crate::balance::Balance;
use crate::checks::list;
use crate::model::Import;
use crate::stage::Ticket;
use crate::world::{Task, World, account_id};

/// A link or a deletion on shards can make 40 calls, and hardly ever gets through while one call in five fails.
const TRIES_UNDER_FAULTS: u32 = 250;
const MOST_TRIES: u32 = 300;

/// What a spend or a hold asks for.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Taking {
    pub amount: i64,
    pub balance: Balance,
    pub spenders: Vec<&'static str>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Operation {
    Spend(Taking),
    Refund {
        entry: String,
        amount: i64,
    },
    /// It expires in so many seconds.
    Hold(Taking, i64),
    Capture {
        hold: String,
        amount: i64,
    },
    Release {
        hold: String,
    },
    Grant {
        amount: i64,
        balance: Balance,
        purchased: bool,
        expires_at: Option<Time>,
    },
    /// Without an amount it takes all that is left of the grant.
    Revoke {
        entry: String,
        amount: Option<i64>,
    },
}

#[derive(Clone, Debug)]
pub enum Call {
    /// An operation and its idempotency key.
    Keyed(String, Operation),
    Read,
    /// Looks for the entry of a captured hold, in order to refund so much of it.
    FindHold(String, i64),
    Link {
        provider: Provider,
        customer: String,
    },
    /// An import, and the customer that it links.
    Import(Import, Option<(Provider, String)>),
    Delete,
    /// A merge into that account, with the token that confirms it.
    Merge(usize, Option<String>),
    GivePass(PassOrder),
    EndPass(String),
    Checkout(Value),
    SuccessPage(String),
    /// A click on `cancel` or `resume` for a subscription.
    Manage(String, &'static str),
}

/// Each operation by its key, and the first 200 that it got.
pub type Orders = BTreeMap<String, (Operation, Option<Value>)>;

impl Call {
    pub fn kind(&self) -> &'static str {
        match self {
            Self::Keyed(..) | Self::Read | Self::FindHold(..) => "spends, holds, grants and reads",
            Self::Link { .. } | Self::Import(..) | Self::Delete | Self::Merge(..) => "an operator's requests",
            Self::GivePass(_) | Self::EndPass(_) => "passes",
            Self::Checkout(_) | Self::SuccessPage(_) | Self::Manage(..) => "checkouts, cancels and resumes",
        }
    }
}

impl fmt::Display for Call {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Keyed(key, operation) => write!(out, "{operation:?} as {key}"),
            Self::Checkout(body) => write!(out, "Checkout {body}"),
            Self::GivePass(order) => write!(out, "GivePass {} as {}", order.body, order.key),
            other => write!(out, "{other:?}"),
        }
    }
}

/// A body leaves the default balance out, as programs that know no other do.
fn name_of(balance: Balance) -> Option<&'static str> {
    (balance != Balance::Credits).then(|| balance.name())
}

impl Taking {
    fn body(&self) -> Value {
        let spenders = Some(&self.spenders).filter(|spenders| !spenders.is_empty());
        json!({"amount": self.amount, "balance": name_of(self.balance), "spenders": spenders})
    }
}

impl Operation {
    fn route(&self) -> (String, Value) {
        match self {
            Self::Spend(taking) => ("spends".into(), taking.body()),
            Self::Refund { entry, amount } => (format!("spends/{entry}/refund"), json!({"amount": amount})),
            Self::Hold(taking, expires_in) => {
                let mut body = taking.body();
                body["expires_in"] = json!(expires_in);
                ("holds".into(), body)
            }
            Self::Capture { hold, amount } => (format!("holds/{hold}/capture"), json!({"amount": amount})),
            Self::Release { hold } => (format!("holds/{hold}/release"), json!({})),
            Self::Revoke { entry, amount } => (format!("grants/{entry}/revoke"), json!({"amount": amount})),
            Self::Grant { amount, balance, purchased: true, .. } => {
                ("grants".into(), json!({"amount": amount, "balance": name_of(*balance), "bucket": "purchased"}))
            }
            Self::Grant { amount, balance, expires_at, .. } => {
                let expires_at = expires_at.map(format_time);
                ("grants".into(), json!({"amount": amount, "balance": name_of(*balance), "expires_at": expires_at}))
            }
        }
    }

    /// Whether the contract allows this refusal.
    fn may_be_refused(&self, problem: &Value, now: Time) -> bool {
        match (self, problem["code"].as_str().unwrap_or_default()) {
            (Self::Spend(taking) | Self::Hold(taking, _), "insufficient_credits") => {
                problem["available"].as_i64().is_some_and(|available| available < taking.amount)
            }
            (Self::Spend(taking) | Self::Hold(taking, _), "cap_reached") => {
                taking.spenders.iter().chain(&["*"]).any(|spender| problem["spender"] == *spender)
            }
            (Self::Grant { expires_at, .. }, "invalid_request") => expires_at.is_some_and(|end| end <= now),
            // Two refunds of one spend may add up to too much, and a grant may have been spent meanwhile.
            (Self::Refund { .. } | Self::Revoke { amount: Some(_), .. }, "invalid_request") => true,
            _ => false,
        }
    }
}

pub fn request(path: &str, key: Option<&str>, body: Option<&Value>) -> Request {
    let bearer = if path.starts_with("/v1/admin") { ADMIN_KEY } else { API_KEY };
    let mut request = http::Request::builder()
        .method(if body.is_some() { "POST" } else { "GET" })
        .uri(format!("http://127.0.0.1{path}"))
        .header("authorization", format!("Bearer {bearer}"))
        .header("content-type", "application/json");
    if let Some(key) = key {
        request = request.header("idempotency-key", key);
    }
    request.body(body.map(Value::to_string).unwrap_or_default().into_bytes()).expect("paths are plain")
}

impl World {
    pub fn request(&mut self, account: usize, call: &Call) -> Request {
        let base = format!("/v1/accounts/{}", account_id(account));
        match call {
            Call::Keyed(key, operation) => {
                let (route, body) = operation.route();
                request(&format!("{base}/{route}"), Some(key), Some(&body))
            }
            Call::Read => request(&base, None, None),
            Call::FindHold(..) => request(&format!("{base}/ledger?balance=*&kind=hold&limit=10"), None, None),
            Call::Link { provider, customer } => {
                let body = json!({"provider": provider, "customer": customer, "account_id": account_id(account)});
                request("/v1/admin/links", None, Some(&body))
            }
            Call::Import(Import { as_of, allowance, purchased, .. }, customer) => {
                let mut body = json!({
                    "account_id": account_id(account), "as_of": format_time(*as_of),
                    "allowance": allowance[Balance::Credits], "purchased": purchased[Balance::Credits],
                });
                for balance in Balance::ALL.into_iter().skip(1).filter(|&it| allowance[it] + purchased[it] > 0) {
                    body["balances"][balance.name()] =
                        json!({"allowance": allowance[balance], "purchased": purchased[balance]});
                }
                if let Some((provider, customer)) = customer {
                    (body["provider"], body["customer"]) = (json!(provider), json!(customer));
                }
                request("/v1/admin/imports", None, Some(&body))
            }
            Call::Delete => {
                let mut request = request(&base, None, None);
                *request.method_mut() = http::Method::DELETE;
                request
            }
            Call::Merge(into, confirm) => {
                let body = json!({"into": account_id(*into), "confirm": confirm});
                request(&format!("/v1/admin/accounts/{}/merge", account_id(account)), None, Some(&body))
            }
            Call::GivePass(order) => request(&format!("{base}/passes"), Some(&order.key), Some(&order.body)),
            Call::EndPass(pass) => request(&format!("{base}/passes/{pass}/end"), None, Some(&json!({}))),
            Call::Checkout(body) => {
                self.accounts[account].shopping.asks(body);
                request(&format!("{base}/checkouts"), None, Some(body))
            }
            Call::Manage(subscription, action) => {
                self.journal.note_disturbance(subscription, self.now());
                request(&format!("{base}/subscriptions/{subscription}/{action}"), None, Some(&json!({})))
            }
            Call::SuccessPage(checkout) => request(&format!("{base}/checkouts/{checkout}"), None, None),
        }
    }

    /// A read for the checks, while nothing else is going on.
    pub fn get(&mut self, account: usize, path: &str) -> Checked<Value> {
        self.ask(Some(account), path, None)
    }

    /// A request that must succeed, while nothing else is going on.
    pub fn ask(&mut self, account: Option<usize>, path: &str, body: Option<&Value>) -> Checked<Value> {
        let (status, body) = self.exchange(account, request(path, None, body))?;
        ensure!(status == 200 && !body.is_null(), account, "{path} got {body}");
        Ok(body)
    }

    /// Gives the status and the body of the answer to a request, while nothing else is going on.
    pub fn exchange(&mut self, account: Option<usize>, request: Request) -> Checked<(u16, Value)> {
        self.stage.start(request.into(), crate::stage::Cause { kind: "the checks' own reads", account });
        while !self.stage.work(1000, &mut self.history)? {}
        let response = self.stage.take_replies().pop().and_then(|(_, response)| response).unwrap_or_default();
        Ok((response.status().as_u16(), serde_json::from_slice(response.body()).unwrap_or_default()))
    }

    /// Gives the operation's key.
    pub(super) fn order(&mut self, account: usize, delay: i64, operation: Operation) -> String {
        let orders = &mut self.accounts[account].orders;
        let key = format!("key_{}", orders.len() + 1);
        orders.insert(key.clone(), (operation.clone(), None));
        self.send(account, delay, Call::Keyed(key.clone(), operation));
        key
    }

    /// An impatient app sends a call twice.
    pub(super) fn send(&mut self, account: usize, delay: i64, call: Call) {
        if self.dice.percent(self.weather.repeated) {
            self.schedule(delay, Task::Call(account, call.clone()));
        }
        self.schedule(delay, Task::Call(account, call));
    }

    pub fn any_balance(&mut self) -> Balance {
        let any = self.dice.pick(self.catalog.balances());
        any.filter(|_| self.dice.percent(70)).unwrap_or_default()
    }

    pub(super) fn any_spenders(&mut self) -> Vec<&'static str> {
        SPENDERS.into_iter().filter(|_| self.catalog.is_rich && self.dice.percent(45)).collect()
    }

    pub(super) fn new_grant(&mut self) -> Operation {
        let (now, purchased) = (self.now(), self.dice.percent(20));
        let expires_at = (!purchased && self.dice.percent(70)).then(|| now + 600 + self.dice.up_to(90 * DAY));
        Operation::Grant { amount: self.dice.within(1..=400), balance: self.any_balance(), purchased, expires_at }
    }

    /// A burst of calls at once.
    #[expect(clippy::unnecessary_wraps, reason = "every activity has this type")]
    pub(super) fn use_app(&mut self, account: usize) -> Option<()> {
        let busy = self.accounts[account].habit == Habit::AtAnyTime;
        let account = if busy || self.dice.percent(15) { account } else { account / 3 * 3 + 2 };
        for _ in 0..self.dice.up_to(40) {
            let balance = self.any_balance();
            let amount = self.dice.up_to(if balance == Balance::Credits { 1500 } else { 200 });
            let taking = Taking { amount, balance, spenders: self.any_spenders() };
            let operation = match self.dice.below(20) {
                _ if self.accounts[account].habit != Habit::AtAnyTime || self.awaits_import(account) => None,
                0..11 => Some(Operation::Spend(taking)),
                11..16 => Some(Operation::Hold(taking, self.dice.one_of([60, 900, DAY]))),
                16 => Some(self.new_grant()),
                _ => None,
            };
            match operation {
                Some(operation) => drop(self.order(account, 0, operation)),
                None => self.schedule(0, Task::Call(account, Call::Read)),
            }
        }
        Some(())
    }

    pub fn answered(&mut self, account: usize, call: Call, ticket: Ticket, response: Option<Response>) -> Checked {
        let status = response.as_ref().map(|response| response.status().as_u16());
        let body: Value = response.and_then(|it| serde_json::from_slice(it.body()).ok()).unwrap_or_default();
        let gist = [&body["code"], &body["entry"]["id"], &body["hold"]["status"], &body["kind"]];
        let gist = gist.into_iter().find_map(Value::as_str).unwrap_or_default();
        self.note(Some(account), format!("#{ticket} -> {} {gist}", status.unwrap_or(0)));
        if let Call::Checkout(asked) = &call {
            self.accounts[account].shopping.is_answered(asked, self.stage.now() / 1000);
        }
        if let None | Some(502 | 503) = status {
            let shopper = matches!(call, Call::Checkout(_) | Call::SuccessPage(_) | Call::Manage(..));
            if !shopper || self.dice.percent(60) {
                let at_once =
                    self.accounts[account].habit != Habit::AtAnyTime || self.is_careful || self.dice.percent(70);
                let delay = if at_once && !shopper { 0 } else { self.dice.up_to(120) };
                self.accounts[account].retries += 1;
                if self.accounts[account].retries == TRIES_UNDER_FAULTS {
                    self.set_weather(Weather { faults: 0, ..self.weather });
                }
                ensure!(self.accounts[account].retries < MOST_TRIES, account, "#{ticket} is still refused: {body}");
                self.schedule(delay, Task::Call(account, call));
            }
            return Ok(());
        }
        self.accounts[account].retries = 0;
        match call {
            Call::Link { .. } | Call::Import(..) | Call::Delete => {
                self.operator_answered(account, &call, status, &body)
            }
            _ if status == Some(404) && self.accounts[account].life != Life::InUse => Ok(()),
            Call::Merge(into, confirm) => self.merge_answered(account, into, confirm.is_some(), &body),
            // Nothing was left to revoke, so the key is still unused, as after a refusal.
            Call::Keyed(_, Operation::Revoke { .. }) if status == Some(200) && body["entry"].is_null() => {
                self.accounts[account].last_refusal = body;
                Ok(())
            }
            Call::Keyed(key, _) if status == Some(200) => self.acknowledged(account, &key, body),
            Call::Keyed(_, operation) => {
                ensure!(operation.may_be_refused(&body, self.now()), account, "#{ticket} was refused: {body}");
                self.accounts[account].last_refusal = body;
                Ok(())
            }
            Call::FindHold(hold, amount) if status == Some(200) => {
                let entry = list(&body["data"]).iter().find(|entry| entry["source"]["hold"] == hold);
                if let Some(entry) = entry.and_then(|entry| entry["id"].as_str()) {
                    self.follow(account, Operation::Refund { entry: entry.into(), amount });
                }
                Ok(())
            }
            Call::GivePass(_) | Call::EndPass(_) => self.pass_answered(account, &call, &body),
            Call::Manage(..) => self.managed(account, ticket, &body),
            Call::Checkout(_) => self.offered(account, ticket, &body),
            _ => {
                ensure!(status == Some(200), account, "#{ticket} was refused: {body}");
                Ok(())
            }
        }
    }

    fn acknowledged(&mut self, account: usize, key: &str, body: Value) -> Checked {
        let may_be_deleted = self.accounts[account].life != Life::InUse;
        let Some((operation, reply)) = self.accounts[account].orders.get_mut(key) else { return Ok(()) };
        if let Some(first) = reply {
            // A deletion erases an entry's spenders, from its repeated reply too.
            let mut again = body["entry"].clone();
            if may_be_deleted && again["spenders"] == json!([]) {
                again["spenders"] = first["entry"]["spenders"].clone();
            }
            // The other fields of a balance may be shown as they are now.
            let kept = ["available", "allowance", "bonus", "purchased", "held", "debt"];
            let has_same_credits = kept.iter().all(|name| first["credits"][name] == body["credits"][name]);
            let same = first["hold"]["id"] == body["hold"]["id"]
                && (!body["hold"].is_null() || (first["entry"] == again && has_same_credits));
            ensure!(same, account, "{key} was answered with {first} and then with {body}");
            return Ok(());
        }
        let id = body["entry"]["id"].as_str().or(body["hold"]["id"].as_str()).unwrap_or_default().to_owned();
        let operation = operation.clone();
        *reply = Some(body);
        if matches!(operation, Operation::Grant { .. }) {
            self.repeat_in_order(account, &Call::Keyed(key.to_owned(), operation.clone()));
        }
        if self.accounts[account].habit != Habit::AtAnyTime || self.is_careful {
            return Ok(());
        }
        let dice = &mut self.dice;
        let sequels = match (operation, dice.below(10)) {
            (Operation::Spend(Taking { amount, .. }), count @ 1..=2) => {
                (0..count).map(|_| Operation::Refund { entry: id.clone(), amount: dice.within(1..=amount) }).collect()
            }
            (Operation::Hold(Taking { amount, .. }, _), 0..6) => {
                vec![Operation::Capture { hold: id, amount: dice.within(0..=amount * 3 / 2) }]
            }
            (Operation::Capture { hold, amount }, 0..3) if amount > 0 => {
                let call = Call::FindHold(hold, dice.within(1..=amount));
                self.schedule(0, Task::Call(account, call));
                Vec::new()
            }
            (Operation::Hold(..), 6..8) => vec![Operation::Release { hold: id }],
            (Operation::Grant { amount, .. }, count @ 1..=3) => {
                let some =
                    |_| Operation::Revoke { entry: id.clone(), amount: dice.percent(60).then(|| dice.up_to(amount)) };
                (0..count).map(some).collect()
            }
            _ => Vec::new(),
        };
        for sequel in sequels {
            self.follow(account, sequel);
        }
        Ok(())
    }

    fn follow(&mut self, account: usize, sequel: Operation) {
        let delay = if self.dice.percent(60) { 0 } else { self.dice.up_to(45 * DAY) };
        self.order(account, delay, sequel);
    }
}

//! A stateful stand-in for Stripe and Polar, with its own clock.
//!
//! [`Sandbox`] is synchronous and deterministic, does no I/O, and can be cloned to try several futures.
//!
//! - [`Sandbox::act`] makes something happen: see [`Action`].
//! - [`Sandbox::take_events`] gives the webhooks that this caused, and [`Event::request`] signs one for any time.
//! - [`Sandbox::handle`] answers API calls under `/stripe/v1` and `/polar/v1`.
//! - [`Sandbox::truth`] shows every object, typed.
//! - [`serve`] puts all of this on a loopback port. Built to wasm, the same server runs inside Node.
//!
//! ```
//! use tallyhook_sandbox::{Action, Interval, NewPrice, NewProduct, Purchase, Sandbox, metadata};
//!
//! let mut sandbox = Sandbox::new(1_800_000_000);
//! let pro = sandbox.act(Action::DefineProduct(NewProduct {
//!     metadata: metadata(&[("plan", "pro"), ("credits", "500")]),
//!     price: NewPrice { amount: 2000, interval: Some(Interval::Month), ..NewPrice::default() },
//!     ..NewProduct::default()
//! }))?;
//! let purchase = Purchase { price: pro.price, account: Some("user_42".into()), ..Purchase::default() };
//! let bought = sandbox.act(Action::Buy(purchase))?;
//! sandbox.act(Action::Renew { subscription: bought.subscription })?;
//!
//! let events = sandbox.take_events();
//! assert_eq!(events.iter().filter(|event| event.kind == "invoice.paid").count(), 2);
//! assert_eq!(events[0].request(sandbox.now()).uri().path(), "/webhooks/stripe");
//! # Ok::<(), tallyhook_sandbox::Refused>(())
//! ```

#![recursion_limit = "256"]

mod act;
mod action;
mod announce;
mod api;
mod billing;
mod event;
mod json;
mod merchant;
mod model;
mod polar;
mod sandbox;
mod server;
mod settings;
mod stripe;
mod table;
mod time;

pub use action::*;
pub use api::Calls;
pub use event::Event;
pub use model::*;
pub use sandbox::{Sandbox, Truth};
#[cfg(not(target_arch = "wasm32"))]
pub use server::host::{Server, serve};
pub use settings::{Dunning, Ending, Settings, Shape};
pub use table::Table;
pub use time::{DAY, HOUR, Time, add_months, format_time, parse_time};

pub const STRIPE_SECRET_KEY: &str = "sk_test_sandbox";
pub const STRIPE_WEBHOOK_SECRET: &str = "whsec_sandbox";
/// A test-mode token: use it with `POLAR_SERVER=sandbox`.
pub const POLAR_ACCESS_TOKEN: &str = "polar_oat_sandbox";
pub const POLAR_WEBHOOK_SECRET: &str = "whsec_dGFsbHlob29rLXNhbmRib3gtcG9sYXItc2VjcmV0ISE=";
pub const POLAR_VERSION: &str = "2026-10";

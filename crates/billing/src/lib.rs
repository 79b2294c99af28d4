//! The rules: what an account's payments give it. There is no I/O here, no clock, and no provider's field name.
//!
//! Start at [`settle::settle`], which turns facts into what must change, and at [`lifecycle`], which says what can
//! happen to a grant. [`wallet::Wallet`] says what each change does to the credits.

pub mod access;
pub mod alerts;
pub mod amounts;
mod assessment;
pub mod balance_rules;
pub mod balances;
mod conditions;
mod entitlements;
pub mod facts;
pub mod findings;
pub mod forecast;
pub mod funding;
pub mod grants;
pub mod ids;
pub mod invoicing;
pub mod lifecycle;
pub mod operation;
pub mod overlap;
pub mod owner;
pub mod passes;
mod plans;
pub mod records;
pub mod sale;
pub mod settle;
pub mod snapshot;
pub mod standing;
pub mod terms;
pub mod time;
mod timeline;
pub mod wallet;

#[cfg(test)]
mod examples;

pub use amounts::{Credits, MAX_AMOUNT, MAX_BALANCE, Money};
pub use balances::BalanceName;
pub use ids::{AccountId, Key, MAX_TEXT_CHARS, PassId, is_short_text};

/// A field with its default value is left out of stored JSON, so that records which do not use it stay as they were.
fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

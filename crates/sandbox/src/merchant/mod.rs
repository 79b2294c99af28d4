//! The calls with which a merchant sets up a shop and tests it. The Worker makes none of them. The commands
//! `verify` and `catalog push` do.

mod currencies;
mod polar;
mod stripe;

pub(crate) use stripe::State;

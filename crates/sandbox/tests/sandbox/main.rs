//! The sandbox behaves as the providers do. `tests/shapes` checks its objects against their official packages.

mod catalog;
mod free_time;
mod items;
mod merchant;
mod one_off;
mod polar;
mod random;
mod recordings;
mod shop;
mod stripe;
mod stripe_api;

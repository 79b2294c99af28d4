//! Loading an account, settling it and committing the result. Every change that the rules make passes through here.

pub mod commit;
pub mod handover;
pub mod intents;
pub mod loading;

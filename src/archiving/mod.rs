//! The archive: old ledger entries, in files in a bucket.
//!
//! A file is written before the database lets go of its entries, and no write ever removes an entry from a file. So the
//! files have every entry up to the place that the database has noted, whichever step fails and however jobs race.

pub mod erasing;
mod files;
pub mod moving;
pub mod reading;

//! Where an account lives.

use billing::{AccountId, MAX_TEXT_CHARS};
use serde::Deserialize;
use sha2::{Digest, Sha256};

use super::error::StoreError;
use crate::ports::Place;

/// How far the accounts have been moved to shards. They move in the order of their ids, and never back.
#[derive(Clone, Debug, Deserialize)]
pub struct Layout {
    pub moved_through: String,
    /// The accounts after `moved_through` and up to this id are being copied.
    pub moving_through: String,
    /// Up to this id, only stubs are left in the directory.
    pub cleared_through: String,
    /// How many pages of each table have been copied for the accounts that are moving.
    pub round: i64,
    /// The account and the page up to which their long ledgers have been compared with the copies.
    pub compared: Option<(AccountId, i64)>,
    pub accounts_moved: i64,
}

impl Layout {
    pub fn home(&self, account: &str, shard_count: u16) -> Result<Place, StoreError> {
        if account <= self.moved_through.as_str() {
            Ok(Place::Shard(shard_of(account, shard_count)))
        } else if account <= self.moving_through.as_str() {
            Err(StoreError::Moving)
        } else {
            Ok(Place::Directory)
        }
    }

    /// Whether a step of the move has begun and is not finished.
    pub fn is_in_a_step(&self) -> bool {
        self.cleared_through != self.moving_through
    }

    pub fn is_complete(&self) -> bool {
        self.cleared_through == last_id()
    }
}

/// A text that comes after every account's id.
pub fn last_id() -> String {
    char::MAX.to_string().repeat(MAX_TEXT_CHARS + 1)
}

/// The first four bytes of the id's SHA-256, as a big-endian number, modulo the count. This must never change.
pub fn shard_of(account: &str, shard_count: u16) -> u16 {
    let hash = Sha256::digest(account).iter().take(4).fold(0, |hash, byte| hash << 8 | u32::from(*byte));
    hash.checked_rem(shard_count.into()).and_then(|shard| shard.try_into().ok()).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_account_keeps_its_shard() {
        // The SHA-256 of "abc" begins with ba7816bf.
        for (count, shard) in [(1, 0), (3, 0), (64, 0x3f), (256, 0xbf)] {
            assert_eq!(shard_of("abc", count), shard, "of {count}");
        }
    }

    #[test]
    fn no_id_comes_after_the_last() {
        assert!(char::MAX.to_string().repeat(MAX_TEXT_CHARS) < last_id());
    }
}

//! The files. Each holds a fixed range of one account's entries, oldest first, as one line of JSON for each.

use billing::time::Timestamp;
use billing::{AccountId, BalanceName, Credits};
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use sha2::{Digest, Sha256};

use crate::App;
use crate::account::archive::ENTRIES_PER_FILE;
use crate::account::entries::{Entry, EntryKind, Source};
use crate::account::entry_ids::EntryId;
use crate::error::{Error, Result};
use crate::ports::Bucket;

/// An entry under the API's names. It is a stored format, so a new field needs a default.
#[derive(Serialize, Deserialize)]
struct Line {
    account_id: AccountId,
    id: String,
    kind: EntryKind,
    balance: BalanceName,
    amount: Credits,
    uncovered: Credits,
    balance_after: Credits,
    spenders: Vec<String>,
    reason: Option<String>,
    metadata: Option<Box<RawValue>>,
    source: Source,
    effective_at: Timestamp,
    created_at: Timestamp,
}

fn write_line(account: &AccountId, entry: Entry) -> String {
    let line = Line {
        account_id: account.clone(),
        id: entry.id.to_string(),
        kind: entry.kind,
        balance: entry.balance,
        amount: entry.amount,
        uncovered: entry.uncovered,
        balance_after: entry.balance_after,
        spenders: entry.spenders,
        reason: entry.reason,
        metadata: entry.metadata,
        source: entry.source,
        effective_at: Timestamp(entry.effective_at),
        created_at: Timestamp(entry.created_at),
    };
    serde_json::to_string(&line).unwrap_or_default() + "\n"
}

fn read_line(text: &str) -> Option<Entry> {
    let line: Line = serde_json::from_str(text).ok()?;
    Some(Entry {
        id: EntryId::read(&line.id)?,
        kind: line.kind,
        balance: line.balance,
        amount: line.amount,
        uncovered: line.uncovered,
        balance_after: line.balance_after,
        spenders: line.spenders,
        reason: line.reason,
        metadata: line.metadata,
        source: line.source,
        effective_at: line.effective_at.0,
        created_at: line.created_at.0,
    })
}

/// The number of the file that has the entry at this place. Files are counted from 0.
pub fn number_of(seq: i64) -> i64 {
    (seq - 1) / ENTRIES_PER_FILE
}

pub fn first_seq(number: i64) -> i64 {
    number * ENTRIES_PER_FILE + 1
}

/// A file as it was read. One that does not exist yet has no entries.
pub struct File<'a> {
    account: &'a AccountId,
    number: i64,
    etag: Option<String>,
    pub entries: Vec<Entry>,
}

impl<'a> File<'a> {
    /// Fails unless the file has all of its entries up to the place `archived`.
    pub async fn read(app: &App, account: &'a AccountId, number: i64, archived: i64) -> Result<Self> {
        let mut file = Self { account, number, etag: None, entries: vec![] };
        if let Some(object) = bucket(app)?.get(file.key()).await.map_err(Error::Archive)? {
            let in_place = |(text, seq)| read_line(text).filter(|entry| entry.id.seq == seq);
            let entries: Option<_> = object.text.lines().zip(first_seq(number)..).map(in_place).collect();
            (file.entries, file.etag) = (entries.ok_or_else(|| file.fault("is damaged"))?, Some(object.etag));
        }
        let last = file.entries.last().map_or(first_seq(number) - 1, |entry| entry.id.seq);
        if last < archived.min(first_seq(number + 1) - 1) {
            return Err(file.fault("is missing, or lacks entries"));
        }
        Ok(file)
    }

    /// Fails if another invocation has written the file since it was read.
    pub async fn write(self, app: &App) -> Result<()> {
        let key = self.key();
        let text = self.entries.into_iter().map(|entry| write_line(self.account, entry)).collect();
        let is_written = bucket(app)?.put(key, text, self.etag).await.map_err(Error::Archive)?;
        is_written.then_some(()).ok_or(Error::Contended)
    }

    /// An account id can be too long for a key, and may name a person, so the key has its hash.
    fn key(&self) -> String {
        format!("ledger/{}/{:010}.jsonl", hex::encode(Sha256::digest(self.account.as_str())), first_seq(self.number))
    }

    fn fault(&self, what: &str) -> Error {
        Error::NotConfigured(format!("the file {} in ARCHIVE {what}", self.key()))
    }
}

/// Counts one call to the bucket, as one of the invocation's fetches.
fn bucket(app: &App) -> Result<&dyn Bucket> {
    let unbound = || Error::NotConfigured("older entries have been archived, but ARCHIVE is not bound".into());
    let bucket = app.archive.as_deref().ok_or_else(unbound)?;
    app.outbound.budget.spend()?;
    Ok(bucket)
}

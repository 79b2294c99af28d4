//! A batch of statements, and the rows that it gives.

use std::marker::PhantomData;
use std::mem::take;

use billing::time::Time;
use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::StoreError;
use crate::ports::{Committed, Place, Statement};

/// A statement whose rows are each a `T`.
pub struct Query<T>(pub(super) Statement, PhantomData<fn() -> T>);

impl<T> From<Statement> for Query<T> {
    fn from(statement: Statement) -> Self {
        Self(statement, PhantomData)
    }
}

impl<T> Query<T> {
    pub fn at(self, place: Place) -> Self {
        self.0.at(place).into()
    }
}

/// Where a query's rows will be.
pub struct Slot<T>(usize, PhantomData<fn() -> T>);

impl<T> Slot<T> {
    /// That of a batch's only query.
    pub(super) const ONLY: Self = Self(0, PhantomData);
}

#[derive(Default)]
pub struct Batch {
    pub(super) first: Vec<Statement>,
    statements: Vec<Statement>,
    pub(super) last: Vec<Statement>,
    pub(super) counts_as_run: Option<Time>,
    pub(super) stays_in_directory: bool,
    pub(super) ignores_pause: bool,
}

impl Batch {
    /// A batch of an event, a scheduled job or a new checkout, the first of which is when Tallyhook first ran.
    pub fn of_run(now: Time) -> Self {
        Self { counts_as_run: Some(now), ..Self::default() }
    }

    /// A batch that is right only for accounts in the directory. If one has moved, a guard refuses it.
    pub fn in_directory() -> Self {
        Self { stays_in_directory: true, ..Self::default() }
    }

    /// A batch for a shard that may be paused for an export or a restore.
    pub fn despite_pause() -> Self {
        Self { ignores_pause: true, ..Self::default() }
    }

    pub fn add(&mut self, statement: Statement) {
        self.statements.push(statement);
    }

    /// For what the directory must check or know before an account changes.
    pub fn add_first(&mut self, statement: Statement) {
        self.first.push(statement);
    }

    /// For what the directory may know only once an account has changed.
    pub fn add_last(&mut self, statement: Statement) {
        self.last.push(statement);
    }

    pub fn extend(&mut self, statements: impl IntoIterator<Item = Statement>) {
        self.statements.extend(statements);
    }

    pub fn ask<T>(&mut self, query: Query<T>) -> Slot<T> {
        self.statements.push(query.0);
        Slot(self.statements.len() - 1, PhantomData)
    }

    pub fn statements(&self) -> &[Statement] {
        &self.statements
    }

    pub fn is_empty(&self) -> bool {
        self.statements.is_empty() && self.first.is_empty() && self.last.is_empty()
    }

    /// All of them in order, and how many come before those that slots count.
    pub(super) fn take_statements(&mut self) -> (usize, Vec<Statement>) {
        let (offset, mut all) = (self.first.len(), take(&mut self.statements));
        all.splice(..0, take(&mut self.first));
        all.append(&mut self.last);
        (offset, all)
    }
}

pub struct Rows {
    pub(super) committed: Committed,
    pub(super) offset: usize,
}

impl Rows {
    pub fn all<T: DeserializeOwned>(&self, slot: &Slot<T>) -> Result<Vec<T>, StoreError> {
        self.texts(slot.0)?.iter().map(|text| serde_json::from_str(&text.row).map_err(|e| unreadable(&e))).collect()
    }

    pub fn first<T: DeserializeOwned>(&self, slot: &Slot<T>) -> Result<Option<T>, StoreError> {
        Ok(self.all(slot)?.into_iter().next())
    }

    pub fn one<T: DeserializeOwned>(&self, slot: &Slot<T>) -> Result<T, StoreError> {
        self.first(slot)?.ok_or_else(no_row)
    }

    /// In bytes, that of the database which answered last.
    pub fn size(&self) -> u64 {
        self.committed.size
    }

    fn texts(&self, index: usize) -> Result<Vec<Text>, StoreError> {
        let rows = self.committed.rows.get(index + self.offset).ok_or_else(no_row)?;
        serde_json::from_str(rows).map_err(|error| unreadable(&error))
    }
}

#[derive(Deserialize)]
struct Text {
    row: String,
}

pub(super) fn no_row() -> StoreError {
    StoreError::Internal("a query returned no row".into())
}

fn unreadable(error: &serde_json::Error) -> StoreError {
    StoreError::Internal(format!("a stored record cannot be read: {error}"))
}

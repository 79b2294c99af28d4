//! The tables of a shard, and statements that work on any of them. The database says what their columns are, so a new
//! column is copied without a word here.

use std::borrow::Cow;

use serde_json::value::RawValue;

use super::sql;
use crate::App;
use crate::directory::stubs;
use crate::error::{Error, Result};
use crate::ports::{Place, Statement};
use crate::store::Batch;

/// What a move does with a table.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// It is copied with the pages of the ledger.
    Ledger,
    /// It is copied a page at a time, since one account can have very many rows.
    Records,
    /// The jobs and the list of accounts find accounts by it, so it changes its place at the moment that they do.
    Work,
    /// It is a shard's own, and no move copies it.
    Local,
}

const TABLES: [(&str, Role); 24] = [
    ("accounts", Role::Work),
    ("account_listings", Role::Work),
    ("charges", Role::Work),
    ("notices", Role::Work),
    ("totals_owed", Role::Work),
    ("ledger", Role::Ledger),
    ("holds", Role::Records),
    ("grants", Role::Records),
    ("subscriptions", Role::Records),
    ("payments", Role::Records),
    ("reversals", Role::Records),
    ("benefits", Role::Records),
    ("checkouts", Role::Records),
    ("customer_requests", Role::Records),
    ("caps", Role::Records),
    ("passes", Role::Records),
    ("overages", Role::Records),
    ("recharges", Role::Records),
    ("usage_totals", Role::Records),
    ("totals_progress", Role::Records),
    ("archive_progress", Role::Records),
    ("decisions", Role::Local),
    ("credit_totals", Role::Local),
    ("revenue_totals", Role::Local),
];

pub const ROWS_CLEARED_AT_ONCE: i64 = 5000;
/// A value may have 2 MB.
const MOST_BYTES_IN_A_STATEMENT: usize = 500_000;

/// A row's account, and the row as a JSON object.
pub type OwnedRow = (String, Box<RawValue>);

pub struct Table {
    pub name: &'static str,
    pub role: Role,
    columns: Vec<String>,
    key: Vec<String>,
}

pub struct Tables(pub Vec<Table>);

impl Tables {
    pub async fn read(app: &App) -> Result<Self> {
        let mut batch = Batch::default();
        let slots = TABLES.map(|(table, _)| batch.ask::<(String, i64)>(statement!(sql::TableColumns { table }).into()));
        let (rows, mut tables) = (app.store.run(batch).await?, vec![]);
        for ((name, role), slot) in TABLES.into_iter().zip(slots) {
            let found = rows.all(&slot)?;
            let in_key =
                |position| found.iter().find(|(_, place)| *place == position).map(|(column, _)| column.clone());
            let key = (1..).map_while(in_key).collect();
            tables.push(Table { name, role, columns: found.into_iter().map(|(column, _)| column).collect(), key });
        }
        Ok(Self(tables))
    }

    pub fn named(&self, name: &str) -> Result<&Table> {
        self.0
            .iter()
            .find(|table| table.name == name)
            .ok_or_else(|| Error::Invalid(format!("a shard has no table `{name}`")))
    }

    pub fn with_role(&self, role: Role) -> impl Iterator<Item = &Table> {
        self.0.iter().filter(move |table| table.role == role)
    }
}

impl Table {
    /// Whether the directory keeps its rows as stubs.
    pub fn has_stubs(&self) -> bool {
        stubs::TABLES.contains(&self.name)
    }

    pub fn has_column(&self, name: &str) -> bool {
        self.columns.iter().any(|column| column == name)
    }

    /// Fills in the words in angle brackets of a statement in `sql`.
    pub fn fill(&self, statement: Statement) -> Statement {
        let each = |columns: &[String], separator: &str, write: &dyn Fn(usize, &str) -> String| {
            columns.iter().enumerate().map(|(index, column)| write(index, column)).collect::<Vec<_>>().join(separator)
        };
        // One call of `json_object` could not take as many arguments as a wide table needs.
        let members =
            each(&self.columns, " || ',' || ", &|_, column| format!("'\"{column}\":' || json_quote({column})"));
        let words = [
            ("<table>", self.name),
            ("<source>", if self.name == "reversals" { "owned_reversals" } else { self.name }),
            ("<owner>", self.owner()),
            ("<filter>", if self.name == "holds" { "seq IS NULL" } else { "true" }),
            ("<key>", &self.key.join(", ")),
            ("<cursor>", &each(&self.key, ", ", &|index, _| format!("cursor ->> {index}"))),
            ("<columns>", &self.columns.join(", ")),
            ("<values>", &each(&self.columns, ", ", &|_, column| format!("value ->> '{column}'"))),
            ("<object>", &format!("'{{' || {members} || '}}'")),
        ];
        let sql = words.iter().fold(statement.sql.to_string(), |sql, (word, text)| sql.replace(word, text));
        Statement { sql: Cow::Owned(sql), ..statement }
    }

    fn owner(&self) -> &'static str {
        match self.name {
            "accounts" => "id",
            // This is the expression of the index that a move makes.
            "grants" => "account_id || ''",
            _ => "account_id",
        }
    }

    /// Stores rows in a shard, with as many statements as their size needs.
    pub fn put(&self, shard: Place, rows: &[&RawValue]) -> Vec<Statement> {
        as_arrays(rows).into_iter().map(|rows| self.fill(statement!(sql::RowsPut { rows })).at(shard)).collect()
    }
}

/// Joins rows into JSON arrays that each fit into a parameter.
pub fn as_arrays(rows: &[&RawValue]) -> Vec<String> {
    let mut arrays = Vec::<String>::new();
    for row in rows {
        match arrays.last_mut().filter(|array| array.len() < MOST_BYTES_IN_A_STATEMENT) {
            Some(array) => array.insert_str(array.len() - 1, &[",", row.get()].concat()),
            None => arrays.push(["[", row.get(), "]"].concat()),
        }
    }
    arrays
}

/// Runs the batch with statements that each delete up to `ROWS_CLEARED_AT_ONCE`. Gives whether nothing is left for them.
pub async fn clear_some(app: &App, place: Place, mut batch: Batch, deletions: Vec<Statement>) -> Result<bool> {
    let mut counts = vec![];
    for deletion in deletions {
        batch.add(deletion.at(place));
        counts.push(batch.ask::<i64>(statement!(sql::RowsChanged {}).at(place).into()));
    }
    let rows = app.store.run(batch).await?;
    counts.iter().try_fold(true, |is_empty, count| Ok(is_empty && rows.one(count)? < ROWS_CLEARED_AT_ONCE))
}

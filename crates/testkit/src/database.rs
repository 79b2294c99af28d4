//! SQLite, made to behave as D1 does.

use std::borrow::Cow;
use std::collections::HashMap;
use std::sync::Mutex;
use std::{fs, mem};

use rusqlite::limits::Limit;
use rusqlite::types::{ToSqlOutput, ValueRef};
use rusqlite::{Connection, ErrorCode, params_from_iter};
use serde_json::Value;
use tallyhook::ports::{Committed, Param, PortError, Statement};

use crate::REPOSITORY;

/// Changes the text of each migration and each statement before SQLite sees it.
pub type Rewrite = Box<dyn Fn(&str) -> String>;

const D1_LIMITS: [(Limit, i32); 8] = [
    // D1 documents 127 and a Durable Object 32.
    (Limit::SQLITE_LIMIT_FUNCTION_ARG, 32),
    (Limit::SQLITE_LIMIT_VARIABLE_NUMBER, 100),
    (Limit::SQLITE_LIMIT_COMPOUND_SELECT, 5),
    (Limit::SQLITE_LIMIT_COLUMN, 100),
    (Limit::SQLITE_LIMIT_EXPR_DEPTH, 100),
    (Limit::SQLITE_LIMIT_LIKE_PATTERN_LENGTH, 50),
    (Limit::SQLITE_LIMIT_SQL_LENGTH, 100_000),
    (Limit::SQLITE_LIMIT_LENGTH, 2_000_000),
];

/// Empty databases that no test is using, with their prepared statements.
static IDLE: Mutex<Vec<Connection>> = Mutex::new(Vec::new());

pub struct Sqlite {
    pub connection: Connection,
    /// Reported in place of the real size.
    pub pretended_size: Option<u64>,
    rewrite: Rewrite,
    /// Each statement as written and as rewritten, by its address, which is cheaper to hash than its text.
    seen: HashMap<*const str, (&'static str, String)>,
    /// For a database that is to be used again, the version of its schema just after the migrations.
    reusable_schema: Option<i64>,
}

impl Drop for Sqlite {
    fn drop(&mut self) {
        let is_as_migrated = self.connection.is_autocommit() && self.reusable_schema == Some(self.schema_version());
        if is_as_migrated && !std::thread::panicking() {
            for table in self.query("SELECT name FROM sqlite_schema WHERE type = 'table'", &[]) {
                self.execute(&format!("DELETE FROM {}", table["name"]));
            }
            IDLE.lock().unwrap().push(mem::replace(&mut self.connection, Connection::open_in_memory().unwrap()));
        }
    }
}

impl Default for Sqlite {
    fn default() -> Self {
        Self::rewriting(Box::new(str::to_owned))
    }
}

impl Sqlite {
    /// A migrated database in memory.
    pub fn rewriting(rewrite: Rewrite) -> Self {
        let connection = Connection::open_in_memory().unwrap();
        connection.set_prepared_statement_cache_capacity(1000);
        connection.execute_batch("PRAGMA foreign_keys = ON; PRAGMA temp_store = MEMORY").unwrap();
        for (limit, value) in D1_LIMITS {
            connection.set_limit(limit, value).unwrap();
        }
        let folder = fs::read_dir(format!("{REPOSITORY}/migrations")).unwrap();
        let mut migrations: Vec<_> = folder.map(|file| file.unwrap().path()).collect();
        migrations.sort();
        for path in migrations {
            connection.execute_batch(&rewrite(&fs::read_to_string(path).unwrap())).unwrap();
        }
        Self::on(connection, rewrite)
    }

    /// An empty database that an earlier test may have used. Migrating a new one and preparing its statements takes
    /// longer than most scenarios do.
    pub fn reused() -> Self {
        let idle = IDLE.lock().unwrap().pop();
        let mut database = idle.map_or_else(Self::default, |connection| Self::on(connection, Box::new(str::to_owned)));
        database.reusable_schema = Some(database.schema_version());
        database
    }

    fn on(connection: Connection, rewrite: Rewrite) -> Self {
        Self { connection, pretended_size: None, rewrite, seen: HashMap::new(), reusable_schema: None }
    }

    fn schema_version(&self) -> i64 {
        self.connection.query_row("PRAGMA schema_version", [], |row| row.get(0)).unwrap()
    }

    /// The distinct statements that batches have run, as the product wrote them.
    pub fn statements(&self) -> std::collections::BTreeSet<&'static str> {
        self.seen.values().map(|&(written, _)| written).collect()
    }

    /// One transaction. It is a savepoint, so that a caller can wrap several in one of its own and undo them.
    pub fn batch(&mut self, statements: &[Statement]) -> Result<Committed, PortError> {
        self.execute("SAVEPOINT batch");
        let rows: rusqlite::Result<Vec<String>> = statements
            .iter()
            .map(|Statement { sql, params, .. }| match *sql {
                Cow::Borrowed(sql) => {
                    let (_, rewritten) = self.seen.entry(sql).or_insert_with(|| (sql, (self.rewrite)(sql)));
                    rows_as_json(&self.connection, rewritten, params)
                }
                Cow::Owned(ref sql) => rows_as_json(&self.connection, &(self.rewrite)(sql), params),
            })
            .collect();
        if rows.is_err() {
            self.execute("ROLLBACK TO batch");
        }
        self.execute("RELEASE batch");
        match rows {
            Ok(rows) => Ok(Committed { rows, size: self.pretended_size.unwrap_or_else(|| self.size()) }),
            Err(error) => Err(as_d1_words_it(&error)),
        }
    }

    /// Runs a test's own statement, and gives its rows as objects.
    pub fn query(&self, sql: &str, params: &[Value]) -> Vec<Value> {
        serde_json::from_str(&self.query_text(sql, params)).unwrap()
    }

    /// The same rows as JSON text.
    pub fn query_text(&self, sql: &str, params: &[Value]) -> String {
        let params: Vec<_> = params
            .iter()
            .map(|value| match value {
                Value::String(text) => Param::Text(text.clone()),
                other => other.as_f64().map_or(Param::Null, Param::Number),
            })
            .collect();
        rows_as_json(&self.connection, sql, &params).unwrap_or_else(|error| panic!("{sql}: {error}"))
    }

    pub fn execute(&self, sql: &str) {
        self.connection.prepare_cached(sql).and_then(|mut statement| statement.execute([])).unwrap();
    }

    fn size(&self) -> u64 {
        const PAGE_BYTES: u64 = 4096;
        let count = |pragma| self.connection.prepare_cached(pragma)?.query_row([], |row| row.get::<_, u64>(0));
        // A database that is used again still has the pages that an earlier test filled.
        (count("PRAGMA page_count").unwrap() - count("PRAGMA freelist_count").unwrap()) * PAGE_BYTES
    }
}

/// D1 puts the name of SQLite's result code after the message.
fn as_d1_words_it(error: &rusqlite::Error) -> PortError {
    let code = match error.sqlite_error_code() {
        Some(ErrorCode::ConstraintViolation) => "SQLITE_CONSTRAINT",
        Some(ErrorCode::TypeMismatch) => "SQLITE_MISMATCH",
        Some(ErrorCode::TooBig) => "SQLITE_TOOBIG",
        Some(ErrorCode::DiskFull) => "SQLITE_FULL",
        _ => "SQLITE_ERROR",
    };
    PortError(format!("D1_ERROR: {error}: {code}"))
}

fn rows_as_json(connection: &Connection, sql: &str, params: &[Param]) -> rusqlite::Result<String> {
    let mut statement = connection.prepare_cached(sql)?;
    let mut rows = statement.query(params_from_iter(params.iter().map(|param| {
        ToSqlOutput::Borrowed(match param {
            Param::Null => ValueRef::Null,
            Param::Number(number) => ValueRef::Real(*number),
            Param::Text(text) => ValueRef::Text(text.as_bytes()),
        })
    })))?;
    let mut json = vec![b'['];
    while let Some(row) = rows.next()? {
        json.extend_from_slice(if json.len() == 1 { b"{" } else { b",{" });
        for column in 0..row.as_ref().column_count() {
            if column > 0 {
                json.push(b',');
            }
            serde_json::to_writer(&mut json, row.as_ref().column_name(column)?).unwrap();
            json.push(b':');
            write_value(&mut json, row.get_ref(column)?).unwrap();
        }
        json.push(b'}');
    }
    json.push(b']');
    Ok(String::from_utf8(json).unwrap())
}

/// As JavaScript prints it: a whole REAL has no fraction, and an INTEGER keeps only 53 bits.
#[expect(clippy::cast_precision_loss, clippy::cast_possible_truncation)]
fn write_value(json: &mut Vec<u8>, value: ValueRef) -> serde_json::Result<()> {
    match value {
        ValueRef::Null => serde_json::to_writer(json, &()),
        ValueRef::Integer(number) => serde_json::to_writer(json, &(number as f64 as i64)),
        ValueRef::Real(number) if number.fract() == 0.0 => serde_json::to_writer(json, &(number as i128)),
        ValueRef::Real(number) => serde_json::to_writer(json, &number),
        ValueRef::Text(text) => serde_json::to_writer(json, &String::from_utf8_lossy(text)),
        ValueRef::Blob(bytes) => serde_json::to_writer(json, bytes),
    }
}

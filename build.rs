//! Prepares the SQL files, so that the same text runs natively and on D1.
//!
//! Each `src/<module>/sql/<name>.sql` becomes a struct `<Name>` with a field for each `:parameter`, so a parameter that
//! is missing or misspelled does not compile. `{{fragment}}` stands for the file `sql/fragments/<fragment>.sql`,
//! and `{{module/fragment}}` for that of another module.

use std::error::Error;
use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::{env, fs};

use regex_lite::{Captures, Regex};

const MODULES: [&str; 4] = ["account", "directory", "sharding", "store"];

fn main() -> Result<(), Box<dyn Error>> {
    note_stripe_samples();
    // A shard can tell from this number that it still runs an earlier release.
    println!("cargo::rerun-if-changed=migrations");
    println!("cargo::rustc-env=MIGRATION_COUNT={}", fs::read_dir("migrations")?.flatten().filter(is_sql).count());
    for module in MODULES {
        let folder = sql_folder(module);
        println!("cargo::rerun-if-changed={}", folder.display());
        let mut files =
            fs::read_dir(&folder)?.map(|file| Ok(file?.path())).collect::<std::io::Result<Vec<PathBuf>>>()?;
        files.sort();
        let mut code = String::new();
        for file in files.iter().filter(|file| file.is_file()) {
            let name = file.file_stem().unwrap_or_default().to_string_lossy();
            let (sql, parameters) = number_parameters(&with_fragments(file, module)?)?;
            write_struct(&mut code, module, &name, &sql, &parameters)?;
        }
        fs::write(Path::new(&env::var("OUT_DIR")?).join(format!("{module}.rs")), code)?;
    }
    Ok(())
}

/// Only a `cfg` can make a test show as ignored, and the tests of recorded payloads must when there are none.
fn note_stripe_samples() {
    println!("cargo::rerun-if-env-changed=STRIPE_SAMPLES");
    println!("cargo::rustc-check-cfg=cfg(stripe_samples)");
    if env::var_os("STRIPE_SAMPLES").is_some() {
        println!("cargo::rustc-cfg=stripe_samples");
    }
}

fn is_sql(file: &fs::DirEntry) -> bool {
    file.path().extension().is_some_and(|extension| extension == "sql")
}

fn sql_folder(module: &str) -> PathBuf {
    Path::new("src").join(module).join("sql")
}

/// Reads a file onto one line, without its comments and with its fragments in place.
fn with_fragments(file: &Path, module: &str) -> Result<String, Box<dyn Error>> {
    let source = fs::read_to_string(file).map_err(|error| format!("{}: {error}", file.display()))?;
    let code = source.lines().filter_map(|line| line.split("--").next()).flat_map(str::split_whitespace);
    let mut sql = code.collect::<Vec<_>>().join(" ").replace("( ", "(").replace(" )", ")");
    let reference = Regex::new(r"\{\{(?:(\w+)/)?(\w+)\}\}")?;
    while let Some(found) = reference.captures(&sql) {
        let home = found.get(1).map_or(module, |home| home.as_str());
        let fragment = with_fragments(&sql_folder(home).join("fragments").join(&found[2]).with_extension("sql"), home)?;
        sql = sql.replace(&found[0], &fragment);
    }
    Ok(sql)
}

/// D1 binds by position only, so each `:name` outside a string becomes `+?N`.
///
/// SQLite compiles a statement again on every run if its planner has looked at the value of a bare parameter, which
/// takes several times as long as running it. The unary plus hides the value and changes nothing else.
fn number_parameters(sql: &str) -> Result<(String, Vec<String>), Box<dyn Error>> {
    let mut names: Vec<String> = vec![];
    let numbered = Regex::new(r"'[^']*'|:(\w+)")?.replace_all(sql, |found: &Captures<'_>| {
        let Some(name) = found.get(1).map(|name| name.as_str()) else { return found[0].to_owned() };
        let index = names.iter().position(|known| known == name).unwrap_or_else(|| {
            names.push(name.into());
            names.len() - 1
        });
        format!("+?{}", index + 1)
    });
    Ok((numbered.into_owned(), names))
}

/// The code of the statement's `Target`, which says where it runs once there are shards.
fn target(module: &str, name: &str, parameters: &[String]) -> String {
    match parameters.iter().position(|parameter| parameter == "account") {
        Some(index) if module == "account" => format!("Account({index})"),
        Some(index) if name.starts_with("stub_") => format!("StubsOf({index})"),
        _ => "Place(crate::ports::Place::Directory)".into(),
    }
}

fn write_struct(code: &mut String, module: &str, name: &str, sql: &str, parameters: &[String]) -> std::fmt::Result {
    let capitalized = |word: &str| word[..1].to_uppercase() + &word[1..];
    let type_name: String = name.split('_').map(capitalized).collect();
    let each = |write: fn(&String) -> String| parameters.iter().map(write).collect::<Vec<_>>().join(", ");
    let fields = each(|name| format!("pub {name}: crate::ports::Param"));
    let values = each(|name| format!("self.{name}"));
    let target = target(module, name, parameters);
    writeln!(
        code,
        "pub struct {type_name} {{ {fields} }}
         impl {type_name} {{
             #[allow(clippy::unused_self)]
             pub fn statement(self) -> crate::ports::Statement {{
                 crate::ports::Statement::new(\"{module}/{name}\", {sql:?}, vec![{values}], crate::ports::Target::{target})
             }}
         }}"
    )
}

//! Imports point one way, between folders and between the files of each folder.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use regex_lite::Regex;

use crate::{files, repository};

/// A module of the Worker may import only those that come before it.
const LAYERS: &str = "ports hash store signatures providers account directory wire settings error app settling archiving credits \
                      inbox selling charging reporting operating sharding jobs api platform";

type Module = Vec<String>;
type Imports = BTreeMap<Module, BTreeSet<Module>>;

/// The modules that each file of a crate names by a path from `crate` or `super`.
fn imports(source: &Path) -> Imports {
    let module_of = |path: &Path| -> Module {
        let parts = path.strip_prefix(source).unwrap().with_extension("");
        parts
            .iter()
            .map(|part| part.to_str().unwrap().to_owned())
            .filter(|part| part != "mod" && part != "lib")
            .collect()
    };
    let all = files(source, "rs");
    let modules: BTreeSet<Module> = all.iter().map(|path| module_of(path)).collect();
    let path_pattern = Regex::new(r"\b(crate|super)((?:::\w+)*)(?:::\{([^}]*)\})?").unwrap();
    let mut imports = Imports::new();
    for file in &all {
        let (own, text) = (module_of(file), fs::read_to_string(file).unwrap());
        let code = text
            .split("#[cfg(test)]\nmod tests {")
            .next()
            .unwrap()
            .lines()
            .filter(|line| !line.trim().starts_with("//"));
        for found in path_pattern.captures_iter(&code.collect::<Vec<_>>().join("\n")) {
            let root = if &found[1] == "super" { &own[..own.len() - 1] } else { &[] };
            for leaf in found.get(3).map_or("", |list| list.as_str()).split(',') {
                let rest = found[2].split("::").chain(leaf.trim().split("::")).filter(|part| !part.is_empty());
                let path: Module = root.iter().cloned().chain(rest.map(str::to_owned)).collect();
                let module =
                    (1..=path.len()).rev().map(|length| path[..length].to_vec()).find(|start| modules.contains(start));
                // A file may use what its own folder's `mod.rs` defines, which in turn names all of its files.
                imports.entry(own.clone()).or_default().extend(module.filter(|module| !own.starts_with(module)));
            }
        }
    }
    imports
}

/// The modules that are in a circle, or that import one which is.
fn in_circles(mut imports: Imports) -> Vec<Module> {
    loop {
        let left: BTreeSet<Module> = imports.keys().cloned().collect();
        imports.retain(|_, imported| !imported.is_disjoint(&left));
        if imports.len() == left.len() {
            return left.into_iter().collect();
        }
    }
}

#[test]
fn no_files_import_each_other_in_a_circle() {
    for source in ["src", "crates/billing/src"] {
        let imports = imports(&repository().join(source));
        assert!(imports.values().any(|imported| !imported.is_empty()));
        assert_eq!(in_circles(imports), Vec::<Module>::new());
    }
}

#[test]
fn a_circle_is_noticed() {
    let module = |name: &str| vec![name.to_owned()];
    let edges = [("a", "b"), ("b", "a"), ("c", "d")].map(|(from, to)| (module(from), BTreeSet::from([module(to)])));
    assert_eq!(in_circles(edges.into()), [module("a"), module("b")]);
}

#[test]
fn each_folder_imports_only_those_below_it() {
    let layer = |module: &Module| {
        LAYERS
            .split_whitespace()
            .position(|name| name == module[0])
            .unwrap_or_else(|| panic!("{module:?} has no layer"))
    };
    for (module, imported) in imports(&repository().join("src")).iter().filter(|(module, _)| !module.is_empty()) {
        for other in imported {
            assert!(layer(other) <= layer(module), "{module:?} imports {other:?}");
        }
    }
}

#[test]
fn only_the_api_layer_describes_wire_types_and_only_the_platform_names_the_runtime() {
    let source = repository().join("src");
    for path in files(&source, "rs") {
        let (code, is_in) = (fs::read_to_string(&path).unwrap(), |name: &str| path.starts_with(source.join(name)));
        assert!(!code.contains("utoipa") || is_in("api") || is_in("wire"), "{}", path.display());
        assert!(!code.contains("worker::") || is_in("platform") || is_in("lib.rs"), "{}", path.display());
    }
}

//! The rules on which crate may depend on which.

#![allow(clippy::unwrap_used)]

use std::collections::BTreeSet;
use std::path::Path;

/// The keys of one table of a manifest, whose path is from `crates/`.
fn keys(manifest: &str, table: &str) -> BTreeSet<String> {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(manifest);
    let text = std::fs::read_to_string(path).unwrap();
    assert!(!text.contains(&format!("[{table}.")), "{manifest}: write each dependency on one line");
    let lines = text.lines().skip_while(|line| *line != format!("[{table}]")).skip(1);
    let keys: BTreeSet<String> = lines
        .take_while(|line| !line.starts_with('['))
        .filter(|line| !line.starts_with('#'))
        .filter_map(|line| Some(line.split_once(['.', '='])?.0.trim().to_owned()))
        .collect();
    assert!(!keys.is_empty(), "{manifest} has no [{table}]");
    keys
}

#[test]
fn unify_lists_every_third_party_dependency_of_the_workspace() {
    let mut third_party = keys("../Cargo.toml", "workspace.dependencies");
    third_party.retain(|name| !name.starts_with("countersign-"));
    assert_eq!(keys("unify/Cargo.toml", "dependencies"), third_party);
}

#[test]
fn the_server_reaches_the_store_the_engine_and_access_only_through_the_runtime() {
    let dependencies = keys("server/Cargo.toml", "dependencies");
    for below in ["countersign-store", "countersign-engine", "countersign-access"] {
        assert!(!dependencies.contains(below), "the server depends on {below}");
    }
}

/// Otherwise a mistake in `books` would be in the sandbox too, and no test would show it.
#[test]
fn the_sandbox_knows_business_central_apart_from_books() {
    let mut crates = vec!["sandbox".to_owned()];
    while let Some(name) = crates.pop() {
        let dependencies = keys(&format!("{name}/Cargo.toml"), "dependencies");
        assert!(!dependencies.contains("countersign-books"), "{name} depends on books");
        let own = dependencies.iter().filter_map(|it| it.strip_prefix("countersign-"));
        crates.extend(own.map(str::to_owned));
    }
}

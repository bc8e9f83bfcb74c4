//! Holds each crate to what it may know, by reading the manifests.

use std::fs;
use std::path::Path;

use crate::support::root;

const ASYNC: &[&str] = &["tokio", "futures", "async-trait"];
const SQL: &[&str] = &["sqlx", "rusqlite"];
const HTTP: &[&str] = &["axum", "hyper", "reqwest", "tower-http"];
const HTML: &[&str] = &["maud", "askama"];
const MCP_SDK: &[&str] = &["rmcp"];
const COMMAND_LINE: &[&str] = &["clap"];

struct Boundary {
    folder: &'static str,
    may_use: &'static [&'static str],
    must_not_know: &'static [&'static [&'static str]],
}

const BOUNDARIES: &[Boundary] = &[
    Boundary {
        folder: "auth",
        may_use: &[],
        must_not_know: &[ASYNC, SQL, HTTP, HTML, MCP_SDK, COMMAND_LINE],
    },
    Boundary {
        folder: "core",
        may_use: &[],
        must_not_know: &[ASYNC, SQL, HTTP, HTML, MCP_SDK, COMMAND_LINE],
    },
    Boundary {
        folder: "delivery",
        may_use: &["core"],
        must_not_know: &[SQL, MCP_SDK, COMMAND_LINE],
    },
    Boundary {
        folder: "desk",
        may_use: &["auth", "core", "engine", "migrate"],
        must_not_know: &[SQL, MCP_SDK, COMMAND_LINE],
    },
    Boundary {
        folder: "engine",
        may_use: &["auth", "core", "search", "store"],
        must_not_know: &[SQL, HTML, MCP_SDK, COMMAND_LINE],
    },
    Boundary {
        folder: "mcp",
        may_use: &["tools"],
        must_not_know: &[SQL, HTML, COMMAND_LINE],
    },
    Boundary {
        folder: "migrate",
        may_use: &["core", "engine"],
        must_not_know: &[SQL, HTTP, HTML, MCP_SDK, COMMAND_LINE],
    },
    Boundary {
        folder: "runner",
        may_use: &["core", "engine", "tools"],
        must_not_know: &[SQL, HTTP, HTML, MCP_SDK, COMMAND_LINE],
    },
    Boundary {
        folder: "search",
        may_use: &["core"],
        must_not_know: &[ASYNC, SQL, HTTP, HTML, MCP_SDK, COMMAND_LINE],
    },
    Boundary {
        folder: "store",
        may_use: &["core"],
        must_not_know: &[HTTP, HTML, MCP_SDK, COMMAND_LINE],
    },
    Boundary {
        folder: "tools",
        may_use: &["core", "engine"],
        must_not_know: &[SQL, HTML, MCP_SDK, COMMAND_LINE],
    },
];

/// The names under `[dependencies]`.
fn dependencies(package: &Path) -> Vec<String> {
    let manifest = fs::read_to_string(package.join("Cargo.toml")).unwrap();
    let section = manifest
        .lines()
        .skip_while(|line| *line != "[dependencies]")
        .skip(1);
    let entries = section.take_while(|line| !line.starts_with('['));
    let names: Vec<_> = entries
        .filter_map(|line| Some(line.split_once(['.', ' ', '='])?.0.to_owned()))
        .collect();
    assert!(
        !names.is_empty(),
        "found no dependencies in {}",
        package.display()
    );
    names
}

#[test]
fn every_crate_has_a_boundary() {
    let crates = fs::read_dir(root().join("crates"))
        .unwrap()
        .map(|entry| entry.unwrap());
    let mut folders: Vec<_> = crates
        .filter(|entry| entry.path().is_dir())
        .map(|entry| entry.file_name())
        .collect();
    folders.sort();
    assert_eq!(
        folders,
        BOUNDARIES
            .iter()
            .map(|boundary| boundary.folder)
            .collect::<Vec<_>>()
    );
}

#[test]
fn crates_stay_within_their_boundaries() {
    for Boundary {
        folder,
        may_use,
        must_not_know,
    } in BOUNDARIES
    {
        for dependency in dependencies(&root().join("crates").join(folder)) {
            let allowed = match dependency.strip_prefix("fluentcms-") {
                Some(ours) => may_use.contains(&ours),
                None => !must_not_know.concat().contains(&dependency.as_str()),
            };
            assert!(allowed, "{folder} must not depend on {dependency}");
        }
    }
}

#[test]
fn the_binary_reaches_the_database_only_through_the_engine() {
    for dependency in dependencies(root()) {
        assert!(
            dependency != "fluentcms-store" && !SQL.contains(&dependency.as_str()),
            "{dependency}"
        );
    }
}

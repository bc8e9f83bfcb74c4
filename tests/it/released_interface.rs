//! A release keeps every tool, argument, result key, route and flag of those before it.
//!
//! One tour uses all of them, and describes what it meets. Each release's description is kept in
//! `tests/releases/VERSION/interface.json`, and the present one must contain it.

mod description;
mod help;
mod script;
mod team;
mod tour;
mod upkeep;
mod website;

use std::fs;
use std::path::{Path, PathBuf};

use self::description::Description;
use self::tour::Tour;
use crate::support::*;

const FILE_NAME: &str = "interface.json";

fn describe(binary: &Path) -> Description {
    let tour = Tour::start(binary);
    script::run(&tour);
    tour.finish()
}

/// Adds the description of a release that has none yet.
fn record(binary: &Path) {
    let printed = Run::of(std::process::Command::new(binary).arg("--version")).printed();
    let version = printed.split_whitespace().last().unwrap();
    let folder = root().join("tests/releases").join(version);
    assert!(folder.is_dir(), "run tests/releases/record first");
    let path = folder.join(FILE_NAME);
    assert!(!path.exists(), "{} is recorded already", path.display());
    fs::write(path, describe(binary).to_json()).unwrap();
}

fn recorded() -> Vec<(PathBuf, Description)> {
    let mut descriptions = Vec::new();
    for entry in fs::read_dir(root().join("tests/releases")).unwrap() {
        let folder = entry.unwrap().path();
        if folder.is_dir() {
            let path = folder.join(FILE_NAME);
            let text = fs::read_to_string(&path).expect("each release has a description");
            descriptions.push((path, Description::from_json(&text)));
        }
    }
    assert!(!descriptions.is_empty());
    descriptions
}

#[test]
fn everything_that_was_released_is_kept() {
    if let Some(binary) = std::env::var_os("FLUENTCMS_TEST_RECORD") {
        record(&fs::canonicalize(binary).unwrap());
    }
    let present = describe(Path::new(env!("CARGO_BIN_EXE_fluentcms")));
    for (path, released) in recorded() {
        assert_eq!(
            released.without_results(),
            ["command mcp"],
            "the tour did not use these when it made {}",
            path.display()
        );
        let breaks = present.breaks(&released);
        assert!(
            breaks.is_empty(),
            "{} no longer holds:\n{}",
            path.display(),
            breaks.join("\n")
        );
    }
}

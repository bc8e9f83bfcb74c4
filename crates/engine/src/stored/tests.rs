//! What release 0.1 wrote is read, and written back byte for byte.

use std::fs::File;

use fluentcms_store::{AgentRow, ChangeSetRow};
use serde_json::Value;

use super::*;
use crate::{ActorRef, Agent, ChangeSet};

fn released_rows(table: &str) -> Vec<Value> {
    let mut rows = Vec::new();
    for backup in ["backup.zip", "states/backup.zip"] {
        let path = format!(
            "{}/../../tests/releases/0.1.0/{backup}",
            env!("CARGO_MANIFEST_DIR")
        );
        let mut zip = zip::ZipArchive::new(File::open(path).unwrap()).unwrap();
        let lines = zip.by_name(&format!("tables/{table}.jsonl")).unwrap();
        for row in serde_json::Deserializer::from_reader(lines).into_iter::<Value>() {
            rows.push(row.unwrap());
        }
    }
    assert!(!rows.is_empty());
    rows
}

/// A column that was added since is null.
fn without_nulls(mut row: Value) -> Value {
    row.as_object_mut()
        .unwrap()
        .retain(|_, value| !value.is_null());
    row
}

#[test]
fn sets_and_agents_keep_their_bytes() {
    for stored in released_rows("change_sets") {
        let row: ChangeSetRow = serde_json::from_value(stored.clone()).unwrap();
        let again = ChangeSet::from_row(&row).unwrap().to_row().unwrap();
        assert_eq!(
            without_nulls(serde_json::json!(again)),
            without_nulls(stored)
        );
    }
    for stored in released_rows("agents") {
        let row: AgentRow = serde_json::from_value(stored.clone()).unwrap();
        let again = Agent::from_row(row, None).unwrap().to_row().unwrap();
        assert_eq!(
            without_nulls(serde_json::json!(again)),
            without_nulls(stored)
        );
    }
}

#[test]
fn reports_provenance_and_authors_keep_their_bytes() {
    for row in released_rows("check_reports") {
        let stored = row["report"].as_str().unwrap();
        assert_eq!(
            KeptReport::decode(stored).unwrap().encode().unwrap(),
            stored
        );
    }
    for row in released_rows("publications") {
        let stored = row["provenance"].as_str().unwrap();
        assert_eq!(
            encode_provenance(&decode_provenance(stored).unwrap()).unwrap(),
            stored
        );
    }
    for row in released_rows("versions") {
        let stored = row["author"].as_str().unwrap();
        assert_eq!(ActorRef::decode(stored).unwrap().encode(), stored);
    }
}

//! An import's result, as tools and the command line give it.

use fluentcms_engine::{ImportSummary, Tally};
use serde_json::{Value, json};

/// Names at most `keys_listed` of the entries that the file lacks.
pub fn import_summary(summary: &ImportSummary, keys_listed: usize) -> Value {
    let Tally {
        created,
        updated,
        unchanged,
    } = summary.tally;
    let message = match &summary.already_proposed_in {
        Some(set) => format!(
            "Nothing changes: change set {set} already proposes this type and these entries."
        ),
        None if summary.changes_nothing() => {
            format!("Nothing changes: all {unchanged} rows are unchanged.")
        }
        None => format!("{created} created, {updated} updated, {unchanged} unchanged."),
    };
    let message = match summary.missing_keys.len() {
        0 => message,
        missing => format!("{message} Entries that the file lacks stay as they are: {missing}."),
    };
    json!({
        "created": created,
        "updated": updated,
        "unchanged": unchanged,
        "message": message,
        "key_column": summary.key_column,
        "unmatched_columns": summary.unmatched_columns,
        "missing_keys": summary.missing_keys.iter().take(keys_listed).collect::<Vec<_>>(),
        "missing_count": summary.missing_keys.len(),
        "created_type": summary.created_type,
    })
}

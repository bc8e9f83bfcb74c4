//! An import's result as a person reads it in a terminal.

use serde_json::Value;

use crate::output::{BOLD, RED, YELLOW, harmless};

const KEYS_LISTED: usize = 20;

pub fn result(result: &Value) -> String {
    let mut lines = vec![text(&result["message"])];
    let fields: Vec<String> = list(&result["created_type"]["fields"])
        .map(|field| format!("{} ({})", text(&field["name"]), text(&field["type"])))
        .collect();
    if !fields.is_empty() {
        lines.push(format!(
            "New type, keyed by {}: {}",
            text(&result["key_column"]),
            fields.join(", ")
        ));
    }
    let unmatched: Vec<String> = list(&result["unmatched_columns"]).map(text).collect();
    if !unmatched.is_empty() {
        lines.push(format!(
            "{YELLOW}Columns not imported{YELLOW:#} (see --map): {}",
            unmatched.join(", ")
        ));
    }
    let missing: Vec<String> = list(&result["missing_keys"])
        .take(KEYS_LISTED)
        .map(text)
        .collect();
    if !missing.is_empty() {
        let rest = more(&result["missing_count"], missing.len())
            .map(|more| format!(", {more}"))
            .unwrap_or_default();
        lines.push(format!("Not in the file: {}{rest}", missing.join(", ")));
    }
    lines.extend(list(&result["findings"]).map(finding));
    lines.extend(
        more(&result["finding_count"], list(&result["findings"]).count())
            .map(|more| format!("  {more}")),
    );
    if result["dry_run"] == true {
        lines.push("This was a dry run: nothing is stored.".to_owned());
    }
    if let Some(id) = result["change_set"]["id"].as_str() {
        let (id, state) = (
            harmless(id.get(..8).unwrap_or(id)),
            text(&result["change_set"]["state"]),
        );
        lines.push(format!(
            "Set {id} is {BOLD}{state}{BOLD:#}.\n  fluentcms review show {id}"
        ));
    }
    lines.join("\n")
}

fn finding(finding: &Value) -> String {
    let (label, colour) = if finding["severity"] == "block" {
        ("blocks", RED)
    } else {
        ("warns", YELLOW)
    };
    let item = finding["item"]
        .as_str()
        .map(|item| format!("{}: ", harmless(item)))
        .unwrap_or_default();
    format!(
        "  {colour}{label}{colour:#} {item}{}",
        text(&finding["message"])
    )
}

fn more(total: &Value, shown: usize) -> Option<String> {
    let rest = total.as_u64()?.saturating_sub(shown as u64);
    (rest > 0).then(|| format!("and {rest} more"))
}

fn list(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().into_iter().flatten()
}

fn text(value: &Value) -> String {
    harmless(value.as_str().unwrap_or_default())
}

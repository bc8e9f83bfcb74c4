//! The result of a write that works its values out from those that entries have.

use fluentcms_core::item::EntryId;
use fluentcms_engine::{Actor, Engine, Mode, Rewritten};
use serde::Serialize;
use serde_json::{Value, json};

use super::excerpts::Excerpts;
use super::paging::{Paging, shorten};
use super::views::Written;

pub(super) const DRY_RUN: &str = "This was a dry run: nothing is stored.";
const EXAMPLES_BYTES: usize = 1_500;
const SPARED_NAMED: usize = 10;

#[derive(Serialize)]
pub(super) struct Tally {
    updated: usize,
    unchanged: usize,
    /// Those of the unchanged that an identical call has written already.
    #[serde(skip_serializing_if = "Option::is_none")]
    already_done: Option<usize>,
    examples: Vec<Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    spared: Option<Value>,
}

impl Tally {
    pub fn new(rewritten: &Rewritten) -> Self {
        let excerpts = Excerpts::wanted(Some(true));
        let mut examples = Vec::new();
        for example in &rewritten.examples {
            for change in &example.changes {
                let mut shown = json!({
                    "type": example.id.content_type,
                    "key": example.id.key,
                    "path": change.plain_path(),
                    "before": change.before,
                    "after": change.after,
                });
                if let Some(code) = change.locale() {
                    shown["locale"] = code.into();
                } else if change.before == change.after {
                    shown["fact"] = json!(change.fact);
                }
                excerpts.cut(&mut shown);
                examples.push(shorten(shown, EXAMPLES_BYTES / 2, "It is cut short."));
            }
        }
        Self {
            updated: rewritten.updated,
            unchanged: rewritten.unchanged,
            already_done: (rewritten.repeated > 0).then_some(rewritten.repeated),
            examples: Paging::default()
                .take_from(0, EXAMPLES_BYTES, examples.into_iter())
                .items,
            spared: spared(&rewritten.spared),
        }
    }
}

fn spared(entries: &[EntryId]) -> Option<Value> {
    let keys: Vec<&str> = entries
        .iter()
        .take(SPARED_NAMED)
        .map(|id| &*id.key)
        .collect();
    let note = "These keep a value that was written after the field was retyped or converted. \
                Check it, and use update_entries if it needs converting too.";
    (!keys.is_empty()).then(|| json!({"entries": entries.len(), "keys": keys, "note": note}))
}

#[derive(Serialize)]
pub(super) struct RewrittenView {
    #[serde(flatten)]
    tally: Tally,
    #[serde(flatten)]
    written: Written,
    #[serde(skip_serializing_if = "Option::is_none")]
    note: Option<String>,
}

impl RewrittenView {
    pub fn new(engine: &Engine, actor: &Actor, rewritten: &Rewritten, mode: Mode) -> Self {
        let written = match &rewritten.change_set {
            Some(set) => Written::new(engine, actor, set),
            None if mode == Mode::DryRun => Written::without_set(DRY_RUN),
            None => Written::without_set("Nothing changes, so no set was opened."),
        };
        let partial = rewritten
            .warned_of
            .filter(|_| !rewritten.warnings.is_empty());
        Self {
            note: partial
                .map(|count| format!("The findings are of the first {count} entries only.")),
            tally: Tally::new(rewritten),
            written: written.sampling(&rewritten.warnings),
        }
    }
}

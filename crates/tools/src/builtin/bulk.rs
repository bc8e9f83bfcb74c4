//! The tool that writes many entries at once.

use fluentcms_core::Code;
use fluentcms_core::entry::Patch;
use fluentcms_engine::{EntryWrite, Expected, Tally};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::target::Destination;
use super::translations::InLocale;
use super::views::Written;
use crate::{Context, Fault, Hints, Tool, ToolProvider, ToolResult};

const ENTRIES_PER_CALL: usize = 1_000;

pub struct Bulk;

impl ToolProvider for Bulk {
    fn tools(&self) -> Vec<Tool> {
        vec![
            Tool::write(
                "write_entries",
                "Propose entries",
                "Creates or patches up to 1,000 entries of one type, all or none. Fields not named \
             stay.",
                write,
            )
            .hinting(Hints::HARMLESS),
        ]
    }
}

#[derive(Deserialize, JsonSchema)]
struct Write {
    /// Type slug.
    #[serde(rename = "type")]
    slug: String,
    /// The entries, each key once.
    entries: Vec<GivenEntry>,
    #[serde(flatten)]
    locale: InLocale,
    #[serde(flatten)]
    target: Destination,
}

#[derive(Deserialize, JsonSchema)]
struct GivenEntry {
    /// Its key.
    key: String,
    /// By field name; null clears a field.
    values: Map<String, Value>,
    /// The `version` read.
    base_version: Option<u32>,
    /// As in update_entry.
    facts: Option<Map<String, Value>>,
}

impl GivenEntry {
    fn into_write(self) -> EntryWrite {
        EntryWrite {
            key: self.key,
            expected: match self.base_version {
                Some(version) => Expected::Version(version.into()),
                None => Expected::Anything,
            },
            patch: Patch {
                values: self.values,
                facts: self.facts.unwrap_or_default(),
                ..Patch::default()
            },
        }
    }
}

#[derive(Serialize)]
struct EntriesWritten {
    #[serde(flatten)]
    tally: Tally,
    #[serde(flatten)]
    written: Written,
}

async fn write(context: Context, arguments: Write) -> ToolResult {
    let context = arguments.locale.read(context);
    let count = arguments.entries.len();
    if !(1..=ENTRIES_PER_CALL).contains(&count) {
        let message = format!(
            "Give 1 to {ENTRIES_PER_CALL} entries, not {count}. For more, call again with the \
             same set, or use import_entries."
        );
        let fault = Fault::of(Code::ArgumentInvalid, message).at("entries");
        return Err(fault.into());
    }
    let (context, target) = arguments.target.read(context)?;
    let writes = arguments.entries.into_iter().map(GivenEntry::into_write);
    let (engine, actor) = context.site()?;
    let stored = engine
        .write_entries(actor, &target, &arguments.slug, writes.collect())
        .await?;
    let written = match &stored.change_set {
        Some(set) => Written::new(engine, actor, set),
        None => Written::without_set("These are the published values, so no set was opened."),
    };
    Ok(json!(EntriesWritten {
        tally: stored.tally,
        written: written.warning_of(&stored.warnings),
    }))
}

//! The tools for entries, and their resources.

use fluentcms_core::Code;
use fluentcms_core::entry::Patch;
use fluentcms_core::item::EntryId;
use fluentcms_core::scope::Power;
use fluentcms_engine::{Actor, Engine, EntryWrite, Expected, Links, WrittenEntry};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::entry_reads::{get, get_published, list, search};
use super::paging::{PAGE_BYTES, shorten};
use super::rewritten::{RewrittenView, Tally};
use super::target::{Destination, Rehearsable};
use super::translations::InLocale;
use super::views::{EntryView, Removed, Written};
use crate::{Context, Fault, Hints, Resource, ResourceProvider, Tool, ToolProvider, ToolResult};

pub(super) const SHORTENED: &str =
    "Some values are cut short: do not write them back. get_entry gives them whole.";

pub struct Entries;

impl ToolProvider for Entries {
    fn tools(&self) -> Vec<Tool> {
        vec![
            Tool::read(
                "list_entries",
                "List entries",
                "Lists or counts a type's published entries, by key unless sorted.",
                list,
            )
            .hinting(Hints::HARMLESS),
            Tool::read(
                "search_entries",
                "Search",
                "Finds live entries with every word, best first.",
                search,
            )
            .hinting(Hints::HARMLESS),
            Tool::read(
                "get_entry",
                "Read an entry",
                "Gives one entry; its `version` is a write's base_version. For a few \
                 words, use find_text.",
                get,
            )
            .hinting(Hints::HARMLESS),
            Tool::write(
                "create_entry",
                "Propose an entry",
                "Proposes a new entry. get_schema_document shows the fields.",
                create,
            )
            .hinting(Hints::HARMLESS),
            Tool::write(
                "update_entry",
                "Propose an update",
                "Proposes values for the fields named; others stay. `values` replaces a \
                 list or an object whole, and `patch` a part of one. To change a few words, use \
                 replace_text.",
                update,
            )
            .hinting(Hints::HARMLESS),
            Tool::write(
                "delete_entry",
                "Propose a deletion",
                "Proposes to unpublish an entry, or to clear one `locale`. It takes back one that \
                 this set creates.",
                delete,
            )
            .hinting(Hints::HARMLESS)
            .needing(Power::Delete),
        ]
    }
}

impl ResourceProvider for Entries {
    fn resources(&self) -> Vec<Resource> {
        vec![Resource::new(
            "fluentcms://entries/{type}/{key}",
            "entry",
            "One published entry, as get_entry gives it.",
            "application/json",
            get_published,
        )]
    }
}

#[derive(Deserialize, JsonSchema)]
pub(super) struct Address {
    /// Type slug.
    #[serde(rename = "type")]
    pub slug: String,
    /// Its key.
    pub key: String,
}

#[derive(Deserialize, JsonSchema)]
struct Create {
    #[serde(flatten)]
    address: Address,
    /// Values by field name.
    #[schemars(example = json!({"name": "Belt", "price": "65.00"}))]
    values: Map<String, Value>,
    /// For an entity, by field name: {source, owner, valid_from, valid_until, verified_at}. The
    /// source defaults to the set's.
    facts: Option<Map<String, Value>>,
    #[serde(flatten)]
    locale: InLocale,
    #[serde(flatten)]
    target: Destination,
}

async fn create(context: Context, arguments: Create) -> ToolResult {
    let context = arguments.locale.read(context);
    let entry = EntryWrite {
        key: arguments.address.key,
        expected: Expected::Nothing,
        patch: Patch {
            values: arguments.values,
            facts: arguments.facts.unwrap_or_default(),
            ..Patch::default()
        },
    };
    let (context, target) = arguments.target.read(context)?;
    let (engine, actor) = context.site()?;
    let stored = engine
        .write_entry(actor, &target, &arguments.address.slug, entry)
        .await?;
    Ok(json!(EntryWritten::new(engine, actor, &stored)))
}

#[derive(Deserialize, JsonSchema)]
struct Update {
    #[serde(flatten)]
    address: Address,
    /// The `version` last read or written.
    base_version: u32,
    /// New values by field name; null clears a field.
    values: Option<Map<String, Value>>,
    /// Fields to clear.
    unset: Option<Vec<String>>,
    /// JSON Patch (RFC 6902) on the values.
    #[schemars(example = json!([{"op": "replace", "path": "/sections/2/title", "value": "Hi"}]))]
    patch: Option<Vec<Map<String, Value>>>,
    /// Fields whose translation fits the new source.
    still_right: Option<Vec<String>>,
    /// Reply without `values`.
    brief: Option<bool>,
    /// As in create_entry. verified_at "now" confirms a value.
    #[schemars(example = json!({"price": {"verified_at": "now"}}))]
    facts: Option<Map<String, Value>>,
    #[serde(flatten)]
    locale: InLocale,
    #[serde(flatten)]
    target: Rehearsable,
}

#[derive(Serialize)]
struct EntryUpdated {
    #[serde(flatten)]
    written: EntryWritten,
    /// For a patch or a brief reply, which does not show what changed.
    #[serde(flatten)]
    tally: Option<Tally>,
}

async fn update(context: Context, arguments: Update) -> ToolResult {
    let context = arguments.locale.read(context);
    let has_values =
        arguments.values.is_some() || arguments.unset.is_some() || arguments.still_right.is_some();
    let context =
        context.with_engine(|engine| engine.confirming(arguments.still_right.unwrap_or_default()));
    if !has_values && arguments.facts.is_none() && arguments.patch.is_none() {
        let message = "Say what changes: add `values`, `patch`, `unset` or `facts`.";
        let fault = Fault::of(Code::ArgumentMissing, message).at("values");
        return Err(fault.into());
    }
    let is_brief = arguments.brief == Some(true);
    let is_tallied = is_brief || arguments.patch.is_some();
    let operations: Vec<Value> = arguments
        .patch
        .into_iter()
        .flatten()
        .map(Value::Object)
        .collect();
    let entry = EntryWrite {
        key: arguments.address.key,
        expected: Expected::Version(arguments.base_version.into()),
        patch: Patch {
            values: arguments.values.unwrap_or_default(),
            unset: arguments.unset.unwrap_or_default(),
            facts: arguments.facts.unwrap_or_default(),
            ..Patch::default()
        },
    };
    let (context, target, mode) = arguments.target.read(context).await?;
    let slug = &arguments.address.slug;
    let (engine, actor) = context.site()?;
    let edited = engine
        .edit_entry(actor, &target, slug, entry, &operations, mode)
        .await?;
    let Some(mut stored) = edited.written else {
        return Ok(json!(RewrittenView::new(
            engine,
            actor,
            &edited.rewritten,
            mode
        )));
    };
    if is_brief {
        stored.entry.values.clear();
    }
    let mut written = EntryWritten::new(engine, actor, &stored);
    if is_brief && let Value::Object(entry) = &mut written.entry {
        entry.retain(|name, _| name != "values" && name != "facts");
    }
    Ok(json!(EntryUpdated {
        written,
        tally: is_tallied.then(|| Tally::new(&edited.rewritten)),
    }))
}

#[derive(Serialize)]
pub(super) struct EntryWritten {
    #[serde(flatten)]
    written: Written,
    entry: Value,
}

impl EntryWritten {
    pub fn new(engine: &Engine, actor: &Actor, stored: &WrittenEntry) -> Self {
        let mut written =
            Written::new(engine, actor, &stored.change_set).warning_of(&stored.warnings);
        if !stored.in_set {
            let next = "These are the published values, so the set has no operation on this entry.";
            written = written.advising(next);
        }
        let whole = json!(EntryView::new(&stored.entry));
        Self {
            written,
            entry: shorten(whole, PAGE_BYTES / 2, SHORTENED),
        }
    }
}

#[derive(Deserialize, JsonSchema)]
struct Delete {
    #[serde(flatten)]
    address: Address,
    /// The `version` read.
    base_version: u32,
    /// The key that its links and paths go to.
    replace_with: Option<String>,
    /// Unlink it from other entries.
    unlink: Option<bool>,
    #[serde(flatten)]
    locale: InLocale,
    #[serde(flatten)]
    target: Destination,
}

#[derive(Serialize)]
struct Deleted {
    #[serde(flatten)]
    removed: Removed,
    /// How many other entries were changed, if their links were to be.
    #[serde(skip_serializing_if = "Option::is_none")]
    rewritten: Option<usize>,
}

async fn delete(context: Context, arguments: Delete) -> ToolResult {
    if arguments.locale.code().is_some() {
        return clear_locale(context, arguments).await;
    }
    let Address { slug, key } = arguments.address;
    let links = match (arguments.replace_with, arguments.unlink.unwrap_or(false)) {
        (None, false) => Links::Keep,
        (None, true) => Links::Remove,
        (Some(key), false) => Links::ReplaceWith(key),
        (Some(_), true) => {
            let message = "Give `replace_with` or `unlink`, not both.";
            return Err(Fault::of(Code::ArgumentInvalid, message)
                .at("unlink")
                .into());
        }
    };
    let rewrites = links != Links::Keep;
    let (context, target) = arguments.target.read(context)?;
    let id = EntryId::new(&slug, &key);
    let base_version = arguments.base_version.into();
    let (engine, actor) = context.site()?;
    let deleted = engine
        .delete_entry_and_links(actor, &target, &id, base_version, links)
        .await?;
    Ok(json!(Deleted {
        removed: Removed {
            written: Written::new(engine, actor, &deleted.change_set),
            item: format!("entries/{slug}/{key}"),
        },
        rewritten: rewrites.then_some(deleted.rewritten),
    }))
}

async fn clear_locale(context: Context, arguments: Delete) -> ToolResult {
    if arguments.replace_with.is_some() || arguments.unlink == Some(true) {
        let message = "With `locale` the entry stays, and so do the links to it. Leave out \
                       `replace_with` and `unlink`, or `locale`.";
        return Err(Fault::of(Code::ArgumentInvalid, message)
            .at("locale")
            .into());
    }
    let (context, target) = arguments.target.read(arguments.locale.read(context))?;
    let Address { slug, key } = arguments.address;
    let (engine, actor) = context.site()?;
    let stored = engine
        .clear_locale(actor, &target, &slug, &key, arguments.base_version.into())
        .await?;
    Ok(json!(Removed {
        written: Written::new(engine, actor, &stored.change_set).warning_of(&stored.warnings),
        item: format!("entries/{slug}/{key}"),
    }))
}

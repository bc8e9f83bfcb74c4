use fluentcms_core::Code;
use fluentcms_core::entry::Patch;
use fluentcms_core::item::EntryId;
use fluentcms_core::query::Window;
use fluentcms_core::scope::Power;
use fluentcms_engine::{Actor, Engine, EntryWrite, Expected, Links, Search, View, WrittenEntry};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::paging::{PAGE_BYTES, shorten};
use super::views::{EntryView, Removed, Written};
use super::{Paging, TargetArguments};
use crate::{
    Context, Fault, Hints, Resource, ResourceProvider, Tool, ToolProvider, ToolResult, UriParams,
};

const SHORTENED: &str =
    "Some values are cut short: do not write them back. get_entry gives them whole.";

pub struct Entries;

impl ToolProvider for Entries {
    fn tools(&self) -> Vec<Tool> {
        vec![
            Tool::read(
                "list_entries",
                "List entries",
                "Lists a type's published entries, by key unless sorted.",
                list,
            )
            .hinting(Hints::HARMLESS),
            Tool::read(
                "search_entries",
                "Search entries",
                "Finds the published entries that have every word, best first, with snippets.",
                search,
            )
            .hinting(Hints::HARMLESS),
            Tool::read(
                "get_entry",
                "Read an entry",
                "Gives one entry whole, with the `version` that an update or a delete needs as \
                 base_version.",
                get,
            )
            .hinting(Hints::HARMLESS),
            Tool::write(
                "create_entry",
                "Propose an entry",
                "Proposes a new entry. It goes live only when its set is published. \
                 get_schema_document shows the fields.",
                create,
            )
            .hinting(Hints::HARMLESS),
            Tool::write(
                "update_entry",
                "Propose changes to an entry",
                "Proposes new values for the fields named; the others stay. A list or an object is \
                 replaced whole. Writing the entry again in the same set amends the proposal.",
                update,
            )
            .hinting(Hints::HARMLESS),
            Tool::write(
                "delete_entry",
                "Propose to delete an entry",
                "Proposes to delete an entry, which unpublishes it. For one that this set creates, \
                 it takes that back.",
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
    /// The content type's slug.
    #[serde(rename = "type")]
    pub slug: String,
    /// The entry's key, such as a SKU or a path.
    pub key: String,
}

#[derive(Deserialize, JsonSchema)]
struct List {
    /// The content type's slug.
    #[serde(rename = "type")]
    slug: String,
    /// {field: value} or {field: {op: value}}; op is eq, ne, lt, lte, gt,
    /// gte, in, contains, starts_with or exists.
    #[schemars(example = json!({"price": {"gte": 10}, "brand.name": "Acme"}))]
    filter: Option<Map<String, Value>>,
    /// Fields, with - for descending.
    #[schemars(example = &"-price,name")]
    sort: Option<String>,
    /// Give only these fields.
    fields: Option<Vec<String>>,
    /// List the deleted ones instead, for restore_entry.
    unpublished: Option<bool>,
    /// Read the site as this set would leave it.
    change_set_id: Option<String>,
    #[serde(flatten)]
    paging: Paging,
}

async fn list(context: Context, arguments: List) -> ToolResult {
    let (engine, actor) = context.site()?;
    let mut view = engine
        .site_view(actor, arguments.change_set_id.as_deref())
        .await?;
    if arguments.unpublished == Some(true) {
        view = engine.unpublished_view(view, &arguments.slug).await?;
    }
    let listing = tokio::task::spawn_blocking(move || list_in(&view, &arguments));
    listing.await.map_err(fluentcms_engine::Error::from)?
}

fn list_in(view: &View, arguments: &List) -> ToolResult {
    let fields = arguments.fields.as_deref().map(field_names);
    for name in fields.iter().flatten() {
        view.field(&arguments.slug, name)?;
    }
    let sort = arguments.sort.as_deref().unwrap_or_default();
    let query = view.query(&arguments.slug, &json!(arguments.filter), sort)?;
    let paging = &arguments.paging;
    let found = query.page(Window {
        cursor: paging.cursor(),
        offset: 0,
        limit: paging.limit() + 1,
    })?;
    let items = found.entries.iter().map(|entry| {
        let mut shown = EntryView::new(entry);
        if let Some(fields) = &fields {
            shown.keep_only(fields);
        }
        let item = shorten(json!(shown), PAGE_BYTES / 4, SHORTENED);
        (query.place_after(entry), item)
    });
    let page = paging.take(PAGE_BYTES, items);
    Ok(json!(page.listing(found.total)))
}

/// One item may name several fields, with commas between.
fn field_names(given: &[String]) -> Vec<&str> {
    let names = given.iter().flat_map(|names| names.split(','));
    names.map(str::trim).collect()
}

#[derive(Deserialize, JsonSchema)]
struct SearchArguments {
    /// Words, in any script.
    query: String,
    /// Only this content type.
    #[serde(rename = "type")]
    slug: Option<String>,
    #[serde(flatten)]
    paging: Paging,
}

async fn search(context: Context, arguments: SearchArguments) -> ToolResult {
    let paging = arguments.paging;
    let offset = paging.offset()?;
    let search = Search {
        query: arguments.query,
        content_type: arguments.slug,
        offset,
        limit: paging.limit() + 1,
    };
    let (engine, actor) = context.site()?;
    let (hits, total) = engine.search(actor, search).await?;
    let page = paging.take_from(offset, PAGE_BYTES, hits.iter().map(|hit| json!(hit)));
    Ok(json!(page.listing(total)))
}

#[derive(Deserialize, JsonSchema)]
struct Get {
    #[serde(flatten)]
    address: Address,
    /// Another stored version to read.
    version: Option<u32>,
    /// Give it as delivery would, with references and {{…}} resolved. Do not write that back.
    resolve: Option<bool>,
    /// Read the site as this set would leave it.
    change_set_id: Option<String>,
}

#[derive(Serialize)]
struct EntryRead<'a> {
    entry: EntryForm<'a>,
}

#[derive(Serialize)]
#[serde(untagged)]
enum EntryForm<'a> {
    Stored(EntryView<'a>),
    Delivered(Value),
}

async fn get(context: Context, arguments: Get) -> ToolResult {
    let Address { slug, key } = &arguments.address;
    let (engine, actor) = context.site()?;
    let view = engine
        .site_view(actor, arguments.change_set_id.as_deref())
        .await?;
    let entry = match arguments.version.map(i64::from) {
        Some(version) => engine.entry_version(&view, slug, key, version).await?,
        None => view.entry(slug, key)?,
    };
    let entry = if arguments.resolve == Some(true) {
        EntryForm::Delivered(view.resolve(&entry)?)
    } else {
        EntryForm::Stored(EntryView::new(&entry))
    };
    Ok(json!(EntryRead { entry }))
}

async fn get_published(context: Context, params: UriParams) -> ToolResult {
    let arguments = Get {
        address: Address {
            slug: params.get("type").to_owned(),
            key: params.get("key").to_owned(),
        },
        version: None,
        resolve: None,
        change_set_id: None,
    };
    get(context, arguments).await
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
    target: TargetArguments,
}

async fn create(context: Context, arguments: Create) -> ToolResult {
    let entry = EntryWrite {
        key: arguments.address.key,
        expected: Expected::Nothing,
        patch: Patch {
            values: arguments.values,
            facts: arguments.facts.unwrap_or_default(),
            ..Patch::default()
        },
    };
    write(context, arguments.target, &arguments.address.slug, entry).await
}

#[derive(Deserialize, JsonSchema)]
struct Update {
    #[serde(flatten)]
    address: Address,
    /// The `version` that you read, or that your last write of it returned.
    base_version: u32,
    /// New values by field name; null clears a field.
    values: Option<Map<String, Value>>,
    /// Fields to clear.
    unset: Option<Vec<String>>,
    /// As in create_entry. To confirm a value without changing it, give it verified_at "now".
    #[schemars(example = json!({"price": {"verified_at": "now"}}))]
    facts: Option<Map<String, Value>>,
    #[serde(flatten)]
    target: TargetArguments,
}

async fn update(context: Context, arguments: Update) -> ToolResult {
    if arguments.values.is_none() && arguments.unset.is_none() && arguments.facts.is_none() {
        let message = "Say what changes: add `values`, `unset` or `facts`.";
        let fault = Fault::of(Code::ArgumentMissing, message).at("values");
        return Err(fault.into());
    }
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
    write(context, arguments.target, &arguments.address.slug, entry).await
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

async fn write(
    context: Context,
    target: TargetArguments,
    slug: &str,
    entry: EntryWrite,
) -> ToolResult {
    let target = target.read()?;
    let (engine, actor) = context.site()?;
    let stored = engine.write_entry(actor, &target, slug, entry).await?;
    Ok(json!(EntryWritten::new(engine, actor, &stored)))
}

#[derive(Deserialize, JsonSchema)]
struct Delete {
    #[serde(flatten)]
    address: Address,
    /// The `version` that you read.
    base_version: u32,
    /// Another entry's key, to which its links and paths then lead.
    replace_with: Option<String>,
    /// Take the links to it out of other entries.
    unlink: Option<bool>,
    #[serde(flatten)]
    target: TargetArguments,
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
    let target = arguments.target.read()?;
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

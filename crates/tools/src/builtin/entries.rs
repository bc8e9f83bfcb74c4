use fluentcms_core::Code;
use fluentcms_core::entry::Patch;
use fluentcms_core::query::Window;
use fluentcms_core::scope::Power;
use fluentcms_engine::Search;
use fluentcms_engine::{EntryWrite, Expected};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::paging::{PAGE_BYTES, shorten};
use super::{Paging, TargetArguments, shapes};
use crate::{
    Context, Fault, Resource, ResourceProvider, Tool, ToolProvider, ToolResult, UriParams,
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
            ),
            Tool::read(
                "search_entries",
                "Search entries",
                "Finds the published entries that have every word, best first, with snippets.",
                search,
            ),
            Tool::read(
                "get_entry",
                "Read an entry",
                "Gives one entry whole, with the `version` that an update or a delete needs as base_version.",
                get,
            ),
            Tool::write(
                "create_entry",
                "Propose an entry",
                "Proposes a new entry. It goes live only when its set is published. get_schema_document shows the fields.",
                create,
            ),
            Tool::write(
                "update_entry",
                "Propose changes to an entry",
                "Proposes new values for the fields named; the others stay. A list or an object is replaced whole. Writing \
                 the entry again in the same set amends the proposal.",
                update,
            ),
            Tool::write(
                "delete_entry",
                "Propose to delete an entry",
                "Proposes to delete an entry. For one that this set creates, it takes that back.",
                delete,
            )
            .needing(Power::Delete),
        ]
    }
}

impl ResourceProvider for Entries {
    fn resources(&self) -> Vec<Resource> {
        let description = "One published entry, as get_entry gives it.";
        vec![Resource::new(
            "fluentcms://entries/{type}/{key}",
            "entry",
            description,
            "application/json",
            |context, params: UriParams| {
                let address = Address {
                    slug: params.get("type").to_owned(),
                    key: params.get("key").to_owned(),
                };
                get(
                    context,
                    Get {
                        address,
                        version: None,
                        resolve: None,
                        change_set_id: None,
                    },
                )
            },
        )]
    }
}

#[derive(Deserialize, JsonSchema)]
pub(super) struct Address {
    /// The content type's slug.
    #[serde(rename = "type")]
    pub slug: String,
    /// The entry's permanent name in its type, such as a SKU or a path.
    pub key: String,
}

#[derive(Deserialize, JsonSchema)]
struct List {
    /// The content type's slug.
    #[serde(rename = "type")]
    slug: String,
    /// {field: value} or {field: {op: value}}; op is eq, ne, lt, lte, gt, gte, in, contains, starts_with or exists.
    #[schemars(example = json!({"price": {"gte": 10}, "brand.name": "Acme"}))]
    filter: Option<Map<String, Value>>,
    /// Fields, with - for descending.
    #[schemars(example = &"-price,name")]
    sort: Option<String>,
    /// Give only these fields.
    fields: Option<Vec<String>>,
    /// Read the site as this set would leave it.
    change_set_id: Option<String>,
    #[serde(flatten)]
    paging: Paging,
}

async fn list(
    context: Context,
    List {
        slug,
        filter,
        sort,
        fields,
        change_set_id,
        paging,
    }: List,
) -> ToolResult {
    let (engine, actor) = context.site()?;
    let view = engine.site_view(actor, change_set_id.as_deref()).await?;
    let listing = tokio::task::spawn_blocking(move || {
        let fields: Option<Vec<&str>> = fields.as_ref().map(|fields| {
            fields
                .iter()
                .flat_map(|each| each.split(','))
                .map(str::trim)
                .collect()
        });
        fields
            .iter()
            .flatten()
            .try_for_each(|name| view.field(&slug, name).map(drop))?;
        let query = view.query(&slug, &json!(filter), sort.as_deref().unwrap_or_default())?;
        let page = query.page(Window {
            cursor: paging.cursor(),
            offset: 0,
            limit: paging.limit() + 1,
        })?;
        let items = page.entries.iter().map(|entry| {
            let mut shape = shapes::entry(entry);
            for part in ["values", "facts"] {
                if let (Some(Value::Object(members)), Some(fields)) = (shape.get_mut(part), &fields)
                {
                    members.retain(|name, _| fields.contains(&name.as_str()));
                }
            }
            (
                query.place_after(entry),
                shorten(shape, PAGE_BYTES / 4, SHORTENED),
            )
        });
        Ok(paging
            .take(PAGE_BYTES, items)
            .into_json("items", page.total))
    });
    listing.await.map_err(fluentcms_engine::Error::from)?
}

#[derive(Deserialize, JsonSchema)]
struct Sought {
    /// Words, in any script.
    query: String,
    /// Only this content type.
    #[serde(rename = "type")]
    slug: Option<String>,
    #[serde(flatten)]
    paging: Paging,
}

async fn search(
    context: Context,
    Sought {
        query,
        slug,
        paging,
    }: Sought,
) -> ToolResult {
    let offset = paging.offset()?;
    let (engine, actor) = context.site()?;
    let (hits, total) = engine
        .search(
            actor,
            Search {
                query,
                content_type: slug,
                offset,
                limit: paging.limit() + 1,
            },
        )
        .await?;
    Ok(paging
        .take_from(offset, PAGE_BYTES, hits.iter().map(|hit| json!(hit)))
        .into_json("items", total))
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

async fn get(
    context: Context,
    Get {
        address: Address { slug, key },
        version,
        resolve,
        change_set_id,
    }: Get,
) -> ToolResult {
    let (engine, actor) = context.site()?;
    let view = engine.site_view(actor, change_set_id.as_deref()).await?;
    let entry = match version {
        Some(version) => {
            engine
                .entry_version(&view, &slug, &key, version.into())
                .await?
        }
        None => view.entry(&slug, &key)?,
    };
    Ok(
        json!({"entry": if resolve == Some(true) { view.resolve(&entry)? } else { shapes::entry(&entry) }}),
    )
}

#[derive(Deserialize, JsonSchema)]
struct Create {
    #[serde(flatten)]
    address: Address,
    /// Values by field name.
    #[schemars(example = json!({"name": "Belt", "price": "65.00"}))]
    values: Map<String, Value>,
    /// For an entity, by field name: {source, owner, valid_from, valid_until, verified_at}. The source defaults to the
    /// set's.
    facts: Option<Map<String, Value>>,
    #[serde(flatten)]
    target: TargetArguments,
}

async fn create(
    context: Context,
    Create {
        address,
        values,
        facts,
        target,
    }: Create,
) -> ToolResult {
    write(
        context,
        target,
        address,
        Expected::Nothing,
        Patch {
            values,
            facts: facts.unwrap_or_default(),
            ..Patch::default()
        },
    )
    .await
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

async fn update(
    context: Context,
    Update {
        address,
        base_version,
        values,
        unset,
        facts,
        target,
    }: Update,
) -> ToolResult {
    if values.is_none() && unset.is_none() && facts.is_none() {
        return Err(Fault::of(
            Code::ArgumentMissing,
            "Say what changes: add `values`, `unset` or `facts`.",
        )
        .at("values")
        .into());
    }
    let patch = Patch {
        values: values.unwrap_or_default(),
        unset: unset.unwrap_or_default(),
        facts: facts.unwrap_or_default(),
        ..Patch::default()
    };
    write(
        context,
        target,
        address,
        Expected::Version(base_version.into()),
        patch,
    )
    .await
}

async fn write(
    context: Context,
    target: TargetArguments,
    address: Address,
    expected: Expected,
    patch: Patch,
) -> ToolResult {
    let target = target.read()?;
    let (engine, actor) = context.site()?;
    let written = engine
        .write_entry(
            actor,
            &target,
            &address.slug,
            EntryWrite {
                key: address.key,
                expected,
                patch,
            },
        )
        .await?;
    let entry = shorten(shapes::entry(&written.entry), PAGE_BYTES / 2, SHORTENED);
    let mut reply = shapes::written(engine, actor, &written.change_set, json!({"entry": entry}));
    shapes::warn(&mut reply, &written.warnings);
    if !written.in_set {
        reply["next"] =
            json!("These are the published values, so the set has no operation on this entry.");
    }
    Ok(reply)
}

#[derive(Deserialize, JsonSchema)]
struct Delete {
    #[serde(flatten)]
    address: Address,
    /// The `version` that you read.
    base_version: u32,
    #[serde(flatten)]
    target: TargetArguments,
}

async fn delete(
    context: Context,
    Delete {
        address: Address { slug, key },
        base_version,
        target,
    }: Delete,
) -> ToolResult {
    let target = target.read()?;
    let (engine, actor) = context.site()?;
    let set = engine
        .delete_entry(actor, &target, &slug, &key, base_version.into())
        .await?;
    Ok(shapes::written(
        engine,
        actor,
        &set,
        json!({"item": format!("entries/{slug}/{key}")}),
    ))
}

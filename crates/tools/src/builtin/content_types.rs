//! The tools that read and propose types.

use std::collections::BTreeMap;

use fluentcms_core::field_types::FieldTypes;
use fluentcms_core::item::ItemId;
use fluentcms_core::scope::Power;
use fluentcms_engine::{Actor, CurrentType, Engine, TypeRevision, WrittenType};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::Paging;
use super::paging::{PAGE_BYTES, shorten};
use super::rewritten::{DRY_RUN, Tally};
use super::target::{Destination, Rehearsable};
use super::views::{Removed, Written};
use crate::{Code, Context, Hints, Tool, ToolError, ToolProvider, ToolResult};

pub struct ContentTypes(pub FieldTypes);

impl ToolProvider for ContentTypes {
    fn tools(&self) -> Vec<Tool> {
        let field_types: Vec<String> = self
            .0
            .all()
            .map(|field_type| format!("- {}: {}", field_type.name(), field_type.summary()))
            .collect();
        let create_description = format!(
            "Proposes a type, whose entries may go in the same set. A field is {{name, type, \
             required?, unique?, private? (never delivered), localized?, label?, group?, \
             description?, default?, example?, settings?}}. Field types:\n{}",
            field_types.join("\n")
        );
        vec![
            Tool::read(
                "list_content_types",
                "List types",
                "Lists the types. One that is not live yet has `proposed_in`.",
                list,
            )
            .hinting(Hints::HARMLESS),
            Tool::read(
                "get_content_type",
                "Read a type",
                "Gives a type's `version` and `definition`, for revise_content_type.",
                get,
            )
            .hinting(Hints::HARMLESS),
            Tool::write(
                "create_content_type",
                "Propose a type",
                &create_description,
                create,
            )
            .hinting(Hints::HARMLESS)
            .needing(Power::Schema),
            Tool::write(
                "revise_content_type",
                "Revise a type",
                "Proposes a whole new definition, from get_content_type's. A field left out \
                 is removed. `renamed_from` renames one, keeping its values and rewriting the \
                 {{…}}, references, rules and settings that name it. A changed type converts \
                 values, and a new field's `default` applies to existing entries.",
                revise,
            )
            .hinting(Hints::HARMLESS)
            .needing(Power::Schema),
            Tool::write(
                "delete_content_type",
                "Propose deleting a type",
                "Proposes to delete a type and all its entries, unless others use them.",
                delete,
            )
            .hinting(Hints::HARMLESS)
            .needing(Power::Schema)
            .needing(Power::Delete),
        ]
    }
}

#[derive(Serialize)]
struct TypeSummary<'a> {
    id: &'a str,
    slug: &'a str,
    name: &'a str,
    version: i64,
    entity: bool,
    published_version: Option<i64>,
    proposed_in: Option<&'a str>,
}

impl<'a> TypeSummary<'a> {
    fn new(current: &'a CurrentType) -> Option<Self> {
        let content_type = current.version.schema()?;
        Some(Self {
            id: &content_type.id,
            slug: &content_type.slug,
            name: &content_type.name,
            version: current.version.number,
            entity: content_type.entity,
            published_version: current.published_version,
            proposed_in: current.proposed_in.as_deref(),
        })
    }
}

#[derive(Serialize)]
struct TypeView<'a> {
    #[serde(flatten)]
    summary: TypeSummary<'a>,
    fields: Value,
    definition: Value,
}

impl<'a> TypeView<'a> {
    fn new(current: &'a CurrentType) -> Option<Self> {
        let definition = current.version.schema()?.definition();
        Some(Self {
            summary: TypeSummary::new(current)?,
            fields: definition["fields"].clone(),
            definition,
        })
    }
}

async fn list(context: Context, paging: Paging) -> ToolResult {
    let after: String = paging.place()?.unwrap_or_default();
    let (engine, actor) = context.site()?;
    let types = engine.content_types(actor).await?;
    let items = types
        .iter()
        .filter(|(slug, _)| slug.as_ref() > after.as_str())
        .map(|(slug, current)| (slug, json!(TypeSummary::new(current))));
    let page = paging.take(PAGE_BYTES, items);
    Ok(json!(page.listing(types.len())))
}

#[derive(Deserialize, JsonSchema)]
struct Get {
    /// Its slug.
    #[schemars(example = &"product")]
    slug: String,
    /// An earlier version to read.
    version: Option<u32>,
}

#[derive(Serialize)]
struct TypeRead<'a> {
    content_type: Option<TypeView<'a>>,
}

async fn get(context: Context, arguments: Get) -> ToolResult {
    let (engine, actor) = context.site()?;
    let current = engine
        .content_type(actor, &arguments.slug, arguments.version.map(i64::from))
        .await?;
    Ok(json!(TypeRead {
        content_type: TypeView::new(&current),
    }))
}

#[derive(Deserialize, JsonSchema)]
struct Create {
    /// What people call it.
    #[schemars(example = &"Blog post")]
    name: String,
    /// Permanent: lower-case letters, digits, hyphens.
    #[schemars(example = &"blog-post")]
    slug: String,
    /// {fields, description?, entity?, preview_url?}. An entity (a
    /// product, a plan) holds facts that other entries quote.
    #[schemars(example = json!({"entity": true, "fields": [
        {"name": "name", "type": "text", "required": true},
        {"name": "price", "type": "decimal", "settings": {"min": 0}}]}))]
    definition: Map<String, Value>,
    #[serde(flatten)]
    target: Destination,
}

async fn create(context: Context, arguments: Create) -> ToolResult {
    let (context, target) = arguments.target.read(context)?;
    let definition = arguments.definition.into();
    let (engine, actor) = context.site()?;
    let stored = engine
        .create_content_type(actor, &target, &arguments.slug, &arguments.name, definition)
        .await?;
    Ok(json!(TypeWritten::new(engine, actor, &stored)))
}

#[derive(Deserialize, JsonSchema)]
struct Revise {
    /// Its slug.
    slug: String,
    /// From get_content_type.
    base_version: u32,
    /// The whole definition, as in create_content_type.
    definition: Map<String, Value>,
    /// A new name for people.
    name: Option<String>,
    /// Replace this set's proposal for the type.
    amend: Option<bool>,
    /// By new or retyped field, CEL for its value in existing entries, as update_entries'
    /// `compute`. `entry` is as it was.
    #[schemars(example = json!({"tags": "entry.tags.split(', ')"}))]
    convert: Option<BTreeMap<String, String>>,
    #[serde(flatten)]
    target: Rehearsable,
}

#[derive(Serialize)]
struct TypeRevised {
    #[serde(flatten)]
    written: TypeWritten,
    #[serde(flatten)]
    converted: Tally,
    carried: Carried,
    finding_count: usize,
}

/// What was rewritten because it names a renamed field.
#[derive(Serialize)]
struct Carried {
    entries: usize,
    /// Types, components, rules and the settings.
    items: Vec<String>,
}

impl Carried {
    fn new(all: &[ItemId]) -> Self {
        let others = all.iter().filter(|item| item.plain_entry().is_none());
        Self {
            entries: all.iter().filter_map(ItemId::plain_entry).count(),
            items: others.take(50).map(ItemId::to_string).collect(),
        }
    }
}

async fn revise(context: Context, arguments: Revise) -> ToolResult {
    let (context, target, mode) = arguments.target.read(context).await?;
    let (engine, actor) = context.site()?;
    let revision = TypeRevision {
        base_version: arguments.base_version.into(),
        definition: arguments.definition.into(),
        name: arguments.name,
        amend: arguments.amend.unwrap_or(false),
    };
    let convert = arguments.convert.unwrap_or_default();
    let revised = engine
        .revise_and_convert(actor, &target, &arguments.slug, revision, &convert, mode)
        .await
        .map_err(|error| {
            ToolError::from(error).advising(Code::VersionConflict, "get_content_type gives it.")
        })?;
    let converted = Tally::new(&revised.rewritten);
    let mut findings = revised.rewritten.warnings;
    let mut written = TypeWritten {
        written: Written::without_set(DRY_RUN),
        content_type: Value::Null,
    };
    if let Some(stored) = &revised.written {
        findings = engine
            .checks(actor, &stored.change_set.id)
            .await?
            .report
            .findings;
        written = TypeWritten::new(engine, actor, stored);
    }
    written.written = written.written.sampling(&findings);
    Ok(json!(TypeRevised {
        written,
        converted,
        carried: Carried::new(&revised.carried),
        finding_count: findings.len(),
    }))
}

#[derive(Deserialize, JsonSchema)]
struct Delete {
    /// Its slug.
    slug: String,
    /// From get_content_type.
    base_version: u32,
    #[serde(flatten)]
    target: Destination,
}

async fn delete(context: Context, arguments: Delete) -> ToolResult {
    let slug = arguments.slug;
    let (context, target) = arguments.target.read(context)?;
    let (engine, actor) = context.site()?;
    let set = engine
        .delete_content_type(actor, &target, &slug, arguments.base_version.into())
        .await?;
    Ok(json!(Removed {
        written: Written::new(engine, actor, &set),
        item: format!("schema/{slug}"),
    }))
}

#[derive(Serialize)]
struct TypeWritten {
    #[serde(flatten)]
    written: Written,
    content_type: Value,
}

impl TypeWritten {
    fn new(engine: &Engine, actor: &Actor, stored: &WrittenType) -> Self {
        let mut written = Written::new(engine, actor, &stored.change_set);
        if stored.current.proposed_in.as_ref() != Some(&stored.change_set.id) {
            let next = "The definition is as it was, so the set has no operation on this type.";
            written = written.advising(next);
        }
        let whole = json!(TypeView::new(&stored.current));
        Self {
            written,
            content_type: shorten(whole, PAGE_BYTES, "get_content_type gives it whole."),
        }
    }
}

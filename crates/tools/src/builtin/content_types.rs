use fluentcms_core::field_types::FieldTypes;
use fluentcms_core::scope::Power;
use fluentcms_engine::{Actor, Engine, TypeRevision, WrittenType};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::paging::{PAGE_BYTES, shorten};
use super::{Paging, TargetArguments, shapes};
use crate::{Code, Context, Tool, ToolError, ToolProvider, ToolResult};

pub struct ContentTypes(pub FieldTypes);

impl ToolProvider for ContentTypes {
    fn tools(&self) -> Vec<Tool> {
        let field_types: Vec<String> = self
            .0
            .all()
            .map(|each| format!("- {}: {}", each.name(), each.summary()))
            .collect();
        let create_description = format!(
            "Proposes a new content type. Its entries can be written to the same set at once. A field is {{name, type, \
             required?, unique?, private? (never delivered), description?, default?, example?, settings?}}. Field \
             types:\n{}",
            field_types.join("\n")
        );
        vec![
            Tool::read(
                "list_content_types",
                "List content types",
                "Lists every content type at its current version. One that is not published yet has `proposed_in`.",
                list,
            ),
            Tool::read(
                "get_content_type",
                "Read a content type",
                "Gives a type's current `version` and its `definition`, ready to edit and pass to revise_content_type.",
                get,
            ),
            Tool::write("create_content_type", "Propose a content type", &create_description, create).needing(Power::Schema),
            Tool::write(
                "revise_content_type",
                "Revise a content type",
                "Proposes a type's whole new definition; start from get_content_type's. A field left out is removed. To \
                 rename one and keep its values, give it `renamed_from`. A changed type converts values, and a new field's \
                 `default` applies to existing entries. Entries that quote a renamed field must be updated in the same set: \
                 get_where_used lists them.",
                revise,
            ).needing(Power::Schema),
            Tool::write(
                "delete_content_type",
                "Propose to delete a content type",
                "Proposes to delete a type and all of its entries. It is blocked while other types or entries use them.",
                delete,
            ).needing(Power::Schema).needing(Power::Delete),
        ]
    }
}

async fn list(context: Context, paging: Paging) -> ToolResult {
    let after: String = paging.place()?.unwrap_or_default();
    let (engine, actor) = context.site()?;
    let types = engine.content_types(actor).await?;
    let items = types
        .iter()
        .filter(|(slug, _)| ***slug > *after)
        .map(|(slug, each)| (slug, shapes::type_summary(each)));
    Ok(paging
        .take(PAGE_BYTES, items)
        .into_json("items", types.len()))
}

#[derive(Deserialize, JsonSchema)]
struct Get {
    /// The type's slug.
    #[schemars(example = &"product")]
    slug: String,
    /// An earlier version to read.
    version: Option<u32>,
}

async fn get(context: Context, arguments: Get) -> ToolResult {
    let (engine, actor) = context.site()?;
    let current = engine
        .content_type(actor, &arguments.slug, arguments.version.map(i64::from))
        .await?;
    Ok(json!({"content_type": shapes::content_type(&current)}))
}

#[derive(Deserialize, JsonSchema)]
struct Create {
    /// What people call it.
    #[schemars(example = &"Blog post")]
    name: String,
    /// Its permanent address: lower-case letters, digits and hyphens.
    #[schemars(example = &"blog-post")]
    slug: String,
    /// {fields, description?, entity?, preview_url?}. An entity (a product, a plan) holds facts that other entries quote.
    #[schemars(example = json!({"entity": true, "fields": [
        {"name": "name", "type": "text", "required": true},
        {"name": "price", "type": "decimal", "settings": {"min": 0}}]}))]
    definition: Map<String, Value>,
    #[serde(flatten)]
    target: TargetArguments,
}

async fn create(
    context: Context,
    Create {
        name,
        slug,
        definition,
        target,
    }: Create,
) -> ToolResult {
    let target = target.read()?;
    let (engine, actor) = context.site()?;
    Ok(reply(
        engine,
        actor,
        &engine
            .create_content_type(actor, &target, &slug, &name, definition.into())
            .await?,
    ))
}

#[derive(Deserialize, JsonSchema)]
struct Revise {
    /// The type's slug.
    slug: String,
    /// The `version` that get_content_type gave.
    base_version: u32,
    /// The whole definition, as in create_content_type.
    definition: Map<String, Value>,
    /// A new name for people.
    name: Option<String>,
    /// Replace what this set already proposes for the type.
    amend: Option<bool>,
    #[serde(flatten)]
    target: TargetArguments,
}

async fn revise(
    context: Context,
    Revise {
        slug,
        base_version,
        definition,
        name,
        amend,
        target,
    }: Revise,
) -> ToolResult {
    let target = target.read()?;
    let (engine, actor) = context.site()?;
    let revision = TypeRevision {
        base_version: base_version.into(),
        definition: definition.into(),
        name,
        amend: amend.unwrap_or(false),
    };
    let written = engine
        .revise_content_type(actor, &target, &slug, revision)
        .await
        .map_err(|error| {
            ToolError::from(error).advising(Code::VersionConflict, "get_content_type gives it.")
        })?;
    Ok(reply(engine, actor, &written))
}

#[derive(Deserialize, JsonSchema)]
struct Delete {
    /// The type's slug.
    slug: String,
    /// The `version` that get_content_type gave.
    base_version: u32,
    #[serde(flatten)]
    target: TargetArguments,
}

async fn delete(
    context: Context,
    Delete {
        slug,
        base_version,
        target,
    }: Delete,
) -> ToolResult {
    let target = target.read()?;
    let (engine, actor) = context.site()?;
    let set = engine
        .delete_content_type(actor, &target, &slug, base_version.into())
        .await?;
    Ok(shapes::written(
        engine,
        actor,
        &set,
        json!({"item": format!("schema/{slug}")}),
    ))
}

fn reply(
    engine: &Engine,
    actor: &Actor,
    WrittenType {
        change_set,
        current,
    }: &WrittenType,
) -> Value {
    let content_type = shorten(
        shapes::content_type(current),
        PAGE_BYTES,
        "get_content_type gives it whole.",
    );
    let mut reply = shapes::written(
        engine,
        actor,
        change_set,
        json!({"content_type": content_type}),
    );
    if current.proposed_in.as_ref() != Some(&change_set.id) {
        reply["next"] =
            json!("The definition is as it was, so the set has no operation on this type.");
    }
    reply
}

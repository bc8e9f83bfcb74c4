//! The document from which an agent learns how to write entries.

use std::sync::Arc;

use fluentcms_core::snapshot::Collection;
use fluentcms_engine::View;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::components::ComponentView;
use super::paging::weight;
use super::set_names::AsOfSet;
use super::views::RuleView;
use crate::{
    Context, Hints, Resource, ResourceProvider, Tool, ToolError, ToolProvider, ToolResult,
    UriParams,
};

/// More than other replies may take, since an agent reads this once and needs it whole.
const WHOLE_SITE_BYTES: usize = 55_000;

/// The order in which a document that is too large loses its details.
const OMISSIONS: [fn(&mut DescribedType); 4] = [
    |described| described.json_schema = None,
    |described| described.example = None,
    |described| described.rules = None,
    |described| described.fields = None,
];

pub struct SchemaDocument;

impl ToolProvider for SchemaDocument {
    fn tools(&self) -> Vec<Tool> {
        vec![Tool::read(
            "get_schema_document",
            "Read schema",
            "Start here. Gives each type's fields, rules, JSON Schema and example, the components \
             and locales.",
            read,
        ).hinting(Hints::HARMLESS)]
    }
}

impl ResourceProvider for SchemaDocument {
    fn resources(&self) -> Vec<Resource> {
        vec![
            Resource::new(
                "fluentcms://schema",
                "schema",
                "Every published content type, with its fields, a JSON Schema and an example.",
                "application/json",
                |context, _| read(context, Arguments::default()),
            ),
            Resource::new(
                "fluentcms://schema/{slug}",
                "content_type_schema",
                "One published content type, with its fields, a JSON Schema and an example.",
                "application/json",
                read_one,
            ),
        ]
    }
}

#[derive(Default, Deserialize, JsonSchema)]
struct Arguments {
    /// Only this type.
    #[schemars(example = &"product")]
    slug: Option<String>,
    #[serde(flatten)]
    as_of: AsOfSet,
}

#[derive(Serialize)]
struct Document<'a> {
    content_types: Vec<DescribedType<'a>>,
    components: Vec<ComponentView>,
    /// As the settings have them.
    #[serde(skip_serializing_if = "Value::is_null")]
    locales: Value,
    #[serde(skip_serializing_if = "Option::is_none")]
    shortened: Option<&'static str>,
}

#[derive(Serialize)]
struct DescribedType<'a> {
    slug: &'a str,
    name: &'a str,
    version: i64,
    entity: bool,
    description: Option<&'a str>,
    /// What the site's settings say of it.
    #[serde(skip_serializing_if = "Value::is_null")]
    settings: Value,
    #[serde(skip_serializing_if = "Option::is_none")]
    fields: Option<Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    json_schema: Option<Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    example: Option<Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    rules: Option<Vec<RuleView<'a>>>,
}

async fn read_one(context: Context, params: UriParams) -> ToolResult {
    let arguments = Arguments {
        slug: Some(params.get("slug").to_owned()),
        as_of: AsOfSet::default(),
    };
    read(context, arguments).await
}

async fn read(context: Context, arguments: Arguments) -> ToolResult {
    let view = arguments.as_of.view(&context).await?;
    context
        .in_turn(move || document_of(&view, &arguments))
        .await
}

fn document_of(view: &View, arguments: &Arguments) -> ToolResult {
    let mut document = Document {
        content_types: Vec::new(),
        components: components(view, arguments.slug.as_deref()),
        locales: view.settings().settings["locales"].clone(),
        shortened: None,
    };
    if let Some(slug) = &arguments.slug {
        if let Some(name) = slug.strip_prefix("components/") {
            let component = view.site().components().usable(name)?.clone();
            document.components = vec![ComponentView::new(component, users_of(view, name))];
            return Ok(json!(document));
        }
        let described = describe(view, view.collection(slug)?)?;
        document.content_types.push(described);
        return Ok(json!(document));
    }
    for collection in view.collections() {
        document.content_types.push(describe(view, collection)?);
    }
    Ok(fitted(document))
}

/// All of them, or those that one type uses.
fn components(view: &View, slug: Option<&str>) -> Vec<ComponentView> {
    let mut described = Vec::new();
    for component in view.site().components().in_use() {
        let used_by = users_of(view, &component.name);
        if slug.is_none_or(|slug| used_by.iter().any(|user| **user == *slug)) {
            described.push(ComponentView::new(component.clone(), used_by));
        }
    }
    described
}

fn users_of(view: &View, component: &str) -> Vec<Arc<str>> {
    let users = view.site().users_of_component(component);
    users.iter().map(|user| user.slug.clone()).collect()
}

fn fitted(mut document: Document) -> Value {
    for omit in OMISSIONS {
        let reply = json!(document);
        if weight(&reply) <= WHOLE_SITE_BYTES {
            return reply;
        }
        for described in &mut document.content_types {
            omit(described);
        }
        document.shortened = Some("The site is large. Pass `slug` to get one type whole.");
    }
    if weight(&json!(document)) > WHOLE_SITE_BYTES {
        for component in &mut document.components {
            component.fields = None;
        }
        document.shortened = Some(
            "The site is large. Pass `slug` to get one type whole, or components/NAME for a \
             component.",
        );
    }
    json!(document)
}

fn describe<'a>(
    view: &'a View,
    collection: &'a Collection,
) -> Result<DescribedType<'a>, ToolError> {
    let content_type = &collection.content_type;
    let rules = view
        .rules(Some(&content_type.slug))?
        .into_iter()
        .filter(|(rule, _)| !rule.is_routing())
        .map(|(rule, version)| RuleView::new(rule, version).without_examples())
        .collect();
    Ok(DescribedType {
        slug: &content_type.slug,
        name: &content_type.name,
        version: collection.published.version.number,
        entity: content_type.entity,
        description: content_type.description.as_deref(),
        settings: view.settings().settings["types"][&*content_type.slug].clone(),
        fields: Some(content_type.definition()["fields"].take()),
        json_schema: Some(content_type.json_schema()),
        example: Some(content_type.example()),
        rules: Some(rules),
    })
}

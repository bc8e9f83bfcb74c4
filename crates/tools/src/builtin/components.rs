//! The tools for components.

use std::sync::Arc;

use fluentcms_core::component::Component;
use fluentcms_core::scope::Power;
use fluentcms_engine::ComponentWrite;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::paging::{PAGE_BYTES, shorten};
use super::target::Destination;
use super::views::Written;
use crate::{Code, Context, Hints, Tool, ToolError, ToolProvider, ToolResult};

pub struct Components;

impl ToolProvider for Components {
    fn tools(&self) -> Vec<Tool> {
        let propose = Tool::write(
            "propose_component",
            "Propose a component",
            "Proposes fields that types share, as a `component` field or a block. Revising it \
             revises its users; `renamed_from` keeps values.",
            propose,
        );
        vec![propose.hinting(Hints::HARMLESS).needing(Power::Schema)]
    }
}

#[derive(Serialize)]
pub(super) struct ComponentView {
    name: Arc<str>,
    version: i64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fields: Option<Value>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    retired: bool,
    /// The slugs of the types that hold it, at any depth.
    used_by: Vec<Arc<str>>,
}

impl ComponentView {
    pub fn new(component: Component, used_by: Vec<Arc<str>>) -> Self {
        Self {
            name: component.name,
            version: component.version,
            fields: Some(component.fields),
            retired: component.retired,
            used_by,
        }
    }
}

#[derive(Deserialize, JsonSchema)]
struct Propose {
    /// Its permanent name.
    #[schemars(example = &"seo")]
    name: String,
    /// All of them, as in create_content_type.
    fields: Option<Vec<Map<String, Value>>>,
    /// To revise one: its `version` in get_schema_document.
    base_version: Option<u32>,
    /// Withdraw it, once nothing uses it.
    retired: Option<bool>,
    #[serde(flatten)]
    target: Destination,
}

#[derive(Serialize)]
struct ComponentWritten {
    #[serde(flatten)]
    written: Written,
    component: Value,
}

async fn propose(context: Context, arguments: Propose) -> ToolResult {
    let (context, target) = arguments.target.read(context)?;
    let mut write = ComponentWrite::default();
    write.fields = arguments.fields.map(|fields| json!(fields));
    write.base_version = arguments.base_version.map(i64::from);
    write.retired = arguments.retired.unwrap_or(false);
    let (engine, actor) = context.site()?;
    let stored = engine
        .propose_component(actor, &target, &arguments.name, write)
        .await
        .map_err(|error| {
            ToolError::from(error).advising(Code::VersionConflict, "get_schema_document gives it.")
        })?;
    let whole = json!(ComponentView::new(stored.component, stored.users));
    Ok(json!(ComponentWritten {
        written: Written::new(engine, actor, &stored.change_set),
        component: shorten(whole, PAGE_BYTES, "get_schema_document gives it whole."),
    }))
}

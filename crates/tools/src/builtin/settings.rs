//! The tools that read and propose the site's settings.

use fluentcms_core::scope::Power;
use fluentcms_engine::SettingsRead;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::set_names::AsOfSet;
use super::target::Destination;
use super::views::Written;
use crate::{Context, Hints, Tool, ToolProvider, ToolResult};

pub struct Settings;

impl ToolProvider for Settings {
    fn tools(&self) -> Vec<Tool> {
        vec![
            Tool::read(
                "get_settings",
                "Read settings",
                "Gives the site's address, locales and types' settings.",
                get,
            )
            .hinting(Hints::HARMLESS),
            Tool::write(
                "update_settings",
                "Propose settings",
                "Proposes a JSON merge patch. locales: [{code, fallback?}], the base first. For a \
                 type: url (a path with {key} and {field}s, or one by locale), title (the field \
                 that names an entry), singleton, listed (in search and the sitemap). A changed \
                 path redirects by itself; for others, create_entry a _redirect {from, to}.",
                update,
            )
            .hinting(Hints::HARMLESS)
            .needing(Power::Schema),
        ]
    }
}

#[derive(Deserialize, JsonSchema)]
struct Get {
    #[serde(flatten)]
    as_of: AsOfSet,
}

async fn get(context: Context, arguments: Get) -> ToolResult {
    let view = arguments.as_of.view(&context).await?;
    Ok(json!(view.settings()))
}

#[derive(Deserialize, JsonSchema)]
struct Update {
    /// What changes.
    #[schemars(example = json!({"site_url": "https://example.com",
        "types": {"article": {"url": "/blog/{slug}"}}}))]
    settings: Map<String, Value>,
    /// The `version` read.
    base_version: Option<u32>,
    #[serde(flatten)]
    target: Destination,
}

#[derive(Serialize)]
struct SettingsWritten {
    #[serde(flatten)]
    written: Written,
    #[serde(flatten)]
    read: SettingsRead,
}

async fn update(context: Context, arguments: Update) -> ToolResult {
    let (context, target) = arguments.target.read(context)?;
    let (engine, actor) = context.site()?;
    let base_version = arguments.base_version.map(i64::from);
    let stored = engine
        .update_settings(actor, &target, arguments.settings, base_version)
        .await?;
    let mut written = Written::new(engine, actor, &stored.change_set);
    if !stored.in_set {
        let next = "These are the published settings, so the set has no operation on them.";
        written = written.advising(next);
    }
    Ok(json!(SettingsWritten {
        written,
        read: stored.read,
    }))
}

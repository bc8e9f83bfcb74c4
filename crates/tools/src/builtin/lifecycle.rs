//! Moving an entry to another key, and bringing one back.

use fluentcms_core::scope::Power;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::entries::{Address, EntryWritten};
use super::target::Destination;
use super::translations::InLocale;
use crate::{Context, Hints, Tool, ToolProvider, ToolResult};

pub struct Lifecycle;

impl ToolProvider for Lifecycle {
    fn tools(&self) -> Vec<Tool> {
        vec![
            Tool::write(
                "move_entry",
                "Propose a new key",
                "Proposes a new key. Facts, history and links follow, and the old path redirects.",
                move_entry,
            )
            .hinting(Hints::HARMLESS)
            .needing(Power::Delete),
            Tool::write(
                "restore_entry",
                "Propose a restore",
                "Proposes an earlier version, or a deleted entry's return.",
                restore,
            )
            .hinting(Hints::HARMLESS),
        ]
    }
}

#[derive(Deserialize, JsonSchema)]
struct Move {
    #[serde(flatten)]
    address: Address,
    /// A key that is free.
    new_key: String,
    #[serde(flatten)]
    target: Destination,
}

#[derive(Serialize)]
struct Moved {
    #[serde(flatten)]
    written: EntryWritten,
    repointed: usize,
}

async fn move_entry(context: Context, arguments: Move) -> ToolResult {
    let Address { slug, key } = arguments.address;
    let (context, target) = arguments.target.read(context)?;
    let (engine, actor) = context.site()?;
    let moved = engine
        .move_entry(actor, &target, &slug, &key, &arguments.new_key)
        .await?;
    Ok(json!(Moved {
        written: EntryWritten::new(engine, actor, &moved.written),
        repointed: moved.repointed,
    }))
}

#[derive(Deserialize, JsonSchema)]
struct Restore {
    #[serde(flatten)]
    address: Address,
    /// The last published one if left out.
    version: Option<u32>,
    #[serde(flatten)]
    locale: InLocale,
    #[serde(flatten)]
    target: Destination,
}

async fn restore(context: Context, arguments: Restore) -> ToolResult {
    let context = arguments.locale.read(context);
    let Address { slug, key } = arguments.address;
    let (context, target) = arguments.target.read(context)?;
    let version = arguments.version.map(i64::from);
    let (engine, actor) = context.site()?;
    let stored = engine
        .restore_entry(actor, &target, &slug, &key, version)
        .await?;
    Ok(json!(EntryWritten::new(engine, actor, &stored)))
}

//! The tools for facts, and for an entry's uses and history.

use fluentcms_engine::{FactStatus, HistoryQuery, View};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use super::Paging;
use super::entries::Address;
use super::excerpts::Excerpts;
use super::paging::{PAGE_BYTES, shorten};
use super::set_names::AsOfSet;
use super::translations::InLocale;
use super::views::InLocales;
use crate::{Context, Hints, Tool, ToolProvider, ToolResult};

const SHORTENED: &str = "get_entry gives whole values, of any `version`.";

pub struct Facts;

impl ToolProvider for Facts {
    fn tools(&self) -> Vec<Tool> {
        vec![
            Tool::read(
                "get_where_used",
                "Find uses",
                "Lists the entries that refer to or quote one. Ask before deleting or clearing.",
                where_used,
            )
            .hinting(Hints::HARMLESS),
            Tool::read(
                "get_entry_history",
                "Read history",
                "Lists an entry's published changes, newest first, with who, why and sources.",
                history,
            )
            .hinting(Hints::HARMLESS),
            Tool::read(
                "list_facts",
                "List facts",
                "Lists entities' stale or unsourced values. Mend one with update_entry's `facts`.",
                list,
            )
            .hinting(Hints::HARMLESS),
        ]
    }
}

#[derive(Deserialize, JsonSchema)]
struct WhereUsed {
    #[serde(flatten)]
    address: Address,
    /// Only the entries that show this field.
    field: Option<String>,
    #[serde(flatten)]
    as_of: AsOfSet,
    #[serde(flatten)]
    paging: Paging,
}

async fn where_used(context: Context, arguments: WhereUsed) -> ToolResult {
    let offset = arguments.paging.offset()?;
    let view = arguments.as_of.view(&context).await?;
    context
        .in_turn(move || usages_in(&view, &arguments, offset))
        .await
}

fn usages_in(view: &View, arguments: &WhereUsed, offset: usize) -> ToolResult {
    let Address { slug, key } = &arguments.address;
    let usages = view.where_used(slug, key, arguments.field.as_deref())?;
    let items = usages.iter().skip(offset).map(|usage| {
        let used = InLocales::new(usage, view.locales_using(usage, slug, key));
        shorten(json!(used), PAGE_BYTES / 4, SHORTENED)
    });
    let page = arguments.paging.take_from(offset, PAGE_BYTES, items);
    Ok(json!(page.listing(usages.len())))
}

#[derive(Deserialize, JsonSchema)]
struct History {
    #[serde(flatten)]
    address: Address,
    /// Only the changes to this field.
    field: Option<String>,
    /// Only the words that differ.
    brief: Option<bool>,
    #[serde(flatten)]
    locale: InLocale,
    #[serde(flatten)]
    paging: Paging,
}

async fn history(context: Context, arguments: History) -> ToolResult {
    let context = arguments.locale.read(context);
    let offset = arguments.paging.offset()?;
    let (engine, actor) = context.site()?;
    let query = HistoryQuery {
        slug: &arguments.address.slug,
        key: &arguments.address.key,
        field: arguments.field.as_deref(),
        skip: offset,
        limit: arguments.paging.limit() + 1,
    };
    let (changes, total) = engine.entry_history(actor, query).await?;
    let excerpts = Excerpts::wanted(arguments.brief);
    let items = changes
        .iter()
        .map(|change| shorten(excerpts.cut_item(json!(change)), PAGE_BYTES / 2, SHORTENED));
    let page = arguments.paging.take_from(offset, PAGE_BYTES, items);
    Ok(json!(page.listing(total)))
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Status {
    Stale,
    Unsourced,
}

#[derive(Deserialize, JsonSchema)]
struct List {
    /// stale: past its valid_until or a staleness rule.
    status: Status,
    /// Only this entity type.
    #[serde(rename = "type")]
    slug: Option<String>,
    #[serde(flatten)]
    as_of: AsOfSet,
    #[serde(flatten)]
    paging: Paging,
}

async fn list(context: Context, arguments: List) -> ToolResult {
    let offset = arguments.paging.offset()?;
    let view = arguments.as_of.view(&context).await?;
    context
        .in_turn(move || facts_in(&view, &arguments, offset))
        .await
}

fn facts_in(view: &View, arguments: &List, offset: usize) -> ToolResult {
    let status = match arguments.status {
        Status::Stale => FactStatus::Stale,
        Status::Unsourced => FactStatus::Unsourced,
    };
    let facts = view.facts(status, arguments.slug.as_deref())?;
    let items = facts
        .iter()
        .skip(offset)
        .map(|fact| shorten(json!(fact), PAGE_BYTES / 10, SHORTENED));
    let page = arguments.paging.take_from(offset, PAGE_BYTES, items);
    Ok(json!(page.listing(facts.len())))
}

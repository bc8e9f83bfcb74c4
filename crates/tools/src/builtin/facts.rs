use fluentcms_engine::{FactStatus, HistoryQuery};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use super::Paging;
use super::entries::Address;
use super::paging::{PAGE_BYTES, shorten};
use crate::{Context, Tool, ToolProvider, ToolResult};

const SHORTENED: &str = "get_entry gives whole values, of any `version`.";

pub struct Facts;

impl ToolProvider for Facts {
    fn tools(&self) -> Vec<Tool> {
        vec![
            Tool::read(
                "get_where_used",
                "Find where an entry is used",
                "Lists the entries that refer to or quote an entry. Call it before deleting one or clearing a field.",
                where_used,
            ),
            Tool::read(
                "get_entry_history",
                "Read an entry's history",
                "Lists an entry's published changes, newest first: what changed, who, why and from what source.",
                history,
            ),
            Tool::read(
                "list_facts",
                "List facts that need attention",
                "Lists entities' values that are stale or have no source. Confirm or source one with update_entry's `facts`.",
                list,
            ),
        ]
    }
}

#[derive(Deserialize, JsonSchema)]
struct WhereUsed {
    #[serde(flatten)]
    address: Address,
    /// Only the entries that show this field.
    field: Option<String>,
    /// Read the site as this set would leave it.
    change_set_id: Option<String>,
    #[serde(flatten)]
    paging: Paging,
}

async fn where_used(
    context: Context,
    WhereUsed {
        address,
        field,
        change_set_id,
        paging,
    }: WhereUsed,
) -> ToolResult {
    let offset = paging.offset()?;
    let (engine, actor) = context.site()?;
    let view = engine.site_view(actor, change_set_id.as_deref()).await?;
    let usages = view.where_used(&address.slug, &address.key, field.as_deref())?;
    let items = usages
        .iter()
        .skip(offset)
        .map(|usage| shorten(json!(usage), PAGE_BYTES / 4, SHORTENED));
    Ok(paging
        .take_from(offset, PAGE_BYTES, items)
        .into_json("items", usages.len()))
}

#[derive(Deserialize, JsonSchema)]
struct History {
    #[serde(flatten)]
    address: Address,
    /// Only the changes to this field.
    field: Option<String>,
    #[serde(flatten)]
    paging: Paging,
}

async fn history(
    context: Context,
    History {
        address: Address { slug, key },
        field,
        paging,
    }: History,
) -> ToolResult {
    let skip = paging.offset()?;
    let (engine, actor) = context.site()?;
    let query = HistoryQuery {
        slug: &slug,
        key: &key,
        field: field.as_deref(),
        skip,
        limit: paging.limit() + 1,
    };
    let (items, total) = engine.entry_history(actor, query).await?;
    let items = items
        .iter()
        .map(|item| shorten(json!(item), PAGE_BYTES / 2, SHORTENED));
    Ok(paging
        .take_from(skip, PAGE_BYTES, items)
        .into_json("items", total))
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Status {
    Stale,
    Unsourced,
}

#[derive(Deserialize, JsonSchema)]
struct List {
    /// stale: past its valid_until, or older than a staleness rule allows. unsourced: has no source.
    status: Status,
    /// Only this entity type.
    #[serde(rename = "type")]
    slug: Option<String>,
    /// Read the site as this set would leave it.
    change_set_id: Option<String>,
    #[serde(flatten)]
    paging: Paging,
}

async fn list(
    context: Context,
    List {
        status,
        slug,
        change_set_id,
        paging,
    }: List,
) -> ToolResult {
    let offset = paging.offset()?;
    let (engine, actor) = context.site()?;
    let view = engine.site_view(actor, change_set_id.as_deref()).await?;
    let status = match status {
        Status::Stale => FactStatus::Stale,
        Status::Unsourced => FactStatus::Unsourced,
    };
    let facts = view.facts(status, slug.as_deref())?;
    let items = facts
        .iter()
        .skip(offset)
        .map(|fact| shorten(json!(fact), PAGE_BYTES / 10, SHORTENED));
    Ok(paging
        .take_from(offset, PAGE_BYTES, items)
        .into_json("items", facts.len()))
}

//! Listing, counting, searching and reading entries.

use fluentcms_core::entry::Entry;
use fluentcms_core::links::Resolver;
use fluentcms_core::query::{Query, Window};
use fluentcms_engine::{Search, View};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::Paging;
use super::entries::{Address, SHORTENED};
use super::paging::{Listing, PAGE_BYTES, shorten};
use super::set_names::AsOfSet;
use super::translations::InLocale;
use super::views::EntryView;
use crate::{Context, ToolError, ToolResult, UriParams};

/// How much of each entry is given.
#[derive(Default, Deserialize, JsonSchema)]
struct Detail {
    /// Only these fields.
    fields: Option<Vec<String>>,
    /// false leaves out records.
    facts: Option<bool>,
}

impl Detail {
    fn check(&self, view: &View, slug: &str) -> Result<(), ToolError> {
        for name in field_names(self.fields.as_deref().unwrap_or_default()) {
            view.field(slug, name)?;
        }
        Ok(())
    }

    fn of<'a>(&self, entry: &'a Entry) -> EntryView<'a> {
        let mut shown = EntryView::new(entry);
        if let Some(fields) = &self.fields {
            shown.keep_only(&field_names(fields));
        }
        if self.facts == Some(false) {
            shown.leave_out_facts();
        }
        shown
    }
}

#[derive(Deserialize, JsonSchema)]
pub(super) struct List {
    /// Type slug.
    #[serde(rename = "type")]
    slug: String,
    /// {field: value} or {field: {op: value}}; op is eq, ne, lt, lte, gt, gte, in, contains,
    /// starts_with or exists. Also `_key`, `_or`: [filters], and `now`. Reads text as delivered.
    #[schemars(example = json!({"price": {"gte": 10}, "brand.name": "Acme"}))]
    filter: Option<Map<String, Value>>,
    /// Fields, with - for descending.
    #[schemars(example = &"-price,name")]
    sort: Option<String>,
    /// Only count, by this field's values.
    count_by: Option<String>,
    #[serde(flatten)]
    detail: Detail,
    /// List deleted ones, for restore_entry.
    unpublished: Option<bool>,
    #[serde(flatten)]
    locale: InLocale,
    #[serde(flatten)]
    as_of: AsOfSet,
    #[serde(flatten)]
    paging: Paging,
}

pub(super) async fn list(context: Context, arguments: List) -> ToolResult {
    let context = arguments.locale.read(context);
    let (engine, _) = context.site()?;
    let mut view = arguments.as_of.view(&context).await?;
    if arguments.unpublished == Some(true) {
        view = engine.unpublished_view(view, &arguments.slug).await?;
    }
    context.in_turn(move || list_in(&view, &arguments)).await
}

fn list_in(view: &View, arguments: &List) -> ToolResult {
    arguments.detail.check(view, &arguments.slug)?;
    let sort = arguments.sort.as_deref().unwrap_or_default();
    let query = view.query(&arguments.slug, &json!(arguments.filter), sort)?;
    let paging = &arguments.paging;
    if let Some(field) = &arguments.count_by {
        return count(&query, field, paging);
    }
    let found = query.page(Window {
        cursor: paging.cursor(),
        offset: 0,
        limit: paging.limit() + 1,
    })?;
    let items = found.entries.iter().map(|entry| {
        let item = shorten(
            json!(arguments.detail.of(&view.site().as_read(entry))),
            PAGE_BYTES / 4,
            SHORTENED,
        );
        (query.place_after(entry), item)
    });
    let page = paging.take(PAGE_BYTES, items);
    Ok(json!(page.listing(found.total)))
}

/// `items` is empty, `total` counts the entries, and the cursor pages `counts`.
#[derive(Serialize)]
struct Counted {
    #[serde(flatten)]
    listing: Listing,
    counts: Vec<Value>,
    distinct: usize,
}

fn count(query: &Query, field: &str, paging: &Paging) -> ToolResult {
    let offset = paging.offset()?;
    let counts = query.counts(field).map_err(|fault| fault.at("count_by"))?;
    let shown = counts
        .iter()
        .skip(offset)
        .map(|count| shorten(json!(count), 1_000, "It is cut short."));
    let mut listing = paging
        .take_from(offset, PAGE_BYTES, shown)
        .listing(query.all()?.len());
    Ok(json!(Counted {
        counts: std::mem::take(&mut listing.items),
        distinct: counts.len(),
        listing,
    }))
}

/// One item may name several fields, with commas between.
pub(super) fn field_names(given: &[String]) -> Vec<&str> {
    let names = given.iter().flat_map(|names| names.split(','));
    names.map(str::trim).collect()
}

#[derive(Deserialize, JsonSchema)]
pub(super) struct SearchArguments {
    /// Words.
    query: String,
    /// Only this type.
    #[serde(rename = "type")]
    slug: Option<String>,
    /// As in list_entries.
    filter: Option<Map<String, Value>>,
    #[serde(flatten)]
    locale: InLocale,
    #[serde(flatten)]
    paging: Paging,
}

pub(super) async fn search(context: Context, arguments: SearchArguments) -> ToolResult {
    let context = arguments.locale.read(context);
    let paging = arguments.paging;
    let offset = paging.offset()?;
    let search = Search {
        query: arguments.query,
        content_type: arguments.slug,
        offset,
        limit: paging.limit() + 1,
    };
    let (engine, actor) = context.site()?;
    let filter = arguments.filter.map(Value::Object);
    let found = engine.search_where(actor, search, filter).await?;
    let page = paging.take_from(offset, PAGE_BYTES, found.hits.iter().map(|hit| json!(hit)));
    Ok(json!(page.listing(found.total)))
}

#[derive(Deserialize, JsonSchema)]
pub(super) struct Get {
    #[serde(flatten)]
    address: Address,
    /// Another stored version.
    version: Option<u32>,
    /// As delivered, with {{…}} resolved. Do not write that back.
    resolve: Option<bool>,
    #[serde(flatten)]
    detail: Detail,
    #[serde(flatten)]
    locale: InLocale,
    #[serde(flatten)]
    as_of: AsOfSet,
}

#[derive(Serialize)]
struct EntryRead<'a> {
    entry: EntryForm<'a>,
}

#[derive(Serialize)]
#[serde(untagged)]
enum EntryForm<'a> {
    Stored(Box<EntryView<'a>>),
    Delivered(Value),
}

pub(super) async fn get(context: Context, arguments: Get) -> ToolResult {
    let context = arguments.locale.read(context);
    let Address { slug, key } = &arguments.address;
    let (engine, _) = context.site()?;
    let view = arguments.as_of.view(&context).await?;
    let entry = match arguments.version.map(i64::from) {
        Some(version) => engine.entry_version(&view, slug, key, version).await?,
        None => view.entry(slug, key)?,
    };
    let detail = &arguments.detail;
    detail.check(&view, slug)?;
    let entry = if arguments.resolve == Some(true) {
        let names = detail.fields.as_deref().map(field_names);
        let is_wanted = |name: &str| names.as_ref().is_none_or(|names| names.contains(&name));
        EntryForm::Delivered(Resolver::new(&view.delivered()).part_of(&entry, 1, &is_wanted)?)
    } else {
        EntryForm::Stored(Box::new(detail.of(&entry)))
    };
    Ok(json!(EntryRead { entry }))
}

pub(super) async fn get_published(context: Context, params: UriParams) -> ToolResult {
    let arguments = Get {
        address: Address {
            slug: params.get("type").to_owned(),
            key: params.get("key").to_owned(),
        },
        version: None,
        resolve: None,
        detail: Detail::default(),
        locale: InLocale::default(),
        as_of: AsOfSet::default(),
    };
    get(context, arguments).await
}

//! The locale of a call, and the list of what is to translate.

use fluentcms_core::entry::TranslationStatus;
use fluentcms_engine::{TranslationCounts, TranslationQuery};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::Paging;
use super::paging::{Listing, PAGE_BYTES, shorten};
use super::set_names::AsOfSet;
use crate::{Context, Hints, Tool, ToolProvider, ToolResult};

const SHORTENED: &str =
    "Some values are cut short: do not translate from them. get_entry gives the source whole.";

pub struct Translations;

impl ToolProvider for Translations {
    fn tools(&self) -> Vec<Tool> {
        vec![
            Tool::read(
                "list_translations",
                "List translations",
                "Lists `localized` fields with their source. Translate by writing with `locale`; \
                 keep {{…}} and links.",
                list,
            )
            .hinting(Hints::HARMLESS),
        ]
    }
}

#[derive(Default, Deserialize, JsonSchema)]
pub(super) struct InLocale {
    /// E.g. fr.
    locale: Option<String>,
}

impl InLocale {
    pub fn read(&self, context: Context) -> Context {
        context.with_engine(|engine| engine.in_locale(self.locale.as_deref()))
    }

    pub fn code(&self) -> Option<&str> {
        self.locale.as_deref()
    }
}

#[derive(Deserialize, JsonSchema)]
struct List {
    /// E.g. fr.
    locale: String,
    /// Only these.
    status: Option<TranslationStatus>,
    /// Only this type.
    #[serde(rename = "type")]
    slug: Option<String>,
    #[serde(flatten)]
    as_of: AsOfSet,
    #[serde(flatten)]
    paging: Paging,
}

#[derive(Serialize)]
struct Listed {
    #[serde(flatten)]
    listing: Listing,
    counts: TranslationCounts,
}

async fn list(context: Context, arguments: List) -> ToolResult {
    let window = arguments.paging.window()?;
    let mut query = TranslationQuery::default();
    query.statuses.extend(arguments.status);
    query.slug = arguments.slug;
    let view = arguments.as_of.view(&context).await?;
    let (engine, _) = context.site()?;
    let found = engine
        .translations(view, &arguments.locale, query, window.clone())
        .await?;
    let items = found
        .items
        .iter()
        .map(|item| shorten(json!(item), PAGE_BYTES, SHORTENED));
    let page = arguments.paging.take_from(window.start, PAGE_BYTES, items);
    Ok(json!(Listed {
        listing: page.listing(found.total),
        counts: found.counts,
    }))
}

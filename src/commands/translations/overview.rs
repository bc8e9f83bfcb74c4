//! What is missing, outdated and current, as tables.

use fluentcms_core::fault::clip;
use fluentcms_engine::{Actor, Engine, TranslationCounts};
use serde::Serialize;
use serde_json::json;

use super::Choice;
use crate::output::{Outcome, Output};

#[derive(Serialize)]
struct LocaleCounts<'a> {
    locale: &'a str,
    #[serde(flatten)]
    counts: TranslationCounts,
}

pub async fn status(engine: &Engine, actor: &Actor, slug: Option<&str>) -> Outcome {
    let view = engine.site_view(actor, None).await?;
    let mut rows = Vec::new();
    for locale in view.site().locales().others() {
        rows.push(LocaleCounts {
            locale: locale.code(),
            counts: view.translation_counts(locale, slug)?,
        });
    }
    let headings = ["Locale", "Missing", "Outdated", "Current"];
    let mut output = Output::list(&rows, headings, |row| {
        [
            row.locale.to_owned(),
            row.counts.missing.to_string(),
            row.counts.outdated.to_string(),
            row.counts.current.to_string(),
        ]
    });
    if rows.is_empty() {
        output.text = "The site's settings have no `locales` to translate into.".to_owned();
    }
    Ok(output)
}

pub async fn list(engine: &Engine, actor: &Actor, choice: &Choice, limit: usize) -> Outcome {
    let view = engine.site_view(actor, None).await?;
    let listed = engine
        .translations(view, &choice.locale, choice.query(), 0..limit)
        .await?;
    let headings = ["Entry", "Field", "Status", "Source"];
    let mut output = Output::list(&listed.items, headings, |item| {
        let source = match item.source.as_str() {
            Some(text) => clip(text, 60),
            None => clip(&item.source.to_string(), 60),
        };
        [
            format!("{}/{}", item.content_type, item.key),
            item.field.clone(),
            item.status.name().to_owned(),
            source,
        ]
    });
    output.json["total"] = json!(listed.total);
    output.json["counts"] = json!(listed.counts);
    if listed.total > listed.items.len() {
        let more = listed.total - listed.items.len();
        output.text += &format!("\nand {more} more (see --limit)");
    }
    Ok(output)
}

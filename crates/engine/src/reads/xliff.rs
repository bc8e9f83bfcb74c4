//! What needs translating, as a file for an agency.

use std::sync::Arc;

use fluentcms_core::entry::{Entry, TranslationStatus};
use fluentcms_core::locale::Locale;
use fluentcms_core::schema::FieldId;
use fluentcms_core::xliff::{Export, Exported, Wanted};
use serde_json::Value;

use crate::{Actor, Engine, Result, TranslationQuery, View, compute};

struct Chosen {
    entry: Arc<Entry>,
    field: FieldId,
    status: TranslationStatus,
    earlier: Option<Value>,
}

impl Engine {
    /// XLIFF 2.0 for the fields that the query finds, as published or as a set would leave them.
    pub async fn export_xliff(
        &self,
        actor: &Actor,
        change_set_id: Option<&str>,
        code: &str,
        query: TranslationQuery,
    ) -> Result<Exported> {
        let revision = self.published().await?.revision;
        let view = self.site_view(actor, change_set_id).await?;
        let locales = view.site.locales().clone();
        let locale = locales.known_target(code)?.clone();
        let export = Export::new(locales.base().unwrap_or(&locale), &locale, revision);
        let sought = locale.clone();
        let mut chosen = compute(move || choose(&view, &sought, &query)).await??;
        for each in &mut chosen {
            if each.status == TranslationStatus::Outdated
                && let Some(field) = each.entry.content_type.field_by_id(&each.field)
            {
                each.earlier = self.source_before(&each.entry, field, &locale).await?;
            }
        }
        compute(move || write(export, &chosen)).await
    }
}

fn choose(view: &View, locale: &Locale, query: &TranslationQuery) -> Result<Vec<Chosen>> {
    let mut chosen = Vec::new();
    let slug = query.slug.as_deref();
    view.each_translation(locale, slug, &mut |entry, field, status| {
        if query.statuses.is_empty() || query.statuses.contains(&status) {
            chosen.push(Chosen {
                entry: entry.clone(),
                field: field.id.clone(),
                status,
                earlier: None,
            });
        }
    })?;
    Ok(chosen)
}

fn write(mut export: Export, chosen: &[Chosen]) -> Exported {
    for of_entry in chosen.chunk_by(|a, b| a.entry.id == b.entry.id) {
        let entry = &of_entry[0].entry;
        let mut fields = Vec::new();
        for each in of_entry {
            if let Some(field) = entry.content_type.field_by_id(&each.field) {
                fields.push(Wanted::new(field, each.status, each.earlier.clone()));
            }
        }
        export.add(entry, &fields);
    }
    export.finish()
}

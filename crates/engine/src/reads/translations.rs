//! What is missing, outdated and current in a locale.

use std::ops::Range;
use std::sync::Arc;

use fluentcms_core::entry::{Entry, Fallback, TranslationStatus};
use fluentcms_core::interrupt::checkpoint;
use fluentcms_core::item::{EntryId, ItemId};
use fluentcms_core::locale::Locale;
use fluentcms_core::schema::Field;
use fluentcms_store::Db;
use serde::Serialize;
use serde_json::Value;

use crate::line::Line;
use crate::{Engine, Result, Selection, View, compute};

/// How many of an entry's versions that were never live are searched for an earlier source.
const PROPOSED_VERSIONS_SEARCHED: usize = 100;

#[derive(Clone, Default)]
#[non_exhaustive]
pub struct TranslationQuery {
    /// With none, every status.
    pub statuses: Vec<TranslationStatus>,
    /// With none, every type and the files.
    pub slug: Option<String>,
}

/// One localised field of one entry, in one locale.
#[derive(Clone, Serialize)]
#[non_exhaustive]
pub struct ListedTranslation {
    #[serde(rename = "type")]
    pub content_type: String,
    pub key: String,
    pub field: String,
    pub status: TranslationStatus,
    /// The `base_version` of a write by one who has read this source.
    pub version: i64,
    pub source: Value,
    /// What an outdated one was made from.
    pub source_before: Value,
    pub value: Value,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct TranslationCounts {
    pub missing: usize,
    pub outdated: usize,
    pub current: usize,
}

#[non_exhaustive]
pub struct Translations {
    /// Those in the window, by type, key and field.
    pub items: Vec<ListedTranslation>,
    pub total: usize,
    /// Of every status, whichever was asked for.
    pub counts: TranslationCounts,
}

impl TranslationCounts {
    fn count(&mut self, status: TranslationStatus) {
        match status {
            TranslationStatus::Missing => self.missing += 1,
            TranslationStatus::Outdated => self.outdated += 1,
            _ => self.current += 1,
        }
    }
}

impl View {
    /// Gives `visit` each field that has something to translate, by type and key.
    pub fn each_translation(
        &self,
        locale: &Locale,
        slug: Option<&str>,
        visit: &mut dyn FnMut(&Arc<Entry>, &Field, TranslationStatus),
    ) -> Result<()> {
        let selection = slug.map(Selection::of_type).unwrap_or_default();
        for collection in self.selected_collections(&selection)? {
            let fields: Vec<&Field> = collection.content_type.localized_fields().collect();
            if fields.is_empty() {
                continue;
            }
            for entry in collection.entries() {
                checkpoint();
                for field in &fields {
                    if let Some(status) = entry.translation_status(field, locale) {
                        visit(entry, field, status);
                    }
                }
            }
        }
        Ok(())
    }

    /// It takes time in proportion to the translated text.
    pub fn translation_counts(
        &self,
        locale: &Locale,
        slug: Option<&str>,
    ) -> Result<TranslationCounts> {
        let mut counts = TranslationCounts::default();
        self.each_translation(locale, slug, &mut |_, _, status| counts.count(status))?;
        Ok(counts)
    }
}

impl Engine {
    pub async fn translations(
        &self,
        view: View,
        code: &str,
        query: TranslationQuery,
        window: Range<usize>,
    ) -> Result<Translations> {
        let locale = view.site.locales().known_target(code)?.clone();
        let sought = locale.clone();
        let (found, mut listed) = compute(move || find(&view, &sought, &query, window)).await??;
        let published = self.published().await?;
        for (entry, field, status) in found {
            let live = published.entry(&entry.id).unwrap_or(&entry);
            let value = entry.value_in(&field, &locale, Fallback::None);
            listed.items.push(ListedTranslation {
                content_type: entry.id.content_type.to_string(),
                key: entry.id.key.to_string(),
                field: field.name.clone(),
                status,
                version: live.version(),
                source: entry.source(&field).unwrap_or_default().into_owned(),
                source_before: self
                    .source_before(&entry, &field, &locale)
                    .await?
                    .unwrap_or_default(),
                value: value.unwrap_or_default().into_owned(),
            });
        }
        Ok(listed)
    }

    /// What an outdated translation was made from, read under today's type.
    pub async fn source_before(
        &self,
        entry: &Entry,
        field: &Field,
        locale: &Locale,
    ) -> Result<Option<Value>> {
        let is_outdated =
            entry.translation_status(field, locale) == Some(TranslationStatus::Outdated);
        let translation = entry.doc().and_then(|doc| doc.translation(field, locale));
        let Some(translation) = translation.filter(|_| is_outdated) else {
            return Ok(None);
        };
        let mut db = self.0.store.read().await?;
        self.source_with_hash(&mut db, &entry.id, field, translation.source)
            .await
    }

    /// The base value that the field has had with this hash, if it was not empty.
    pub(crate) async fn source_with_hash(
        &self,
        db: &mut Db,
        id: &EntryId,
        field: &Field,
        hash: &str,
    ) -> Result<Option<Value>> {
        let mut candidates = Vec::new();
        for step in Line::of(db, id).await?.steps {
            candidates.extend(step.row.version.map(|number| (step.id, number)));
        }
        let address = ItemId::Entry(id.clone()).to_string();
        let last = db
            .last_version_numbers(&[address])
            .await?
            .into_values()
            .next();
        let proposed = (1..=last.unwrap_or(0))
            .rev()
            .take(PROPOSED_VERSIONS_SEARCHED);
        candidates.extend(proposed.map(|number| (id.clone(), number)));
        for (id, number) in candidates {
            if let Some(version) = self.stored_version(db, &ItemId::Entry(id), number).await?
                && let Some(doc) = version.entry()
                && doc.source_hash(field) == hash
            {
                return Ok(doc.value(field));
            }
        }
        Ok(None)
    }
}

type Found = Vec<(Arc<Entry>, Field, TranslationStatus)>;

fn find(
    view: &View,
    locale: &Locale,
    query: &TranslationQuery,
    window: Range<usize>,
) -> Result<(Found, Translations)> {
    let mut found = Vec::new();
    let mut listed = Translations {
        items: Vec::new(),
        total: 0,
        counts: TranslationCounts::default(),
    };
    view.each_translation(
        locale,
        query.slug.as_deref(),
        &mut |entry, field, status| {
            listed.counts.count(status);
            if query.statuses.is_empty() || query.statuses.contains(&status) {
                if window.contains(&listed.total) {
                    found.push((entry.clone(), field.clone(), status));
                }
                listed.total += 1;
            }
        },
    )?;
    Ok((found, listed))
}

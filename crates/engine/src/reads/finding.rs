//! A person's search of entries, files and redirects: live, in their draft, or new in another set.

use std::collections::HashSet;
use std::sync::Arc;

use fluentcms_core::Code;
use fluentcms_core::address::Resolved;
use fluentcms_core::entry::{Entry, Fallback};
use fluentcms_core::hidden::REDIRECT;
use fluentcms_core::item::{EntryId, normal_key};
use fluentcms_core::media::MEDIA;
use fluentcms_core::scope::Scope;
use fluentcms_core::snapshot::{Collection, Snapshot};
use fluentcms_search::Typed;
use serde_json::Value;

use super::overview::Overview;
use crate::error::refuse;
use crate::search::QUERY_CHARACTERS;
use crate::{Engine, Person, Result, compute};

#[non_exhaustive]
pub struct Found {
    /// The site that holds them.
    pub site: Arc<Snapshot>,
    /// Best first.
    pub entries: Vec<Arc<Entry>>,
    pub has_more_entries: bool,
    pub files: Vec<Arc<Entry>>,
    pub redirects: Vec<Arc<Entry>>,
    /// The words by which they were found, which may allow for a typo.
    pub typed: Typed,
}

impl Found {
    fn is_empty(&self) -> bool {
        self.entries.is_empty() && self.files.is_empty() && self.redirects.is_empty()
    }
}

pub(super) struct Matches {
    /// Best first.
    pub entries: Vec<Arc<Entry>>,
    /// Whether the index has more than it was asked for.
    pub is_cut: bool,
}

impl Engine {
    /// Up to `limit` of each kind.
    pub async fn find(
        &self,
        reader: &Person,
        viewed_set: Option<&str>,
        words: &str,
        limit: usize,
    ) -> Result<Found> {
        let typed = read_words(words)?;
        let overview = Arc::new(self.overview(reader, viewed_set, None).await?);
        let found = self.find_typed(&overview, words, &typed, limit).await?;
        if found.is_empty()
            && let Some(typed) = self.forgiving(&overview, &typed).await?
        {
            return self.find_typed(&overview, words, &typed, limit).await;
        }
        Ok(found)
    }

    /// Only for words that have found nothing, since the index knows no draft or file.
    pub(super) async fn forgiving(
        &self,
        overview: &Overview,
        typed: &Typed,
    ) -> Result<Option<Typed>> {
        let typed = typed.clone();
        let live = overview.live.clone();
        self.ask_index(Scope::UNLIMITED, live, move |index| index.forgiving(&typed))
            .await
    }

    async fn find_typed(
        &self,
        overview: &Arc<Overview>,
        words: &str,
        typed: &Typed,
        limit: usize,
    ) -> Result<Found> {
        let mut matches = self.matches(overview, words, typed, None, limit).await?;
        let has_more_entries = matches.is_cut || matches.entries.len() > limit;
        matches.entries.truncate(limit);
        let site = overview.site.clone();
        let typed = typed.clone();
        compute(move || {
            let named = |slug: &str| {
                let all = site
                    .collection(slug)
                    .into_iter()
                    .flat_map(Collection::entries);
                let found = all.filter(|entry| is_named(&typed, entry));
                found.take(limit).cloned().collect()
            };
            Found {
                entries: matches.entries,
                has_more_entries,
                files: named(MEDIA),
                redirects: named(REDIRECT),
                site,
                typed,
            }
        })
        .await
    }

    /// The index has what is live, and the few entries that differ from that are read one by one.
    pub(super) async fn matches(
        &self,
        overview: &Arc<Overview>,
        words: &str,
        typed: &Typed,
        slug: Option<&str>,
        limit: usize,
    ) -> Result<Matches> {
        let typed = typed.clone();
        let (indexed, total) = self.indexed(&overview.live, &typed, slug, limit).await?;
        let overview = overview.clone();
        let words = words.trim().to_owned();
        let slug = slug.map(str::to_owned);
        compute(move || {
            let site = &overview.site;
            let is_wanted = |own: &str| slug.as_deref().is_none_or(|slug| slug == own);
            let mut collections: Vec<&Collection> = site.collections().collect();
            collections.retain(|collection| is_wanted(&collection.content_type.slug));
            let (named, others): (Vec<_>, Vec<_>) = overview
                .unindexed()
                .partition(|entry| typed.starts_words_of(&[&site.title(entry), &entry.id.key]));

            let mut entries = exactly(site, &collections, &words);
            entries.extend(named);
            if overview.lacks_viewed_set {
                let all = collections
                    .iter()
                    .flat_map(|collection| collection.entries());
                let proposed =
                    all.filter(|entry| entry.published.provenance.published_at.is_none());
                entries.extend(
                    proposed
                        .filter(|entry| typed.names(site, entry))
                        .take(limit),
                );
            }
            let unchanged = indexed.iter().filter(|id| overview.is_as_live(id));
            entries.extend(unchanged.filter_map(|id| site.entry(id)));
            entries.extend(others.into_iter().filter(|entry| typed.finds(site, entry)));

            let mut seen = HashSet::new();
            entries.retain(|entry| is_wanted(&entry.id.content_type) && seen.insert(&entry.id));
            Matches {
                entries: entries.into_iter().cloned().collect(),
                is_cut: total > limit,
            }
        })
        .await
    }

    pub(super) async fn indexed(
        &self,
        live: &Arc<Snapshot>,
        typed: &Typed,
        slug: Option<&str>,
        limit: usize,
    ) -> Result<(Vec<EntryId>, usize)> {
        let typed = typed.clone();
        let slug = slug.map(str::to_owned);
        self.ask_index(Scope::UNLIMITED, live.clone(), move |index| {
            index.find(&typed, slug.as_deref(), limit)
        })
        .await
    }
}

pub(super) fn read_words(words: &str) -> Result<Typed> {
    if words.chars().count() > QUERY_CHARACTERS {
        let message = format!("Search for {QUERY_CHARACTERS} characters at most.");
        return refuse(Code::ArgumentInvalid, message);
    }
    Ok(Typed::new(words))
}

/// The entries whose whole key or address this is.
fn exactly<'a>(
    site: &'a Snapshot,
    collections: &[&Collection],
    words: &str,
) -> Vec<&'a Arc<Entry>> {
    let mut entries = Vec::new();
    if words.contains('/')
        && let Some(Resolved::Entry(entry, _)) = site.resolve(words)
    {
        entries.push(entry);
    }
    let key = normal_key(words);
    for collection in collections {
        entries.extend(site.entry(&EntryId::new(&collection.content_type.slug, &key)));
    }
    entries
}

/// For a file or a redirect, which has no prose: whether the words are in its key or its texts.
pub(super) fn is_named(typed: &Typed, entry: &Entry) -> bool {
    let mut name = entry.id.key.to_string();
    for value in entry.values.values() {
        let parts = value
            .as_array()
            .map_or(std::slice::from_ref(value), Vec::as_slice);
        for text in parts.iter().filter_map(Value::as_str) {
            name.push(' ');
            name.push_str(text);
        }
    }
    for field in entry.content_type.localized_fields() {
        for locale in entry.locales().others() {
            let translation = entry.value_in(field, locale, Fallback::None);
            if let Some(text) = translation.as_deref().and_then(Value::as_str) {
                name.push(' ');
                name.push_str(text);
            }
        }
    }
    typed.is_in_name(&name)
}

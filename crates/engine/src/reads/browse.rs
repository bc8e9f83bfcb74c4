//! A page of one type's entries for a person: by status, words, filters and order.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use fluentcms_core::entry::Entry;
use fluentcms_core::hidden::Class;
use fluentcms_core::item::ItemId;
use fluentcms_core::query::{Query, Window};
use fluentcms_core::settings;
use fluentcms_core::snapshot::{Collection, Snapshot, Update};
use fluentcms_search::Typed;
use serde_json::Value;

use super::finding::{Matches, is_named, read_words};
use super::overview::Overview;
use super::pending::Stage;
use crate::{ChangeSet, Engine, Person, Result, compute};

const MATCHES: usize = 1_000;
const NEWEST_FIRST: &str = "-_published_at";
const EVERYTHING: Window = Window {
    cursor: None,
    offset: 0,
    limit: usize::MAX,
};

/// Which of a type's entries are listed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Shelf {
    /// As the viewed set would leave them, with those that other sets would add.
    #[default]
    All,
    Live,
    /// Those that a set at this stage changes.
    Pending(Stage),
    /// Those that were live once, and those that the viewed set deletes.
    Unpublished,
}

type Test = Box<dyn Fn(&Entry) -> bool + Send + Sync>;

#[derive(Default)]
#[non_exhaustive]
pub struct Browse {
    pub slug: String,
    pub viewed_set: Option<String>,
    pub shelf: Shelf,
    pub words: Option<String>,
    /// Each is as `View::query` takes it, and all must hold.
    pub filters: Vec<Value>,
    /// For what no filter can ask.
    pub test: Option<Test>,
    /// With none, the best match comes first, or else the last change.
    pub sort: Option<String>,
    pub offset: usize,
    pub limit: usize,
}

#[non_exhaustive]
pub struct Browsed {
    /// What the entries' references lead to.
    pub site: Arc<Snapshot>,
    pub entries: Vec<Arc<Entry>>,
    pub total: usize,
    /// How many of the best matches were considered, if there are more.
    pub cut_after: Option<usize>,
    /// The undecided sets that change the type, but are too large or too many to be listed.
    pub left_out: Vec<ChangeSet>,
}

/// How a listing's words choose its entries.
enum Sought {
    Anything,
    Among(Matches),
    ByReading(Typed),
}

impl Engine {
    pub async fn browse(&self, reader: &Person, wish: Browse) -> Result<Browsed> {
        let viewed_set = wish.viewed_set.as_deref();
        let overview = Arc::new(self.overview(reader, viewed_set, Some(&wish.slug)).await?);
        let mut deleted = Vec::new();
        if wish.shelf == Shelf::Unpublished {
            let mut db = self.0.store.read().await?;
            deleted = self.deleted_entries(&mut db, &wish.slug).await?;
        }
        let typed = wish.words.as_deref().map(read_words).transpose()?;
        let wish = Arc::new(wish);
        let browsed = self.browse_typed(&overview, &wish, deleted.clone(), typed.as_ref());
        let browsed = browsed.await?;
        if browsed.total == 0
            && let Some(typed) = &typed
            && let Some(typed) = self.forgiving(&overview, typed).await?
        {
            return self
                .browse_typed(&overview, &wish, deleted, Some(&typed))
                .await;
        }
        Ok(browsed)
    }

    async fn browse_typed(
        &self,
        overview: &Arc<Overview>,
        wish: &Arc<Browse>,
        deleted: Vec<Update>,
        typed: Option<&Typed>,
    ) -> Result<Browsed> {
        let sought = self.sought(overview, wish, typed).await?;
        let overview = overview.clone();
        let wish = wish.clone();
        compute(move || {
            let (site, holder) = match wish.shelf {
                Shelf::All => (&overview.site, overview.site.clone()),
                Shelf::Live if overview.live.collection(&wish.slug).is_some() => {
                    (&overview.live, overview.live.clone())
                }
                _ => (&overview.site, wish.few(&overview, deleted)),
            };
            let (entries, total) =
                wish.page(site, holder.known_collection(&wish.slug)?, &sought)?;
            let is_cut = matches!(&sought, Sought::Among(matches) if matches.is_cut);
            Ok(Browsed {
                site: site.clone(),
                entries,
                total,
                cut_after: is_cut.then_some(MATCHES),
                left_out: overview.left_out.clone(),
            })
        })
        .await?
    }

    async fn sought(
        &self,
        overview: &Arc<Overview>,
        wish: &Browse,
        typed: Option<&Typed>,
    ) -> Result<Sought> {
        let (Some(words), Some(typed)) = (&wish.words, typed) else {
            return Ok(Sought::Anything);
        };
        let slug = wish.slug.as_str();
        Ok(match (Class::of(slug), wish.shelf) {
            (Class::Content, Shelf::All) => Sought::Among(
                self.matches(overview, words, typed, Some(slug), MATCHES)
                    .await?,
            ),
            (Class::Content, Shelf::Live) => {
                let live = &overview.live;
                let (ids, total) = self.indexed(live, typed, Some(slug), MATCHES).await?;
                Sought::Among(Matches {
                    entries: ids
                        .iter()
                        .filter_map(|id| live.entry(id))
                        .cloned()
                        .collect(),
                    is_cut: total > MATCHES,
                })
            }
            _ => Sought::ByReading(typed.clone()),
        })
    }
}

impl Browse {
    /// A site with nothing but the type and the entries of this shelf.
    fn few(&self, overview: &Overview, mut deleted: Vec<Update>) -> Arc<Snapshot> {
        let Overview { site, live, .. } = overview;
        let mut updates = HashMap::new();
        // One that another set would bring back is unpublished until then.
        let restored: HashSet<_> = overview.own_changes().collect();
        deleted.retain(|(item, _)| item.entry().is_none_or(|id| !restored.contains(id)));
        updates.extend(deleted);
        for waiting in &overview.waiting {
            let item = ItemId::Entry(waiting.id.clone());
            let is_here = match self.shelf {
                Shelf::Pending(stage) => waiting.stage == stage,
                Shelf::Unpublished => waiting.is_in_viewed_set && site.item(&item).is_none(),
                Shelf::All | Shelf::Live => false,
            };
            if is_here {
                let published = site.item(&item).or(live.item(&item)).cloned();
                updates.insert(item, published);
            }
        }
        for item in [ItemId::Schema(self.slug.as_str().into()), settings::item()] {
            updates.insert(item.clone(), site.item(&item).cloned());
        }
        let empty = Snapshot::empty(site.public_url());
        Arc::new(empty.with(site.revision, updates.into_iter().collect()))
    }

    fn page(
        &self,
        site: &Snapshot,
        collection: &Collection,
        sought: &Sought,
    ) -> Result<(Vec<Arc<Entry>>, usize)> {
        let sort = self.sort.as_deref().unwrap_or(NEWEST_FIRST);
        let query = |filter: &Value| Query::read(site, collection, filter, sort);
        let first = query(self.filters.first().unwrap_or(&Value::Null))?;
        if self.filters.len() <= 1 && self.test.is_none() && matches!(sought, Sought::Anything) {
            let page = first.page(Window {
                cursor: None,
                offset: self.offset,
                limit: self.limit,
            })?;
            return Ok((page.entries, page.total));
        }

        let mut entries = first.page(EVERYTHING)?.entries;
        for filter in self.filters.iter().skip(1) {
            keep_among(&mut entries, &query(filter)?.page(EVERYTHING)?.entries);
        }
        if let Some(test) = &self.test {
            entries.retain(|entry| test(entry));
        }
        match sought {
            Sought::Anything => {}
            Sought::Among(matches) if self.sort.is_some() => {
                keep_among(&mut entries, &matches.entries);
            }
            Sought::Among(matches) => {
                keep_among(&mut entries, &matches.entries);
                let passing = std::mem::replace(&mut entries, matches.entries.clone());
                keep_among(&mut entries, &passing);
            }
            Sought::ByReading(typed) if Class::of(&self.slug) == Class::Content => {
                entries.retain(|entry| typed.finds(site, entry));
            }
            Sought::ByReading(typed) => entries.retain(|entry| is_named(typed, entry)),
        }
        let total = entries.len();
        let page = entries.into_iter().skip(self.offset).take(self.limit);
        Ok((page.collect(), total))
    }
}

fn keep_among(entries: &mut Vec<Arc<Entry>>, others: &[Arc<Entry>]) {
    let keys: HashSet<&str> = others.iter().map(|entry| &*entry.id.key).collect();
    entries.retain(|entry| keys.contains(&*entry.id.key));
}

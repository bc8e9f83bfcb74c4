//! Search, with an index for each scope and locale that asks, so that none ranks or matches on what it may not
//! read.

use std::sync::Arc;

use fluentcms_core::Code;
use fluentcms_core::scope::Scope;
use fluentcms_core::snapshot::{Collection, Purpose, Snapshot};
use fluentcms_search::{Hit, Index, Search};
use tokio::sync::Mutex;

use crate::cache::{Cache, Weighed};
use crate::error::refuse;
use crate::masks::Sight;
use crate::{Actor, Engine, Error, Result, compute};

pub(crate) const QUERY_CHARACTERS: usize = 200;
pub const SEARCH_DEPTH: usize = 10_000;

type Answer<T> = std::result::Result<T, fluentcms_search::Error>;

/// With the locale that the reader names, if any.
pub(crate) type Indexes = Cache<(Sight, Option<String>, Purpose), Arc<Mutex<Option<Index>>>>;

impl Engine {
    /// A page of the published entries that match, and how many do.
    pub async fn search(&self, actor: &Actor, search: Search) -> Result<(Vec<Hit>, usize)> {
        let view = self.site_view(actor, None).await?;
        if let Some(slug) = &search.content_type {
            view.collection(slug)?;
        }
        self.search_in(actor.scope(), view.site, search).await
    }

    /// The same for the public, without asking the database.
    pub async fn search_published(
        &self,
        site: Arc<Snapshot>,
        search: Search,
    ) -> Result<(Vec<Hit>, usize)> {
        if let Some(slug) = &search.content_type {
            site.known_collection(slug)?;
        }
        self.search_in(Scope::UNLIMITED, site, search).await
    }

    async fn search_in(
        &self,
        scope: &Scope,
        site: Arc<Snapshot>,
        search: Search,
    ) -> Result<(Vec<Hit>, usize)> {
        check_limits(&search)?;
        self.ask_index(scope, site, move |index| index.search(&search))
            .await
    }

    pub(crate) async fn ask_index<T: Send + 'static>(
        &self,
        scope: &Scope,
        site: Arc<Snapshot>,
        ask: impl FnOnce(&Index) -> Answer<T> + Send + 'static,
    ) -> Result<T> {
        let locale = site.named_locale().map(|locale| locale.code().to_owned());
        let reader = (Sight::of(scope), locale, site.purpose());
        let slot = self.0.search.get_or_insert_with(&reader, || {
            let entries = site.collections().map(Collection::entry_count).sum();
            Result::Ok(Weighed {
                value: Arc::default(),
                entries,
            })
        })?;
        let mut slot = slot.value.lock_owned().await;
        let found = compute(move || {
            // Taken out, so that an index that fails half way is not used again.
            let mut index = match slot.take() {
                Some(index) => index,
                None => Index::new()?,
            };
            index.follow(&site)?;
            ask(slot.insert(index))
        });
        found.await?.map_err(|error: fluentcms_search::Error| {
            Error::Internal(format!("the search failed: {error}"))
        })
    }
}

fn check_limits(search: &Search) -> Result<()> {
    if search.query.trim().is_empty() || search.query.chars().count() > QUERY_CHARACTERS {
        let message = format!("Search for 1 to {QUERY_CHARACTERS} characters.");
        return refuse(Code::ArgumentInvalid, message);
    }
    if search.offset > SEARCH_DEPTH {
        let message = format!("Results end after {SEARCH_DEPTH}. Add words to the search.");
        return refuse(Code::LimitExceeded, message);
    }
    Ok(())
}

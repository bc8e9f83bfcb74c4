//! Search, with an index for each scope that asks, so that none ranks or matches on what it may not read.

use std::collections::VecDeque;
use std::sync::Arc;

use fluentcms_core::scope::Scope;
use fluentcms_core::snapshot::Snapshot;
use fluentcms_core::{Code, Fault};
use fluentcms_search::{Hit, Index, Search};
use parking_lot::Mutex;

use crate::{Actor, Engine, Error, Result, compute};

const REMEMBERED: usize = 4;
const QUERY_CHARACTERS: usize = 200;
pub const SEARCH_DEPTH: usize = 10_000;

type Slot = Arc<tokio::sync::Mutex<Option<Index>>>;

#[derive(Default)]
pub(crate) struct Indexes(Mutex<VecDeque<(Scope, Slot)>>);

impl Indexes {
    fn of(&self, scope: &Scope) -> Slot {
        let scope = Scope {
            types: scope.types.clone(),
            deny_fields: scope.deny_fields.clone(),
            ..Scope::default()
        };
        let mut known = self.0.lock();
        let place = known.iter().position(|(each, _)| *each == scope);
        let slot = place
            .and_then(|place| known.remove(place))
            .map(|(_, slot)| slot)
            .unwrap_or_default();
        known.truncate(REMEMBERED - 1);
        known.push_front((scope, slot.clone()));
        slot
    }
}

impl Engine {
    /// A page of the published entries that match, and how many do.
    pub async fn search(&self, actor: &Actor, search: Search) -> Result<(Vec<Hit>, usize)> {
        let view = self.site_view(actor, None).await?;
        search
            .content_type
            .as_deref()
            .map(|slug| view.collection(slug))
            .transpose()?;
        self.search_in(actor.scope(), view.site, search).await
    }

    /// The same for the public, without asking the database.
    pub async fn search_published(
        &self,
        site: Arc<Snapshot>,
        search: Search,
    ) -> Result<(Vec<Hit>, usize)> {
        search
            .content_type
            .as_deref()
            .map(|slug| site.known_collection(slug))
            .transpose()?;
        self.search_in(Scope::UNLIMITED, site, search).await
    }

    async fn search_in(
        &self,
        scope: &Scope,
        site: Arc<Snapshot>,
        search: Search,
    ) -> Result<(Vec<Hit>, usize)> {
        if search.query.trim().is_empty() || search.query.chars().count() > QUERY_CHARACTERS {
            return Err(Fault::of(
                Code::ArgumentInvalid,
                format!("Search for 1 to {QUERY_CHARACTERS} characters."),
            )
            .into());
        }
        if search.offset > SEARCH_DEPTH {
            return Err(Fault::of(
                Code::LimitExceeded,
                format!("Results end after {SEARCH_DEPTH}. Add words to the search."),
            )
            .into());
        }
        let mut slot = self.0.search.of(scope).lock_owned().await;
        let found = compute(move || {
            // Taken out, so that an index that fails half way is not used again.
            let mut index = slot.take().map_or_else(Index::new, Ok)?;
            index.follow(&site)?;
            slot.insert(index).search(&search)
        });
        found.await?.map_err(|error: fluentcms_search::Error| {
            Error::Internal(format!("the search failed: {error}"))
        })
    }
}

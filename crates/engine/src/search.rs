//! Search, with an index for each scope and locale that asks, so that none ranks or matches on what
//! it may not read.

use std::sync::Arc;
use std::time::{Duration, Instant};

use fluentcms_core::Code;
use fluentcms_core::scope::Scope;
use fluentcms_core::snapshot::{Collection, Purpose, Snapshot};
use fluentcms_search::{Filter, Hit, Index, Search};
use jiff::Timestamp;
use parking_lot::Mutex;
use serde_json::Value;

use crate::cache::{self, Cache, Weighed};
use crate::error::refuse;
use crate::masks::Sight;
use crate::turns::Precedence;
use crate::{Actor, Caller, Engine, Result, compute};

pub(crate) const QUERY_CHARACTERS: usize = 200;
pub const SEARCH_DEPTH: usize = 10_000;

/// How often the background looks for a publish. A search that comes sooner does not wait for it.
const LOOKS_EVERY: Duration = Duration::from_millis(50);
/// An index that is behind keeps an old snapshot alive, so it is dropped if nobody asks it.
const KEPT_BEHIND_FOR: Duration = Duration::from_secs(60);

/// With the locale that the reader names, if any.
type Reader = (Sight, Option<String>, Purpose);

pub(crate) struct Indexes {
    /// Apart, so that no other reader's pushes it out.
    public: Arc<Slot>,
    others: Cache<Reader, Arc<Slot>>,
}

impl Default for Indexes {
    fn default() -> Self {
        Self {
            public: Arc::default(),
            others: cache::new(),
        }
    }
}

impl Indexes {
    fn slot_of(&self, scope: &Scope, site: &Snapshot) -> Result<Arc<Slot>> {
        let sight = Sight::of(scope);
        let is_plain = site.purpose() == Purpose::PlainDelivery || site.locales().is_empty();
        if is_plain && sight == Sight::of(Scope::UNLIMITED) {
            return Ok(self.public.clone());
        }
        let locale = site.named_locale().map(|locale| locale.code().to_owned());
        let slot = self
            .others
            .get_or_insert_with(&(sight, locale, site.purpose()), || {
                let entries = site.collections().map(Collection::entry_count).sum();
                Result::Ok(Weighed {
                    value: Arc::default(),
                    entries,
                })
            })?;
        Ok(slot.value)
    }
}

/// The indexes of one kind of reader.
#[derive(Default)]
pub(crate) struct Slot {
    /// Never held for longer than it takes to copy pointers.
    ready: Mutex<Ready>,
    /// Those who lack an index queue here, and all but the first find it made.
    building: Arc<tokio::sync::Mutex<()>>,
}

#[derive(Clone, Default)]
struct Ready {
    /// The newest index, and its site, from which the next one differs.
    site: Arc<Snapshot>,
    index: Arc<Index>,
    /// By its snapshot's serial, for the requests that a publish has overtaken.
    earlier: Option<(u64, Arc<Index>)>,
    asked_at: Option<Instant>,
}

impl Slot {
    fn ready_for(&self, site: &Snapshot) -> Option<Arc<Index>> {
        let mut ready = self.ready.lock();
        ready.asked_at = Some(Instant::now());
        if ready.site.serial() == site.serial() {
            return Some(ready.index.clone());
        }
        let (serial, index) = ready.earlier.as_ref()?;
        (*serial == site.serial()).then(|| index.clone())
    }

    /// `is_live` matters once the database has gone back in time.
    fn build_for(&self, site: Arc<Snapshot>, is_live: bool) -> Arc<Index> {
        let old = self.ready.lock().clone();
        let index = Arc::new(old.index.follow(&old.site, &site));
        let mut ready = self.ready.lock();
        if is_live || site.revision >= old.site.revision {
            ready.earlier = Some((old.site.serial(), old.index.clone()));
            ready.site = site;
            ready.index = index.clone();
        } else {
            ready.earlier = Some((site.serial(), index.clone()));
        }
        index
    }
}

/// A page of hits, and how many there are.
#[non_exhaustive]
pub struct Searched {
    pub hits: Vec<Hit>,
    pub total: usize,
    /// Its filter uses `now`, so it may change while the site does not.
    pub reads_clock: bool,
}

impl Searched {
    fn new((hits, total): (Vec<Hit>, usize), reads_clock: bool) -> Self {
        Self {
            hits,
            total,
            reads_clock,
        }
    }
}

impl Engine {
    /// A page of the published entries that match, and how many do.
    pub async fn search(&self, actor: &Actor, search: Search) -> Result<(Vec<Hit>, usize)> {
        let found = self.search_where(actor, search, None).await?;
        Ok((found.hits, found.total))
    }

    /// The same for the public, without asking the database.
    pub async fn search_published(
        &self,
        site: Arc<Snapshot>,
        search: Search,
    ) -> Result<(Vec<Hit>, usize)> {
        let found = self.search_published_where(site, search, None, Timestamp::now());
        found.await.map(|found| (found.hits, found.total))
    }

    /// As [`Self::search`], among the entries that pass a list's filter.
    pub async fn search_where(
        &self,
        actor: &Actor,
        search: Search,
        filter: Option<Value>,
    ) -> Result<Searched> {
        let view = self.site_view(actor, None).await?;
        if let Some(slug) = &search.content_type {
            view.collection(slug)?;
        }
        let now = Timestamp::now();
        self.search_in(actor.scope(), view.site, search, filter, now)
            .await
    }

    /// The same for the public, with the time that `now` stands for in the filter.
    pub async fn search_published_where(
        &self,
        site: Arc<Snapshot>,
        search: Search,
        filter: Option<Value>,
        now: Timestamp,
    ) -> Result<Searched> {
        if let Some(slug) = &search.content_type {
            site.known_collection(slug)?;
        }
        self.search_in(Scope::UNLIMITED, site, search, filter, now)
            .await
    }

    async fn search_in(
        &self,
        scope: &Scope,
        site: Arc<Snapshot>,
        search: Search,
        filter: Option<Value>,
        now: Timestamp,
    ) -> Result<Searched> {
        check_limits(&search)?;
        let index = self.index_of(scope, site.clone()).await?;
        let Some(filter) = filter else {
            let found = match index.search_if_quick(&search) {
                Some(found) => found,
                None => compute(move || index.search(&search)).await?,
            };
            return Ok(Searched::new(found, false));
        };
        compute(move || {
            let filter = Filter::read(&site, search.content_type.as_deref(), &filter, now)?;
            let found = index.search_among(&search, |id| filter.passes(id));
            Ok(Searched::new(found, filter.reads_clock))
        })
        .await?
    }

    pub(crate) async fn ask_index<T: Send + 'static>(
        &self,
        scope: &Scope,
        site: Arc<Snapshot>,
        ask: impl FnOnce(&Index) -> T + Send + 'static,
    ) -> Result<T> {
        let index = self.index_of(scope, site).await?;
        compute(move || ask(&index)).await
    }

    async fn index_of(&self, scope: &Scope, site: Arc<Snapshot>) -> Result<Arc<Index>> {
        let slot = self.0.search.slot_of(scope, &site)?;
        let caller = if Arc::ptr_eq(&slot, &self.0.search.public) {
            Caller::system()
        } else {
            Caller::current()
        };
        if let Some(index) = slot.ready_for(&site) {
            return Ok(index);
        }
        let turn = slot.building.clone().lock_owned().await;
        if let Some(index) = slot.ready_for(&site) {
            return Ok(index);
        }
        let is_live = self
            .snapshot()
            .is_some_and(|live| live.revision == site.revision);
        let building = compute(move || {
            let _turn = turn;
            slot.build_for(site, is_live)
        });
        // Others wait for it, so it neither queues behind its asker's own work nor ends with it.
        let shared = caller.run(async {
            let _precedence = Precedence::take();
            building.await
        });
        tokio::spawn(shared).await?
    }

    /// For as long as it is polled, keeps the public's index ready for the published site. Those of
    /// locales and of the desk follow too, once they have been asked for.
    pub async fn keep_search_ready(&self) {
        let mut followed = None;
        loop {
            tokio::time::sleep(LOOKS_EVERY).await;
            let Some(live) = self.snapshot() else {
                continue;
            };
            if followed.replace(live.serial()) == Some(live.serial()) {
                self.drop_stale_indexes(&live);
                continue;
            }
            for site in self.sites_to_index(&live) {
                if let Err(error) = self.index_of(Scope::UNLIMITED, site).await {
                    tracing::warn!("the next search must build its index, since {error}");
                }
            }
        }
    }

    fn sites_to_index(&self, live: &Arc<Snapshot>) -> Vec<Arc<Snapshot>> {
        let mut sites = vec![live.seen_in(None, Purpose::PlainDelivery)];
        let unlimited = Sight::of(Scope::UNLIMITED);
        for ((sight, code, purpose), _) in self.0.search.others.iter() {
            let locale = code.as_deref().and_then(|code| live.locales().find(code));
            if sight == unlimited && locale.is_some() == code.is_some() {
                sites.push(live.seen_in(locale, purpose));
            }
        }
        sites
    }

    fn drop_stale_indexes(&self, live: &Snapshot) {
        self.0.search.others.retain(|_, slot| {
            let mut ready = slot.value.ready.lock();
            let is_idle = ready
                .asked_at
                .is_some_and(|at| at.elapsed() > KEPT_BEHIND_FOR);
            if is_idle {
                ready.earlier = None;
            }
            let is_building = slot.value.building.try_lock().is_err();
            is_building || !is_idle || ready.site.revision == live.revision
        });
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

//! The site as front ends read it other than now: at an earlier revision, or as a set would leave
//! it.

use std::sync::Arc;
use std::time::Instant;

use fluentcms_core::Code;
use fluentcms_core::changes::{Changed, LocaleChanges};

use fluentcms_core::snapshot::Snapshot;
use jiff::{SignedDuration, Timestamp};
use quick_cache::sync::Cache;
use serde_json::{Value, json};

use super::forecast::ForecastKey;
use crate::audit::published_at;
use crate::error::refuse;
use crate::memo::{Built, Memo};
use crate::turns::Lane;
use crate::{ChangeSet, Engine, Result, compute, now};

const REVISION_KEPT_FOR: SignedDuration = SignedDuration::from_mins(15);

/// An edition is not measured, so each counts as this many entries.
pub(super) const EDITION_ENTRIES: usize = 25_000;

type GuardedKey = (Option<String>, u64, u64);

/// Each key holds everything that decides its value.
pub(crate) struct Editions {
    /// By era and revision, with when the next one replaced it.
    earlier: Memo<(u64, i64), (Arc<Snapshot>, Timestamp)>,
    /// By the set that it previews, if any, and the serials of a snapshot and of the one whose
    /// private fields it keeps.
    guarded: Memo<GuardedKey, Arc<Snapshot>>,
    /// By the revision that they start from, and the serial of the site that they lead to.
    changes: Memo<(i64, u64), Arc<Vec<LocaleChanges>>>,
    pub(super) forecasts: Memo<ForecastKey, Arc<Snapshot>>,
    /// By era and set.
    attributions: Cache<(u64, String), Arc<Value>>,
    /// Each kind has its own, so that a site's build does not wait for the readers of changes.
    rewinding: Lane,
    comparing: Lane,
    pub(super) forecasting: Lane,
}

impl Default for Editions {
    fn default() -> Self {
        Self {
            earlier: Memo::default(),
            guarded: Memo::default(),
            changes: Memo::default(),
            forecasts: Memo::default(),
            attributions: Cache::new(2_000),
            rewinding: Lane::default(),
            comparing: Lane::default(),
            forecasting: Lane::default(),
        }
    }
}

impl Editions {
    pub fn forget_idle(&self, live: &Snapshot, now: Instant) {
        self.earlier.forget_idle(live, now);
        self.guarded.forget_idle(live, now);
        self.changes.forget_idle(live, now);
        self.forecasts.forget_idle(live, now);
    }
}

impl Engine {
    pub async fn edition_at(&self, revision: i64) -> Result<Arc<Snapshot>> {
        let current = self.reaching(revision).await?;
        if revision == current.revision {
            return Ok(current);
        }
        let editions = &self.0.editions;
        let rewound = async {
            let mut db = self.0.store.read().await?;
            let replaced_at = published_at(&mut db, revision + 1)
                .await?
                .unwrap_or_default();
            check_still_kept(revision, replaced_at, &current)?;
            let site = self.rewind(&mut db, current.clone(), revision).await?;
            Ok(Built {
                value: (site.clone(), replaced_at),
                site,
                entries: EDITION_ENTRIES,
            })
        };
        let key = (self.0.live.era(), revision);
        let lane = Some(&editions.rewinding);
        let (site, replaced_at) = editions.earlier.get_or_build(&key, lane, rewound).await?;
        check_still_kept(revision, replaced_at, &current)?;
        self.guarded(None, site, current).await
    }

    pub async fn edition_after(&self, change_set_id: &str) -> Result<Arc<Snapshot>> {
        let mut db = self.0.store.read().await?;
        let set = ChangeSet::load(&mut db, change_set_id).await?;
        if !set.state.is_undecided() {
            return refuse(
                Code::ChangeSetGone,
                format!(
                    "The set is {}, so it has no preview. Leave out `change_set`.",
                    set.state.name()
                ),
            );
        }
        let proposal = self.proposal(&mut db, &set).await?;
        drop(db);
        self.guarded(
            Some(set.id),
            proposal.after.clone(),
            proposal.before.clone(),
        )
        .await
    }

    /// The present revision, and what has changed after revision `since`.
    pub async fn changes_since(&self, since: i64) -> Result<(i64, Arc<Vec<Changed>>)> {
        let (revision, changes) = self.locale_changes_since(since).await?;
        let changes = changes.iter().map(|change| change.changed.clone());
        Ok((revision, Arc::new(changes.collect())))
    }

    /// The same, with the locales in which each has changed.
    pub async fn locale_changes_since(&self, since: i64) -> Result<(i64, Arc<Vec<LocaleChanges>>)> {
        let current = self.reaching(since).await?;
        if since == current.revision {
            return Ok((since, Arc::default()));
        }
        let editions = &self.0.editions;
        let found = async {
            let new = current.clone();
            let old = if since == 0 {
                Arc::default()
            } else {
                let mut db = self.0.store.read().await?;
                self.rewind(&mut db, new.clone(), since).await?
            };
            let changes = compute(move || new.locale_changes_since(&old)).await?;
            Ok(Built {
                entries: changes.len(),
                value: Arc::new(changes),
                site: current.clone(),
            })
        };
        let key = (since, current.serial());
        let lane = Some(&editions.comparing);
        let changes = editions.changes.get_or_build(&key, lane, found).await?;
        Ok((current.revision, changes))
    }

    /// `{reviewers, sources}` of a set.
    pub async fn attribution(&self, change_set_id: &str) -> Result<Arc<Value>> {
        // What a forecast brings back belongs to no set yet.
        if change_set_id.is_empty() {
            return Ok(Arc::new(json!({"reviewers": [], "sources": []})));
        }
        let key = (self.0.live.era(), change_set_id.to_owned());
        let attributions = &self.0.editions.attributions;
        if let Some(known) = attributions.get(&key) {
            return Ok(known);
        }
        let set = ChangeSet::load(&mut self.0.store.read().await?, change_set_id).await?;
        let reviewers: Vec<&str> = set
            .approvals()
            .iter()
            .map(|approval| approval.by.name.as_str())
            .collect();
        let attribution = Arc::new(json!({"reviewers": reviewers, "sources": set.sources}));
        if !set.state.is_undecided() {
            attributions.insert(key, attribution.clone());
        }
        Ok(attribution)
    }

    /// The published site, at or past a revision that another server may have named a moment ago.
    async fn reaching(&self, revision: i64) -> Result<Arc<Snapshot>> {
        let site = match self.snapshot().filter(|site| site.revision >= revision) {
            Some(site) => site,
            None => self.catch_up(&mut self.0.store.read().await?).await?,
        };
        if site.revision < revision {
            return refuse(
                Code::RevisionNotFound,
                format!(
                    "There is no revision {revision}. The site is at {}.",
                    site.revision
                ),
            );
        }
        Ok(site)
    }

    pub(super) async fn guarded(
        &self,
        set_id: Option<String>,
        site: Arc<Snapshot>,
        current: Arc<Snapshot>,
    ) -> Result<Arc<Snapshot>> {
        let key = (set_id, site.serial(), current.serial());
        let known = &self.0.editions.guarded;
        let guarding = async {
            // Each earlier preview of the set holds another copy of all that it writes.
            known.forget(|other| other.0.is_some() && other.0 == key.0);
            let guarded = compute(move || Arc::new(site.as_private_as(&current))).await?;
            Ok(Built {
                value: guarded.clone(),
                site: guarded,
                entries: EDITION_ENTRIES,
            })
        };
        known.get_or_build(&key, None, guarding).await
    }
}

fn check_still_kept(revision: i64, replaced_at: Timestamp, current: &Snapshot) -> Result<()> {
    if now().duration_since(replaced_at) <= REVISION_KEPT_FOR {
        return Ok(());
    }
    let message = format!(
        "Revision {revision} was replaced over 15 minutes ago. Start again from {}.",
        current.revision
    );
    refuse(Code::RevisionGone, message)
}

//! Keeps this process's snapshot in step with the database.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use arc_swap::ArcSwapOption;
use fluentcms_core::item::{Doc, ItemId, Published, Version};
use fluentcms_core::snapshot::{Snapshot, Update};
use fluentcms_store::{Db, LoadedPublication, StoredDoc};
use parking_lot::Mutex;

use crate::{Engine, Result, compute};

/// How often a server looks for other processes' publishes.
const POLL: Duration = Duration::from_millis(25);
const POLLS_PER_TOKEN_POLL: usize = 4;
/// Tool calls that come this close together share one look at the database.
const FRESH_FOR: Duration = Duration::from_millis(2);

#[derive(Default)]
pub(crate) struct Live {
    snapshot: ArcSwapOption<Snapshot>,
    checked_at: Mutex<Option<Instant>>,
    /// Taken while holding a connection, never the other way round.
    loading: tokio::sync::Mutex<()>,
}

impl Live {
    /// Installs a committed snapshot, unless a later one is there already.
    pub fn install(&self, snapshot: &Arc<Snapshot>) {
        self.snapshot.rcu(|current| match current {
            Some(current) if current.revision >= snapshot.revision => Some(current.clone()),
            _ => Some(snapshot.clone()),
        });
    }
}

impl Engine {
    /// The newest snapshot that this process holds, if it has loaded one. It never waits.
    pub fn snapshot(&self) -> Option<Arc<Snapshot>> {
        self.0.live.snapshot.load_full()
    }

    /// The site as it is published now.
    pub async fn published(&self) -> Result<Arc<Snapshot>> {
        let is_fresh = self
            .0
            .live
            .checked_at
            .lock()
            .is_some_and(|at| at.elapsed() < FRESH_FOR);
        match self.snapshot() {
            Some(snapshot) if is_fresh => Ok(snapshot),
            _ => self.catch_up(&mut self.0.store.read().await?).await,
        }
    }

    /// Follows other processes' publishes for as long as it is polled.
    pub async fn follow(&self) {
        let mut failing = false;
        for round in (0..POLLS_PER_TOKEN_POLL).cycle() {
            tokio::time::sleep(POLL).await;
            let outcome = if round == 0 {
                self.refresh_tokens().await
            } else {
                Ok(())
            }
            .and(self.published().await);
            if let (Err(error), false) = (&outcome, failing) {
                tracing::warn!("serving the last revision loaded, since {error}");
            }
            failing = outcome.is_err();
        }
    }

    pub(crate) async fn catch_up(&self, db: &mut Db) -> Result<Arc<Snapshot>> {
        let (live, asked) = (&self.0.live, Instant::now());
        let revision = db.revision().await?;
        let reached = || {
            self.snapshot()
                .filter(|snapshot| snapshot.revision >= revision)
        };
        let _loading = if reached().is_none() {
            Some(live.loading.lock().await)
        } else {
            None
        };
        let snapshot = match reached() {
            Some(snapshot) => snapshot,
            None => {
                let old = self
                    .snapshot()
                    .unwrap_or_else(|| Arc::new(Snapshot::empty(&self.settings().public_url)));
                let updates = self.updates_between(db, old.revision, revision).await?;
                let new = compute(move || Arc::new(old.with(revision, updates))).await?;
                live.install(&new);
                new
            }
        };
        *live.checked_at.lock() = Some(asked);
        Ok(snapshot)
    }

    /// The site as it was at an earlier revision. The work grows with what has been published since.
    pub(crate) async fn rewind(
        &self,
        db: &mut Db,
        site: Arc<Snapshot>,
        revision: i64,
    ) -> Result<Arc<Snapshot>> {
        let items = db.items_published_after(revision).await?;
        let (rows, engine) = (db.published_at(revision, &items).await?, self.clone());
        compute(move || {
            let mut earlier: HashMap<ItemId, Option<Published>> =
                engine.updates(rows)?.into_iter().collect();
            for item in items {
                earlier.entry(item.parse()?).or_default();
            }
            Ok(Arc::new(site.with(revision, earlier.into_iter().collect())))
        })
        .await?
    }

    pub(crate) async fn updates_between(
        &self,
        db: &mut Db,
        since: i64,
        until: i64,
    ) -> Result<Vec<Update>> {
        db.published_between(since, until, |row| self.update(row))
            .await?
            .into_iter()
            .collect()
    }

    pub(crate) fn updates(&self, rows: Vec<LoadedPublication>) -> Result<Vec<Update>> {
        rows.into_iter().map(|row| self.update(row)).collect()
    }

    fn update(&self, (row, stored): LoadedPublication) -> Result<Update> {
        let (item, provenance) = (row.item.parse()?, serde_json::from_str(&row.provenance)?);
        let version = self.decode(&item, stored)?;
        Ok((
            item,
            version.map(|version| Published {
                version,
                provenance,
            }),
        ))
    }

    pub(crate) fn decode(
        &self,
        item: &ItemId,
        stored: Option<StoredDoc>,
    ) -> Result<Option<Version>> {
        let Some(StoredDoc {
            number,
            change_set_id,
            doc,
        }) = stored
        else {
            return Ok(None);
        };
        let doc = Doc::decode(
            item,
            &doc,
            &self.settings().field_types,
            &self.settings().check_types,
        )?;
        Ok(Some(Version {
            number,
            change_set: change_set_id.into(),
            doc,
        }))
    }

    pub(crate) async fn stored_version(
        &self,
        db: &mut Db,
        item: &ItemId,
        number: i64,
    ) -> Result<Option<Version>> {
        let row = db.version(&item.to_string(), number).await?;
        self.decode(
            item,
            row.map(|row| StoredDoc {
                number,
                change_set_id: row.change_set_id,
                doc: row.doc,
            }),
        )
    }
}

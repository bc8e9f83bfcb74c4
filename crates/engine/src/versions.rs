//! Reads stored versions and publications as items.

use std::collections::HashMap;
use std::sync::Arc;

use fluentcms_core::interrupt::checkpoint;
use fluentcms_core::item::{Doc, ItemId, Published, Version};
use fluentcms_core::snapshot::{Snapshot, Update};
use fluentcms_store::{Db, PublishedItem, StoredDoc};

use crate::stored::decode_provenance;
use crate::{Engine, Result, compute, former_paths};

impl Engine {
    /// The site as it was at an earlier revision. The work grows with what has been published
    /// since.
    pub(crate) async fn rewind(
        &self,
        db: &mut Db,
        site: Arc<Snapshot>,
        revision: i64,
    ) -> Result<Arc<Snapshot>> {
        let mut items = db.items_published_after(revision).await?;
        items.sort_unstable();
        items.dedup();
        let rows = db.published_at(revision, &items).await?;
        let engine = self.clone();
        let site = former_paths::rewound(db, Snapshot::clone(&site), revision).await?;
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

    pub(crate) async fn live_updates(&self, db: &mut Db) -> Result<Vec<Update>> {
        let mut updates = Vec::new();
        db.live_items(|row| updates.push(self.update(row))).await?;
        updates.into_iter().collect()
    }

    pub(crate) async fn updates_between(
        &self,
        db: &mut Db,
        since: i64,
        until: i64,
    ) -> Result<Vec<Update>> {
        let mut updates = Vec::new();
        db.published_between(since, until, |row| updates.push(self.update(row)))
            .await?;
        updates.into_iter().collect()
    }

    pub(crate) fn updates(&self, rows: Vec<PublishedItem>) -> Result<Vec<Update>> {
        let mut updates = Vec::with_capacity(rows.len());
        for row in rows {
            checkpoint();
            updates.push(self.update(row)?);
        }
        Ok(updates)
    }

    fn update(&self, row: PublishedItem) -> Result<Update> {
        let item = row.item.parse()?;
        let provenance = decode_provenance(&row.provenance)?;
        let version = self.decode(&item, row.doc)?;
        let published = version.map(|version| Published {
            version,
            provenance,
        });
        Ok((item, published))
    }

    pub(crate) fn decode(
        &self,
        item: &ItemId,
        stored: Option<StoredDoc>,
    ) -> Result<Option<Version>> {
        let Some(stored) = stored else {
            return Ok(None);
        };
        let settings = self.settings();
        let doc = Doc::decode(
            item,
            &stored.doc,
            &settings.field_types,
            &settings.check_types,
        )?;
        Ok(Some(Version {
            number: stored.number,
            change_set: stored.change_set_id.into(),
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
        let stored = row.map(|row| StoredDoc {
            number,
            change_set_id: row.change_set_id,
            doc: row.doc,
        });
        self.decode(item, stored)
    }
}

//! The entries that were live once, and are no longer.

use std::collections::HashSet;
use std::sync::Arc;

use fluentcms_core::item::{EntryId, ItemId};
use fluentcms_core::snapshot::Update;
use fluentcms_store::Db;

use crate::stored::StoredNote;
use crate::{Engine, Result, View, compute};

impl Engine {
    /// A view in which the type has just those entries, each as it was last, and with the time of
    /// its delete as that of its publish. One that has only been moved is not among them.
    pub async fn unpublished_view(&self, view: View, slug: &str) -> Result<View> {
        let schema = view.collection(slug)?.published.clone();
        let mut db = self.0.store.read().await?;
        let mut gone = self.deleted_entries(&mut db, slug).await?;
        drop(db);
        gone.retain(|(item, _)| view.whole.item(item).is_none());
        let item = ItemId::Schema(slug.into());
        compute(move || {
            let revision = view.site.revision;
            let emptied = view.site.with(revision, vec![(item.clone(), None)]);
            gone.push((item, Some(schema)));
            View {
                site: Arc::new(emptied.with(revision, gone)),
                ..view
            }
        })
        .await
    }

    pub(super) async fn deleted_entries(&self, db: &mut Db, slug: &str) -> Result<Vec<Update>> {
        let prefix = ItemId::Entry(EntryId::new(slug, "")).to_string();
        let mut moved = HashSet::new();
        for row in db.noted_operations_under(&prefix).await? {
            if let Some(StoredNote::MovedFrom(key)) = StoredNote::of(&row)? {
                moved.insert((row.change_set_id, format!("{prefix}{key}")));
            }
        }
        let mut rows = Vec::new();
        for (set, row) in db.deleted_items(&prefix).await? {
            if !moved.contains(&(set, row.item.clone())) {
                rows.push(row);
            }
        }
        self.updates(rows)
    }
}

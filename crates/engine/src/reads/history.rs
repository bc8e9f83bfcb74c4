//! Who changed an entry, why, and from what source.

use fluentcms_core::entry::Entry;
use fluentcms_core::item::{EntryId, ItemId, Published, normal_key};
use fluentcms_core::proposal::{Change, Kind, entry_changes};
use jiff::Timestamp;
use serde::Serialize;

use crate::stored::decode_provenance;
use crate::{Actor, ActorKind, ActorRef, ChangeSet, Engine, Result};

#[derive(Serialize)]
pub struct HistoryItem {
    /// Absent for a delete.
    pub version: Option<i64>,
    pub kind: Kind,
    pub revision: i64,
    pub published_at: Option<Timestamp>,
    pub change_set_id: String,
    pub by: ActorRef,
    pub approved_by: Vec<ActorRef>,
    pub rationale: String,
    pub sources: Vec<String>,
    pub changes: Vec<Change>,
}

pub struct HistoryQuery<'a> {
    pub slug: &'a str,
    pub key: &'a str,
    /// Only the publishes that changed this field.
    pub field: Option<&'a str>,
    pub skip: usize,
    pub limit: usize,
}

impl Engine {
    /// A page of an entry's publishes, newest first, and how many there are. A deleted entry has a history too.
    pub async fn entry_history(
        &self,
        actor: &Actor,
        query: HistoryQuery<'_>,
    ) -> Result<(Vec<HistoryItem>, usize)> {
        let view = self.site_view(actor, None).await?;
        let content_type = view.collection(query.slug)?.content_type.clone();
        let field = query
            .field
            .map(|name| view.field(query.slug, name))
            .transpose()?;
        let id = EntryId::new(query.slug, &normal_key(query.key));
        let (item, mut db) = (ItemId::Entry(id.clone()), self.0.store.read().await?);
        let mut rows = db.publications_of(&item.to_string()).await?;
        if rows.is_empty() {
            view.entry(query.slug, query.key)?;
        }
        let (mut items, mut total) = (Vec::new(), 0);
        while let Some(row) = rows.pop() {
            let is_on_page = total >= query.skip && items.len() < query.limit;
            if !is_on_page && field.is_none() {
                total += 1;
                continue;
            }
            let mut sides = Vec::new();
            for number in [row.previous_version, row.version] {
                let version = self
                    .stored_version(&mut db, &item, number.unwrap_or(0))
                    .await?;
                let published = version.map(|version| Published {
                    version,
                    provenance: Default::default(),
                });
                sides.push(
                    published.map(|published| {
                        Entry::new(id.key.clone(), content_type.clone(), published)
                    }),
                );
            }
            let changes = entry_changes(sides[0].as_ref(), sides[1].as_ref(), |each| {
                field.is_none_or(|field| field.id == each.id)
            });
            if field.is_some() && changes.is_empty() {
                continue;
            }
            total += 1;
            if !is_on_page {
                continue;
            }
            let set = ChangeSet::load(&mut db, &row.change_set_id).await?;
            let approved_by = set
                .approvals()
                .iter()
                .map(|approval| approval.by.clone())
                .collect();
            let set = set.shown_to(actor);
            let stored = db.version(&row.item, row.version.unwrap_or(0)).await?;
            let author = stored
                .map(|stored| ActorRef::decode(&stored.author))
                .transpose()?;
            items.push(HistoryItem {
                version: row.version,
                kind: Kind::between(row.previous_version, row.version),
                revision: row.revision,
                published_at: decode_provenance(&row.provenance)?.published_at,
                by: author
                    .filter(|author| author.kind != ActorKind::System)
                    .unwrap_or_else(|| set.initiator.clone()),
                approved_by,
                change_set_id: set.id,
                rationale: set.rationale,
                sources: set.sources,
                changes,
            });
        }
        Ok((items, total))
    }
}

//! Who changed an entry, why, and from what source.

use fluentcms_core::entry::Entry;
use fluentcms_core::item::{EntryId, ItemId, Published, normal_key};
use fluentcms_core::proposal::{Change, Kind, entry_changes};
use fluentcms_store::Db;
use jiff::Timestamp;
use serde::Serialize;

use crate::line::{Line, Step};
use crate::stored::decode_provenance;
use crate::{Actor, ActorKind, ActorRef, ChangeSet, Engine, Result, View};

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
    /// A page of an entry's publishes, newest first, and how many there are. A deleted entry has a
    /// history too, and a moved one keeps what it had under earlier keys.
    pub async fn entry_history(
        &self,
        actor: &Actor,
        query: HistoryQuery<'_>,
    ) -> Result<(Vec<HistoryItem>, usize)> {
        let view = self.site_view(actor, None).await?;
        view.collection(query.slug)?;
        let only = self.locale_among(view.site.locales())?;
        let is_narrowed = query.field.is_some() || only.is_some();
        let field = match query.field {
            Some(name) => Some(view.field(query.slug, name)?),
            None => None,
        };
        let id = EntryId::new(query.slug, &normal_key(query.key));
        let mut db = self.0.store.read().await?;
        let steps = Line::of(&mut db, &id).await?.steps;
        if steps.is_empty() {
            view.entry(query.slug, query.key)?;
        }
        let mut items = Vec::new();
        let mut total = 0;
        for step in steps {
            let is_on_page = total >= query.skip && items.len() < query.limit;
            if !is_on_page && !is_narrowed {
                total += 1;
                continue;
            }
            let (previous_id, previous_version) = &step.previous;
            let before = self
                .entry_at(&mut db, &view, previous_id, *previous_version)
                .await?;
            let after = self
                .entry_at(&mut db, &view, &step.id, step.row.version)
                .await?;
            let mut changes = entry_changes(before.as_ref(), after.as_ref(), |changed| {
                field.is_none_or(|field| field.id == changed.id)
            });
            changes.retain(|change| only.is_none_or(|locale| change.locale() == locale.tag()));
            if *previous_id != step.id && !is_narrowed {
                changes.insert(0, key_change(previous_id, &step.id));
            }
            if is_narrowed && changes.is_empty() {
                continue;
            }
            total += 1;
            if is_on_page {
                items.push(history_item(&mut db, actor, step, changes).await?);
            }
        }
        Ok((items, total))
    }

    /// One side of a publish, read under the view's schema.
    async fn entry_at(
        &self,
        db: &mut Db,
        view: &View,
        id: &EntryId,
        number: Option<i64>,
    ) -> Result<Option<Entry>> {
        let item = ItemId::Entry(id.clone());
        let Some(version) = self.stored_version(db, &item, number.unwrap_or(0)).await? else {
            return Ok(None);
        };
        let published = Published {
            version,
            provenance: Default::default(),
        };
        Ok(view.site.read(id, published))
    }
}

fn key_change(from: &EntryId, to: &EntryId) -> Change {
    Change {
        path: "_key".to_owned(),
        before: (*from.key).into(),
        after: (*to.key).into(),
        fact: None,
    }
}

async fn history_item(
    db: &mut Db,
    actor: &Actor,
    step: Step,
    changes: Vec<Change>,
) -> Result<HistoryItem> {
    let row = step.row;
    let (_, previous_version) = step.previous;
    let set = ChangeSet::load(db, &row.change_set_id).await?;
    let approved_by = set
        .approvals_for_type(&step.id.content_type)
        .iter()
        .map(|approval| approval.by.clone())
        .collect();
    let set = set.shown_to(actor);
    let mut by = set.initiator;
    if let Some(stored) = db.version(&row.item, row.version.unwrap_or(0)).await? {
        let author = ActorRef::decode(&stored.author)?;
        if author.kind != ActorKind::System {
            by = author;
        }
    }
    Ok(HistoryItem {
        version: row.version,
        kind: Kind::between(previous_version, row.version),
        revision: row.revision,
        published_at: decode_provenance(&row.provenance)?.published_at,
        by,
        approved_by,
        change_set_id: set.id,
        rationale: set.rationale,
        sources: set.sources,
        changes,
    })
}

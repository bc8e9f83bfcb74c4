//! What went live with no person's review: by a routing rule, or outside a sample.

use std::cmp::Reverse;
use std::sync::Arc;

use fluentcms_core::entry::EntryDoc;
use fluentcms_core::item::{EntryId, ItemId};
use fluentcms_core::locale::Slot;
use fluentcms_core::media::MEDIA;
use fluentcms_core::proposal::Kind;
use fluentcms_core::schema::FieldId;
use fluentcms_core::snapshot::Snapshot;
use fluentcms_core::state::State;
use fluentcms_store::{Db, PublicationRow, SetFilter};
use jiff::Timestamp;
use serde::Serialize;

use crate::stored::decode_provenance;
use crate::{ActorRef, ChangeSet, Engine, Result};

#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct UnreviewedQuery {
    pub from: Option<Timestamp>,
    /// The first moment that is left out.
    pub until: Option<Timestamp>,
    /// A type's slug, or `media`.
    pub slug: Option<String>,
    pub limit: Option<usize>,
}

/// One item in one publish.
#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct Unreviewed {
    pub item: ItemId,
    #[serde(rename = "type")]
    pub content_type: String,
    pub key: String,
    pub kind: Kind,
    /// Absent for a delete.
    pub version: Option<i64>,
    /// The fields that this publish changed, by their present names.
    pub fields: Vec<String>,
    /// The codes of the locales that it changed, on a site that has any.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub locales: Vec<String>,
    /// A value that it wrote is live, and no person has approved that field since.
    pub still_unreviewed: bool,
    pub revision: i64,
    pub published_at: Timestamp,
    pub change_set_id: String,
    pub by: ActorRef,
    /// `auto_publish`, or `outside_sample`.
    pub reason: &'static str,
    /// The routing rule that allowed it.
    pub rule: Option<String>,
}

impl Engine {
    /// Newest first.
    pub async fn unreviewed(&self, query: &UnreviewedQuery) -> Result<Vec<Unreviewed>> {
        let mut db = self.0.store.read().await?;
        let site = self.catch_up(&mut db).await?;
        let mut found = Vec::new();
        for set in sets_not_read_in_full(&mut db).await? {
            let Some(revision) = set.revision else {
                continue;
            };
            let Some(at) = published_at(&mut db, revision).await? else {
                continue;
            };
            if !query.spans(at) {
                continue;
            }
            let mut items = Vec::new();
            for address in db.operation_items(&set.id).await? {
                items.push(address.parse::<ItemId>()?);
            }
            let reviewed = set.reviewed(items.iter());
            let mut rows = db.publications_in(revision, i64::MAX).await?;
            rows.sort_by(|a, b| a.item.cmp(&b.item));
            for row in rows {
                let item: ItemId = row.item.parse()?;
                if query.limit == Some(found.len()) {
                    return Ok(found);
                }
                if reviewed.covers(&item) || !query.wants(&item) {
                    continue;
                }
                let described = self
                    .describe_unreviewed(&mut db, &site, &set, row, at)
                    .await?;
                if let Some(unreviewed) = described {
                    found.push(unreviewed);
                }
            }
        }
        // A mistyped slug must not read as "nothing went unreviewed".
        if found.is_empty()
            && let Some(slug) = &query.slug
            && slug != "media"
        {
            site.known_collection(slug)?;
        }
        Ok(found)
    }

    async fn describe_unreviewed(
        &self,
        db: &mut Db,
        site: &Snapshot,
        set: &ChangeSet,
        row: PublicationRow,
        published_at: Timestamp,
    ) -> Result<Option<Unreviewed>> {
        let item: ItemId = row.item.parse()?;
        // Types and rules are always reviewed in full.
        let Some(id) = item.plain_entry() else {
            return Ok(None);
        };
        let before = self.entry_doc(db, &item, row.previous_version).await?;
        let after = self.entry_doc(db, &item, row.version).await?;
        let changed = before.changed_fields(&after);
        let mut fields = Vec::new();
        let mut locales = Vec::new();
        let mut still_unreviewed = false;
        let known = site.content_type(&id.content_type);
        for locale in site.locales().each() {
            for field in known.iter().flat_map(|content_type| &content_type.fields) {
                let slot = locale.map_or(field.id.clone(), |locale| Slot::key(field, locale));
                if !changed.contains(&slot) {
                    continue;
                }
                if !fields.contains(&field.name) {
                    fields.push(field.name.clone());
                }
                locales.extend(locale.map(|locale| locale.code().to_owned()));
                still_unreviewed |= is_live_unreviewed(site, id, &slot, &after);
            }
        }
        locales.dedup();
        let content_type = if id.is_media() {
            "media".to_owned()
        } else {
            id.content_type.to_string()
        };
        let reason = if set.approvals().is_empty() {
            "auto_publish"
        } else {
            "outside_sample"
        };
        let routing = set.routing.as_ref();
        Ok(Some(Unreviewed {
            content_type,
            key: id.key.to_string(),
            kind: Kind::between(row.previous_version, row.version),
            version: row.version,
            fields,
            locales,
            still_unreviewed,
            revision: row.revision,
            published_at,
            change_set_id: set.id.clone(),
            by: set.initiator.clone(),
            reason,
            rule: routing.and_then(|routing| routing.rule.clone()),
            item,
        }))
    }

    async fn entry_doc(
        &self,
        db: &mut Db,
        item: &ItemId,
        number: Option<i64>,
    ) -> Result<Arc<EntryDoc>> {
        let Some(number) = number else {
            return Ok(Default::default());
        };
        let version = self.stored_version(db, item, number).await?;
        Ok(version
            .and_then(|version| version.entry().cloned())
            .unwrap_or_default())
    }
}

impl UnreviewedQuery {
    fn spans(&self, at: Timestamp) -> bool {
        self.from.is_none_or(|from| from <= at) && self.until.is_none_or(|until| at < until)
    }

    fn wants(&self, item: &ItemId) -> bool {
        let Some(slug) = self.slug.as_deref() else {
            return true;
        };
        item.entry().is_some_and(|id| {
            *id.content_type == *slug || (slug == "media" && *id.content_type == *MEDIA)
        })
    }
}

/// Whether the field still has the value in `written`, and no person has approved it since.
fn is_live_unreviewed(site: &Snapshot, id: &EntryId, field: &FieldId, written: &EntryDoc) -> bool {
    let Some(live) = site.entry(id) else {
        return false;
    };
    let Some(doc) = live.published.version.entry() else {
        return false;
    };
    live.published.provenance.unreviewed.contains(field)
        && doc.values.get(field) == written.values.get(field)
}

/// The latest publish first.
async fn sets_not_read_in_full(db: &mut Db) -> Result<Vec<ChangeSet>> {
    let once_live = SetFilter {
        states: vec![State::Published.name(), State::Reverted.name()],
        ..SetFilter::default()
    };
    let mut sets = Vec::new();
    let mut before = i64::MAX;
    loop {
        let rows = db.change_sets(&once_live, before, 1_000).await?;
        let Some(last) = rows.last() else {
            break;
        };
        before = last.number;
        for row in &rows {
            let set = ChangeSet::from_row(row)?;
            if !set.is_reviewed_in_full() {
                sets.push(set);
            }
        }
    }
    sets.sort_by_key(|set| Reverse(set.revision));
    Ok(sets)
}

pub(crate) async fn published_at(db: &mut Db, revision: i64) -> Result<Option<Timestamp>> {
    match db.publications_in(revision, 1).await?.pop() {
        Some(row) => Ok(decode_provenance(&row.provenance)?.published_at),
        None => Ok(None),
    }
}

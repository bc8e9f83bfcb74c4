//! What each entry held before its set began to reshape a field. A conversion starts from that, so
//! that sending it late, again or corrected gives what sending it first would have.

use std::collections::{BTreeMap, HashMap};

use fluentcms_core::editing::Origin;
use fluentcms_core::entry::{Entry, EntryDoc};
use fluentcms_core::item::{EntryId, ItemId};
use fluentcms_core::locale::Slot;
use fluentcms_core::schema::{ContentType, Field, FieldId};
use fluentcms_core::snapshot::Snapshot;
use fluentcms_core::{Code, Fault};
use fluentcms_store::AuditFilter;

use super::super::draft::{Draft, Removal};
use super::batch::doc_of;
use crate::Result;

/// By a type's slug, and then a field's id.
pub(crate) type Reshapings = BTreeMap<String, BTreeMap<FieldId, Reshaping>>;

/// When a set gave a field its new form, or removed it. Times are in microseconds, as its versions' are.
#[derive(Clone, Debug, Default)]
pub(crate) struct Reshaping {
    pub retyped_at: Option<i64>,
    pub converted_at: Vec<i64>,
}

impl Reshaping {
    fn since(&self) -> Option<i64> {
        self.converted_at
            .iter()
            .copied()
            .chain(self.retyped_at)
            .min()
    }
}

/// One of the set's versions of an entry.
struct Written {
    at: i64,
    doc: EntryDoc,
}

pub(super) struct Origins {
    reshapings: BTreeMap<FieldId, Reshaping>,
    /// The next write of an entry drops the set's edits to these, which a conversion may still read.
    removed: Vec<FieldId>,
    /// Oldest first, since the entry last came into the set.
    histories: HashMap<ItemId, Vec<Written>>,
    /// Where the entries that the set moves are published.
    moved_from: HashMap<ItemId, EntryId>,
}

impl Draft {
    /// Keeps the time at which each field came to differ from `base`, for as long as it does.
    pub(crate) fn note_retyped(
        &mut self,
        base: &ContentType,
        amended: Option<&ContentType>,
        new: &ContentType,
    ) {
        let now = self.writer.now.as_microsecond();
        let mut own = self
            .set
            .standing
            .reshapings
            .remove(&*new.slug)
            .unwrap_or_default();
        for old in &base.fields {
            let is_retyped_in = |content_type: &ContentType| {
                let field = content_type.field_by_id(&old.id);
                field.is_none_or(|field| !is_same_shape(old, field))
            };
            let reshaping = own.entry(old.id.clone()).or_default();
            let earlier = reshaping
                .retyped_at
                .filter(|_| amended.is_some_and(is_retyped_in));
            reshaping.retyped_at = is_retyped_in(new).then_some(earlier.unwrap_or(now));
        }
        own.retain(|_, reshaping| reshaping.since().is_some());
        if !own.is_empty() {
            self.set
                .standing
                .reshapings
                .insert(new.slug.to_string(), own);
        }
    }

    /// Also notes that these fields are converted now.
    pub(super) async fn origins(
        &mut self,
        new: &ContentType,
        converted: &[FieldId],
    ) -> Result<Origins> {
        let slug = &*new.slug;
        let now = self.writer.now.as_microsecond();
        let own = self
            .set
            .standing
            .reshapings
            .entry(slug.to_owned())
            .or_default();
        let mut reshapings = own.clone();
        reshapings.retain(|_, reshaping| reshaping.since() < Some(now));
        for id in converted {
            own.entry(id.clone()).or_default().converted_at.push(now);
        }
        let removed = reshapings.keys().filter(|id| new.field_by_id(id).is_none());
        let mut origins = Origins {
            removed: removed.cloned().collect(),
            reshapings,
            histories: HashMap::new(),
            moved_from: HashMap::new(),
        };
        if !origins.reshapings.is_empty() {
            origins.histories = self.histories(slug).await?;
            for (item, pending) in self.pending_on_entries(slug).await? {
                if let Some(key) = pending.note.as_ref().and_then(|note| note.moved_from()) {
                    origins.follow_move(EntryId::new(slug, key), item);
                }
            }
        }
        Ok(origins)
    }

    async fn histories(&mut self, slug: &str) -> Result<HashMap<ItemId, Vec<Written>>> {
        let removals = AuditFilter {
            event: Some("operation.removed"),
            change_set_id: Some(&self.set.id),
            ..AuditFilter::default()
        };
        let mut last_removed = HashMap::new();
        for event in self.writer.tx.audit_events(&removals, i64::MAX).await? {
            for item in serde_json::from_str::<Removal>(&event.details)?.items {
                last_removed.entry(item).or_insert(event.happened_at);
            }
        }
        let prefix = format!("entries/{slug}/");
        let mut histories: HashMap<ItemId, Vec<Written>> = HashMap::new();
        for row in self
            .writer
            .tx
            .versions_written_under(&self.set.id, &prefix)
            .await?
        {
            if last_removed.get(&row.item) < Some(&row.created_at) {
                histories
                    .entry(row.item.parse()?)
                    .or_default()
                    .push(Written {
                        at: row.created_at,
                        doc: serde_json::from_str(&row.doc)?,
                    });
            }
        }
        Ok(histories)
    }
}

impl Origins {
    fn follow_move(&mut self, from: EntryId, to: ItemId) {
        let earlier = self.histories.remove(&ItemId::Entry(from.clone()));
        let history = self.histories.entry(to.clone()).or_default();
        history.extend(earlier.unwrap_or_default());
        history.sort_by_key(|written| written.at);
        self.moved_from.insert(to, from);
    }

    /// Each reshaped field's slot in every locale.
    fn reshaped_slots(&self, entry: &Entry) -> Vec<(FieldId, &Reshaping)> {
        let mut slots = Vec::new();
        for (id, reshaping) in &self.reshapings {
            slots.push((id.clone(), reshaping));
            for locale in entry.locales().others() {
                slots.push((Slot::key_of(id, locale), reshaping));
            }
        }
        slots
    }

    /// `entry` is as the set has it.
    pub fn of(&self, entry: &Entry, site: &Snapshot) -> std::result::Result<Origin, Fault> {
        let item = ItemId::Entry(entry.id.clone());
        let live = site.entry(self.moved_from.get(&item).unwrap_or(&entry.id));
        let mut origin = Origin::new(doc_of(entry).cloned().unwrap_or_default());
        let Some(history) = self.histories.get(&item) else {
            return Ok(origin);
        };
        let published = live.and_then(|live| doc_of(live));
        let published_at = live.and_then(|live| live.published.provenance.published_at);
        for (id, reshaping) in self.reshaped_slots(entry) {
            let id = &id;
            let stands_in = |doc: &EntryDoc| doc.values.get(id) == origin.doc.values.get(id);
            let own = history
                .iter()
                .rfind(|written| Some(written.at) < reshaping.since());
            let is_in_doubt = own.zip(published).is_some_and(|(own, published)| {
                published_at.is_some_and(|at| at.as_microsecond() > own.at)
                    && own.doc.values.get(id) != published.values.get(id)
            });
            if self
                .removed
                .iter()
                .any(|removed| **removed == *Slot::parse(id).field)
            {
                let is_rewritten = history.last().map(|last| last.at) >= reshaping.since();
                if let Some(own) = own.filter(|_| is_rewritten) {
                    if is_in_doubt {
                        return Err(in_doubt());
                    }
                    origin.doc.take_field(&own.doc, id);
                }
                continue;
            }
            let last_change = last_change(history, published, id);
            let is_converted = last_change.is_some_and(|written| {
                reshaping.converted_at.contains(&written.at) && stands_in(&written.doc)
            });
            if !is_converted && published.is_some_and(stands_in) {
                continue;
            }
            if !is_converted && Slot::parse(id).tag.is_some() && !origin.doc.values.contains_key(id)
            {
                continue;
            }
            let Some(earlier) = own.map(|own| &own.doc).or(published) else {
                origin.settled.push(id.clone());
                continue;
            };
            if !is_converted && !stands_in(earlier) {
                origin.settled.push(id.clone());
            } else if is_converted && is_in_doubt {
                return Err(in_doubt());
            }
            origin.doc.take_field(earlier, id);
        }
        Ok(origin)
    }
}

fn in_doubt() -> Fault {
    let message = "It has been published anew since this set converted it, so its old value is in \
                   doubt. Take it out of the set, and convert again.";
    Fault::of(Code::VersionConflict, message)
}

/// The version that gave the field the value that it has in the set.
fn last_change<'a>(
    history: &'a [Written],
    published: Option<&EntryDoc>,
    id: &FieldId,
) -> Option<&'a Written> {
    let mut value = published.and_then(|doc| doc.values.get(id));
    let mut last = None;
    for written in history {
        if written.doc.values.get(id) != value {
            value = written.doc.values.get(id);
            last = Some(written);
        }
    }
    last
}

fn is_same_shape(a: &Field, b: &Field) -> bool {
    a.type_name == b.type_name && a.to_json(true)["settings"] == b.to_json(true)["settings"]
}

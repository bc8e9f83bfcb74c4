//! Creating and updating entries. They branch from the published version, so a waiting set never locks them.

use std::sync::Arc;

use fluentcms_core::entry::{Entry, EntryDoc, Patch, Stamp};
use fluentcms_core::fault::{clip, unless_faults};
use fluentcms_core::finding::Finding;
use fluentcms_core::item::{
    Doc, EntryId, ItemId, Provenance, Published, Version, normal_key, valid_key,
};
use fluentcms_core::proposal::describe_conflict;
use fluentcms_core::schema::ContentType;
use fluentcms_core::{Code, Fault};

use super::draft::{Draft, Held};
use crate::{Actor, ChangeSet, Engine, Error, Result, Target};

/// What the caller takes to be there already.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Expected {
    Nothing,
    Version(i64),
    /// Patch whatever is there.
    Something,
    /// Create the entry, or patch whatever is there.
    Anything,
}

#[derive(Clone)]
pub struct EntryWrite {
    pub key: String,
    pub expected: Expected,
    pub patch: Patch,
}

pub struct WrittenEntry {
    pub change_set: ChangeSet,
    pub entry: Entry,
    /// False when the write left the entry as it is published.
    pub in_set: bool,
    pub warnings: Vec<Finding>,
}

/// An entry's operation as it should be after a write.
pub(super) struct Plan {
    pub base: Option<Version>,
    pub doc: Arc<EntryDoc>,
}

impl Engine {
    pub async fn write_entry(
        &self,
        actor: &Actor,
        target: &Target,
        slug: &str,
        write: EntryWrite,
    ) -> Result<WrittenEntry> {
        let mut draft = self.draft(actor, target).await?;
        let content_type = draft.content_type(slug).await?;
        draft.write_entry(content_type, write).await
    }
}

impl Plan {
    fn equals_base(&self) -> bool {
        entry_doc(&self.base).is_some_and(|base| *base == *self.doc)
    }
}

pub(super) fn entry_doc(version: &Option<Version>) -> Option<&EntryDoc> {
    version.as_ref().and_then(Version::entry).map(|doc| &**doc)
}

pub(super) fn number(version: &Option<Version>) -> Option<i64> {
    version.as_ref().map(|version| version.number)
}

pub(super) fn entry_not_found(id: &EntryId) -> Fault {
    let key = clip(&id.key, 200);
    let message = format!("There is no `{}` with the key `{key}`.", id.content_type);
    Fault::of(Code::EntryNotFound, message).at("key")
}

impl Draft {
    pub(super) async fn write_entry(
        mut self,
        content_type: Arc<ContentType>,
        write: EntryWrite,
    ) -> Result<WrittenEntry> {
        let id = EntryId::new(&content_type.slug, &normal_key(&write.key));
        let item = ItemId::Entry(id.clone());
        let held = self.held_one(&item).await?;
        let plan = self.plan(&content_type, &id, held.as_ref(), &write).await?;
        let (doc, in_set) = (Doc::Entry(plan.doc.clone()), !plan.equals_base());
        let kept = self.stage_plan(item.clone(), held.as_ref(), plan);
        let warnings = self
            .warnings(
                &content_type,
                in_set
                    .then(|| (id.clone(), doc.clone()))
                    .into_iter()
                    .collect(),
            )
            .await?;
        let content_type = self.actor.scope().visible_type(&content_type);
        let committed = self.commit().await?;
        let number = committed
            .versions
            .get(&item)
            .copied()
            .or(kept)
            .unwrap_or_default();
        let version = Version {
            number,
            change_set: committed.set.id.as_str().into(),
            doc,
        };
        let entry = Entry::new(
            id.key,
            content_type,
            Published {
                version,
                provenance: Provenance::default(),
            },
        );
        Ok(WrittenEntry {
            change_set: committed.set,
            entry,
            in_set,
            warnings,
        })
    }

    /// Is refused exactly when `write_entry` would be, and stores nothing.
    pub(super) async fn rehearse_entry(
        mut self,
        content_type: &ContentType,
        write: &EntryWrite,
    ) -> Result<()> {
        let id = EntryId::new(&content_type.slug, &normal_key(&write.key));
        let held = self.held_one(&ItemId::Entry(id.clone())).await?;
        let plan = self.plan(content_type, &id, held.as_ref(), write).await?;
        self.stage_plan(ItemId::Entry(id), held.as_ref(), plan);
        self.write().await.map(drop)
    }

    pub(super) fn published(&self, id: &EntryId) -> Option<Version> {
        self.site
            .entry(id)
            .map(|entry| entry.published.version.clone())
    }

    /// Stages the plan if it changes the set. If it does not need a new version, gives the one that stands.
    pub(super) fn stage_plan(
        &mut self,
        item: ItemId,
        held: Option<&Held>,
        plan: Plan,
    ) -> Option<i64> {
        if plan.equals_base() {
            self.stage(item, held, None, None);
            return number(&plan.base);
        }
        if let Some(held) = held.map(|held| &held.operation)
            && number(&held.base) == number(&plan.base)
            && entry_doc(&held.proposed) == Some(&plan.doc)
        {
            return number(&held.proposed);
        }
        self.stage(item, held, plan.base.as_ref(), Some(Doc::Entry(plan.doc)));
        None
    }

    /// Plans a write, within the actor's scope.
    pub(super) async fn plan(
        &mut self,
        content_type: &ContentType,
        id: &EntryId,
        held: Option<&Held>,
        write: &EntryWrite,
    ) -> Result<Plan> {
        let actor = self.actor.clone();
        let scope = actor.scope();
        if !scope.hides_content() {
            return self.plan_unscoped(content_type, id, held, write).await;
        }
        scope.allows_patch(content_type, &write.patch)?;
        let plan = match self.plan_unscoped(content_type, id, held, write).await {
            Err(Error::Refused(faults)) => Err(Error::Refused(
                faults
                    .into_iter()
                    .map(|fault| scope.mask_fault(content_type, fault))
                    .collect(),
            )),
            planned => planned,
        }?;
        let content_type = Arc::new(content_type.clone());
        let read = |doc: Arc<EntryDoc>| {
            Entry::new(
                id.key.clone(),
                content_type.clone(),
                Published::draft(Doc::Entry(doc)),
            )
        };
        let earlier = held
            .map_or(&plan.base, |held| &held.operation.proposed)
            .as_ref()
            .and_then(Version::entry);
        scope.allows_new_links(
            &self.site,
            &read(plan.doc.clone()),
            &read(earlier.cloned().unwrap_or_default()),
        )?;
        Ok(plan)
    }

    async fn plan_unscoped(
        &mut self,
        content_type: &ContentType,
        id: &EntryId,
        held: Option<&Held>,
        write: &EntryWrite,
    ) -> Result<Plan> {
        let published = self.published(id);
        let exists = held.map_or(published.is_some(), |held| {
            held.operation.proposed.is_some()
        });
        match write.expected {
            Expected::Version(_) | Expected::Something if !exists && held.is_some() => {
                Err(entry_not_found(id)
                    .advise("This set deletes it. Take that operation out, or create it anew.")
                    .into())
            }
            Expected::Version(_) | Expected::Something if !exists => {
                Err(entry_not_found(id).into())
            }
            Expected::Version(version) => {
                self.plan_update(content_type, id, held, Some(version), &write.patch)
                    .await
            }
            Expected::Anything | Expected::Something if exists => {
                self.plan_update(content_type, id, held, None, &write.patch)
                    .await
            }
            _ => plan_create(
                content_type,
                id,
                held,
                published,
                &write.patch,
                &self.stamp(),
            ),
        }
    }

    async fn plan_update(
        &mut self,
        content_type: &ContentType,
        id: &EntryId,
        held: Option<&Held>,
        named: Option<i64>,
        patch: &Patch,
    ) -> Result<Plan> {
        let (published, empty) = (self.published(id), EntryDoc::default());
        let now = entry_doc(&published).unwrap_or(&empty);
        let knows_published =
            published.is_some() && (named.is_none() || named == number(&published));
        let seen = match named.filter(|_| !knows_published) {
            Some(version) => self.version_seen(id, held, version).await?,
            None => published.clone(),
        };
        let (mut base, mut start, mut conflicts) = (published.clone(), now.clone(), Vec::new());
        if let Some(held) = held.map(|held| &held.operation) {
            let (old_base, ours) = (
                entry_doc(&held.base).unwrap_or(&empty),
                entry_doc(&held.proposed).unwrap_or(&empty),
            );
            if knows_published {
                (start, conflicts) = ours.merged(old_base, now);
            } else {
                (base, start) = (held.base.clone(), ours.clone());
            }
        }
        drop_unknown_fields(content_type, &mut start, entry_doc(&base).unwrap_or(&empty));
        let doc = patch.apply(content_type, Some(&start), entry_doc(&base), &self.stamp())?;
        // Naming a field settles its conflict only for a caller who has seen the published value.
        let named_fields = patch.fields(content_type);
        conflicts.retain(|field| !named_fields.contains(field));
        if let (Some(seen), Some(_)) = (entry_doc(&seen), &published) {
            let contested = &(&seen.changed_fields(now) & &doc.changed_fields(now)) & &named_fields;
            conflicts.extend(contested);
        }
        let current = (number(&published).unwrap_or_default(), now);
        let faults = conflicts.iter().map(|field| {
            describe_conflict(
                Code::VersionConflict.name(),
                content_type,
                field,
                current,
                &empty,
                Some(&doc),
            )
        });
        let faults = faults.collect();
        Ok(unless_faults(
            Plan {
                base,
                doc: Arc::new(doc),
            },
            faults,
        )?)
    }

    /// The published version that a caller who names `version` has seen: that one, or the base of this set's own.
    pub(super) async fn version_seen(
        &mut self,
        id: &EntryId,
        held: Option<&Held>,
        version: i64,
    ) -> Result<Option<Version>> {
        let held = held.map(|held| &held.operation);
        if let Some(held) = held
            .filter(|held| [number(&held.base), number(&held.proposed)].contains(&Some(version)))
        {
            return Ok(held.base.clone());
        }
        let (item, published) = (ItemId::Entry(id.clone()), self.published(id));
        let current = held
            .and_then(|held| number(&held.proposed))
            .or(number(&published))
            .unwrap_or_default();
        let advice = format!("Read the entry, and write with base_version: {current}.");
        let engine = self.writer.engine.clone();
        let message = match engine
            .stored_version(&mut self.writer.tx, &item, version)
            .await?
        {
            Some(own) if *own.change_set == *self.set.id => {
                return Ok(held.map_or(published, |held| held.base.clone()));
            }
            Some(old)
                if self
                    .writer
                    .tx
                    .was_published(&item.to_string(), version)
                    .await? =>
            {
                return Ok(Some(old));
            }
            Some(other) => {
                format!(
                    "Version {version} is from change set {}, and was not published. {advice}",
                    other.change_set
                )
            }
            None => format!("The entry has no version {version}. {advice}"),
        };
        Err(Fault::of(Code::VersionConflict, message)
            .at("base_version")
            .into())
    }
}

fn plan_create(
    content_type: &ContentType,
    id: &EntryId,
    held: Option<&Held>,
    published: Option<Version>,
    patch: &Patch,
    stamp: &Stamp,
) -> Result<Plan> {
    let base = held.and_then(|held| held.operation.base.clone());
    let mut faults: Vec<Fault> = valid_key(&id.key).err().into_iter().collect();
    let mut doc = patch
        .apply(content_type, None, entry_doc(&base), stamp)
        .map_err(|found| faults.extend(found))
        .unwrap_or_default();
    if let Some(base) = entry_doc(&base) {
        drop_unknown_fields(content_type, &mut doc, base);
    }
    // The key is free in a set that deletes the entry, and for a repeat of the set's own write.
    let is_free = held
        .is_some_and(|held| entry_doc(&held.operation.proposed).is_none_or(|ours| *ours == doc));
    if let Some(published) = published.filter(|_| !is_free) {
        let message = format!(
            "`{id}` exists. Choose another key, or update it with base_version: {}.",
            published.number
        );
        faults.insert(0, Fault::of(Code::KeyTaken, message).at("key"));
    }
    Ok(unless_faults(
        Plan {
            base,
            doc: Arc::new(doc),
        },
        faults,
    )?)
}

/// Leaves the fields that the type does not have as they are in `base`.
fn drop_unknown_fields(content_type: &ContentType, doc: &mut EntryDoc, base: &EntryDoc) {
    for id in doc
        .changed_fields(base)
        .iter()
        .filter(|id| content_type.field_by_id(id).is_none())
    {
        doc.take_field(base, id);
    }
}

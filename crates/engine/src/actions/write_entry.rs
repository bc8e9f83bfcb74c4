//! Creating and updating one entry. `fluentcms_core::merge` decides what is stored.

use std::sync::Arc;

use fluentcms_core::entry::{Entry, Fallback, Patch};
use fluentcms_core::fault::clip;
use fluentcms_core::finding::Finding;
use fluentcms_core::item::{Doc, EntryId, ItemId, Provenance, Published, Version};
use fluentcms_core::merge::{Plan, Planner, Seen};
use fluentcms_core::schema::ContentType;
use fluentcms_core::{Code, Fault};

use super::draft::{Attempts, Draft, Intent, Pending, Planning, Subject, Weight};
use crate::{Actor, ChangeSet, Engine, Error, Result, Target, compute_at_once};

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

pub(super) struct StagedEntry {
    pub id: EntryId,
    pub doc: Doc,
    pub in_set: bool,
    /// The version that stands, where no new one is needed.
    pub kept: Option<i64>,
}

#[derive(Clone, Copy)]
enum Manner {
    Plain,
    /// Only over the version that was read, or over none.
    Over(Option<i64>),
    ClearingLocale,
}

impl Engine {
    pub async fn write_entry(
        &self,
        actor: &Actor,
        target: &Target,
        slug: &str,
        write: EntryWrite,
    ) -> Result<WrittenEntry> {
        self.put_entry(actor, target, slug, write, Manner::Plain)
            .await
    }

    /// The same, unless the entry as the set has it is no longer the version that was `read`, or
    /// has come to be where none was. `write_entry` lets a set's writers overwrite one another.
    pub async fn write_entry_over(
        &self,
        actor: &Actor,
        target: &Target,
        slug: &str,
        write: EntryWrite,
        read: Option<i64>,
    ) -> Result<WrittenEntry> {
        self.put_entry(actor, target, slug, write, Manner::Over(read))
            .await
    }

    /// Empties the localised fields of an entry or a file in this engine's locale, but for those
    /// that are denied to the writer.
    pub async fn clear_locale(
        &self,
        actor: &Actor,
        target: &Target,
        slug: &str,
        key: &str,
        base_version: i64,
    ) -> Result<WrittenEntry> {
        let write = EntryWrite {
            key: key.to_owned(),
            expected: Expected::Version(base_version),
            patch: Patch::default(),
        };
        match self
            .put_entry(actor, target, slug, write, Manner::ClearingLocale)
            .await
        {
            Err(Error::Refused(faults))
                if faults.iter().all(|fault| fault.is(Code::ValueMissing)) =>
            {
                let message = "The entry is whole in no other locale. Delete all of it, or fill its \
                               required fields in another locale first.";
                Err(Fault::of(Code::ValueMissing, message).at("locale").into())
            }
            written => written,
        }
    }

    async fn put_entry(
        &self,
        actor: &Actor,
        target: &Target,
        slug: &str,
        write: EntryWrite,
        manner: Manner,
    ) -> Result<WrittenEntry> {
        let mut patch = Arc::new(write.patch);
        let mut attempts = Attempts::new();
        loop {
            let mut draft = self.draft_of_entry(actor, target, slug, &write.key).await?;
            let content_type = match manner {
                Manner::ClearingLocale => draft.type_or_media(slug).await?,
                Manner::Plain | Manner::Over(_) => draft.content_type(slug).await?,
            };
            let subject = draft.subject(&content_type, &write.key).await?;
            match manner {
                Manner::Plain => {}
                Manner::Over(read) => draft.check_standing(&content_type, &subject, read)?,
                Manner::ClearingLocale => patch = Arc::new(draft.clearing(&content_type)),
            }
            let intent = draft
                .intent(&content_type, &subject, write.expected)
                .await?;
            let mut weight = Weight::default();
            weight.add_patch(&patch);
            let work = {
                let subject = subject.clone();
                let patch = patch.clone();
                move |planning: &Planning| planning.plan(&subject, &intent, &patch)
            };
            let subjects = std::slice::from_ref(&subject);
            let planned = attempts.plan(draft, &content_type, subjects, weight, work);
            if let Some((draft, plan)) = planned.await? {
                return draft.commit_plan(content_type, subject, plan).await;
            }
        }
    }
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
    pub(super) async fn check_read(
        &mut self,
        content_type: &Arc<ContentType>,
        key: &str,
        read: Option<i64>,
    ) -> Result<()> {
        let subject = self.subject(content_type, key).await?;
        self.check_standing(content_type, &subject, read)
    }

    fn check_standing(
        &self,
        content_type: &Arc<ContentType>,
        Subject { id, pending }: &Subject,
        read: Option<i64>,
    ) -> Result<()> {
        let standing = self.planner(content_type, id, pending.as_ref()).standing();
        if standing.map(|version| version.number) == read {
            return Ok(());
        }
        let message = format!("`{id}` has changed since it was read. Read it again.");
        Err(Fault::of(Code::VersionConflict, message).into())
    }

    fn clearing(&self, content_type: &Arc<ContentType>) -> Patch {
        let visible = self.actor.scope().visible_type(content_type);
        let names = visible.localized_fields().map(|field| field.name.clone());
        Patch {
            unset: names.collect(),
            ..Patch::default()
        }
    }

    /// Plans under the lock, so it is for a type whose values cost little to read.
    pub(super) async fn write_entry(
        mut self,
        content_type: Arc<ContentType>,
        write: EntryWrite,
    ) -> Result<WrittenEntry> {
        let subject = self.subject(&content_type, &write.key).await?;
        let plan = self.plan(&content_type, &subject, &write).await?;
        self.commit_plan(content_type, subject, plan).await
    }

    pub(super) async fn commit_plan(
        mut self,
        content_type: Arc<ContentType>,
        Subject { id, pending }: Subject,
        plan: Plan,
    ) -> Result<WrittenEntry> {
        let doc = Doc::Entry(plan.doc.clone());
        let in_set = !plan.equals_base();
        let kept = self.stage_plan(ItemId::Entry(id.clone()), pending.as_ref(), plan);
        let outcome = StagedEntry {
            id,
            doc,
            in_set,
            kept,
        };
        self.commit_entry(content_type, outcome).await
    }

    /// Commits the draft, and gives the entry that it was about as its writer may see it.
    pub(super) async fn commit_entry(
        self,
        content_type: Arc<ContentType>,
        staged: StagedEntry,
    ) -> Result<WrittenEntry> {
        let StagedEntry {
            id,
            doc,
            in_set,
            kept,
        } = staged;
        let item = ItemId::Entry(id.clone());
        let settings = self.settings.of_type(&id.content_type).clone();
        let locale = self.writing.target().cloned();
        let mut warnings = self.warnings();
        if in_set {
            warnings.add(&content_type, vec![(id.clone(), doc.clone())]);
        }
        let content_type = self.actor.scope().visible_type(&content_type);
        let committed = self.commit().await?;
        let version = Version {
            number: committed.version_of(&item).or(kept).unwrap_or_default(),
            change_set: committed.set.id.as_str().into(),
            doc,
        };
        let mut weight = Weight::default();
        weight.add_version(Some(&version));
        let published = Published {
            version,
            provenance: Provenance::default(),
        };
        let read = move || {
            let entry = Entry::new(id.key, content_type, published).under(&settings);
            match &locale {
                Some(locale) => entry.in_locale(locale, Fallback::None),
                None => entry,
            }
        };
        // It is committed, so this must not be refused.
        let entry = if weight.is_light() {
            read()
        } else {
            compute_at_once(read).await?
        };
        Ok(WrittenEntry {
            change_set: committed.set,
            entry,
            in_set,
            warnings: warnings.find().await,
        })
    }

    /// Is refused exactly when `write_entry` would be, and stores nothing.
    pub(crate) async fn rehearse_entry(
        mut self,
        content_type: &Arc<ContentType>,
        write: &EntryWrite,
    ) -> Result<()> {
        let subject = self.subject(content_type, &write.key).await?;
        let plan = self.plan(content_type, &subject, write).await?;
        self.stage_plan(ItemId::Entry(subject.id), subject.pending.as_ref(), plan);
        self.write().await?;
        Ok(())
    }

    pub(super) fn planner<'a>(
        &'a self,
        content_type: &'a Arc<ContentType>,
        id: &'a EntryId,
        pending: Option<&'a Pending>,
    ) -> Planner<'a> {
        let operation = pending.map(|pending| &pending.operation);
        Planner::new(&self.site, content_type, id, operation, self.actor.scope())
            .writing(&self.writing)
    }

    /// Stages the plan if it changes the set. If it needs no new version, gives the one that
    /// stands.
    pub(super) fn stage_plan(
        &mut self,
        item: ItemId,
        pending: Option<&Pending>,
        plan: Plan,
    ) -> Option<i64> {
        if plan.equals_base() {
            self.stage(item, pending, None, None);
            return number(&plan.base);
        }
        if let Some(Pending { operation, .. }) = pending
            && number(&operation.base) == number(&plan.base)
            && operation.proposed.as_ref().and_then(Version::entry) == Some(&plan.doc)
        {
            return number(&operation.proposed);
        }
        let doc = Doc::Entry(plan.doc);
        self.stage(item, pending, plan.base.as_ref(), Some(doc));
        None
    }

    async fn plan(
        &mut self,
        content_type: &Arc<ContentType>,
        subject: &Subject,
        write: &EntryWrite,
    ) -> Result<Plan> {
        let intent = self.intent(content_type, subject, write.expected).await?;
        self.planning(content_type)
            .plan(subject, &intent, &write.patch)
    }

    pub(super) async fn intent(
        &mut self,
        content_type: &Arc<ContentType>,
        Subject { id, pending }: &Subject,
        expected: Expected,
    ) -> Result<Intent> {
        let pending = pending.as_ref();
        let planner = self.planner(content_type, id, pending);
        let exists = planner.standing().is_some();
        let named = match expected {
            Expected::Version(version) if exists => Some(version),
            Expected::Something | Expected::Anything if exists => None,
            Expected::Nothing | Expected::Anything => return Ok(Intent::Create),
            Expected::Version(_) | Expected::Something => {
                let mut fault = entry_not_found(id);
                if pending.is_some() {
                    fault = fault
                        .advise("This set deletes it. Take that operation out, or create it anew.");
                }
                return Err(fault.into());
            }
        };
        let seen = self.seen(content_type, id, pending, named).await?;
        Ok(Intent::Update(seen))
    }

    /// What a caller has read who names this version, or none.
    pub(super) async fn seen(
        &mut self,
        content_type: &Arc<ContentType>,
        id: &EntryId,
        pending: Option<&Pending>,
        named: Option<i64>,
    ) -> Result<Seen> {
        let planner = self.planner(content_type, id, pending);
        if let Some(seen) = planner.seen(named) {
            return Ok(seen);
        }
        let through_set = planner.seen_through_set();
        let current = planner
            .standing()
            .or(planner.published())
            .map_or(0, |version| version.number);
        let named = named.unwrap_or_default();
        let item = ItemId::Entry(id.clone());
        let db = &mut self.writer.tx;
        let problem = match self.writer.engine.stored_version(db, &item, named).await? {
            Some(own) if *own.change_set == *self.set.id => return Ok(through_set),
            Some(old) if db.was_published(&item.to_string(), named).await? => {
                return Ok(Seen::Earlier(old));
            }
            Some(other) => format!(
                "Version {named} is from change set {}, and was not published.",
                other.change_set
            ),
            None => format!("The entry has no version {named}."),
        };
        let message = format!("{problem} Read the entry, and write with base_version: {current}.");
        Err(Fault::of(Code::VersionConflict, message)
            .at("base_version")
            .into())
    }
}

//! Updating one entry with a JSON Patch, or as a dry run. Neither reads the rest of the set.

use std::borrow::Cow;
use std::sync::Arc;

use fluentcms_core::editing::JsonPatch;
use fluentcms_core::entry::{Entry, EntryDoc, Fallback};
use fluentcms_core::item::{Doc, EntryId, ItemId, Published};
use fluentcms_core::merge::{Plan, Seen};
use fluentcms_core::schema::ContentType;
use fluentcms_core::settings::TypeSettings;
use fluentcms_core::{Code, Fault};
use serde_json::{Value, json};

use super::super::draft::{Attempts, Draft, Intent, Planning, Subject, Weight};
use super::{Example, Mode, Rewritten};
use crate::{Actor, Engine, EntryWrite, Expected, Result, Target, WrittenEntry};

#[non_exhaustive]
pub struct EditedEntry {
    pub rewritten: Rewritten,
    /// Absent for a dry run.
    pub written: Option<WrittenEntry>,
}

impl Engine {
    /// `write_entry` for an entry that exists, with `operations` applied to its values too.
    pub async fn edit_entry(
        &self,
        actor: &Actor,
        target: &Target,
        slug: &str,
        write: EntryWrite,
        operations: &[Value],
        mode: Mode,
    ) -> Result<EditedEntry> {
        let write = Arc::new(write);
        let mut attempts = Attempts::new();
        let (mut draft, content_type, subject, (plan, mut rewritten)) = loop {
            let mut draft = self.draft_of_entry(actor, target, slug, &write.key).await?;
            let content_type = draft.content_type(slug).await?;
            let subject = draft.subject(&content_type, &write.key).await?;
            let edit = draft
                .edit(&content_type, &subject, &write, operations)
                .await?;
            // A patch can multiply what it is given.
            let mut weight = match edit.operations {
                Some(_) => Weight::HEAVY,
                None => Weight::default(),
            };
            weight.add_patch(&write.patch);
            let work = move |planning: &Planning| edit.plan(planning);
            let subjects = std::slice::from_ref(&subject);
            let planned = attempts.plan(draft, &content_type, subjects, weight, work);
            if let Some((draft, planned)) = planned.await? {
                break (draft, content_type, subject, planned);
            }
        };
        if mode == Mode::DryRun {
            let mut warnings = draft.warnings();
            let doc = Doc::Entry(plan.doc.clone());
            warnings.add(&content_type, vec![(subject.id.clone(), doc)]);
            draft.stage_plan(ItemId::Entry(subject.id), subject.pending.as_ref(), plan);
            draft.conclude(mode).await?;
            rewritten.warnings = warnings.find().await;
            return Ok(EditedEntry {
                rewritten,
                written: None,
            });
        }
        let written = draft.commit_plan(content_type, subject, plan).await?;
        Ok(EditedEntry {
            rewritten,
            written: Some(written),
        })
    }
}

/// All that planning an edit needs, so that it needs no database.
struct Edit {
    subject: Subject,
    intent: Intent,
    write: Arc<EntryWrite>,
    standing: Option<Arc<EntryDoc>>,
    /// Absent if there are none, or they have been applied already.
    operations: Option<JsonPatch>,
    is_repeat: bool,
    settings: Arc<TypeSettings>,
}

impl Edit {
    fn plan(self, planning: &Planning) -> Result<(Plan, Rewritten)> {
        let visible = planning.actor.scope().visible_type(&planning.content_type);
        let read = |doc: &Arc<EntryDoc>| {
            let version = Published::draft(Doc::Entry(doc.clone()));
            let entry = Entry::new(self.subject.id.key.clone(), visible.clone(), version);
            let entry = entry.under(&self.settings);
            match planning.writing.target() {
                Some(locale) => entry.in_locale(locale, Fallback::None),
                None => entry,
            }
        };
        let before = self.standing.as_ref().map(read);
        let mut patch = Cow::Borrowed(&self.write.patch);
        if let (Some(operations), Some(before)) = (&self.operations, &before) {
            patch.to_mut().values.extend(operations.values(before)?);
        }
        let plan = planning.plan(&self.subject, &self.intent, &patch)?;
        let mut rewritten = Rewritten {
            repeated: usize::from(self.is_repeat),
            ..Rewritten::default()
        };
        if let Some(before) = &before {
            let example = Example::between(before, &read(&plan.doc));
            if !example.changes.is_empty() {
                rewritten.examples.push(example);
            }
        }
        rewritten.updated = rewritten.examples.len();
        rewritten.unchanged = 1 - rewritten.updated;
        Ok((plan, rewritten))
    }
}

impl Draft {
    async fn edit(
        &mut self,
        content_type: &Arc<ContentType>,
        subject: &Subject,
        write: &Arc<EntryWrite>,
        operations: &[Value],
    ) -> Result<Edit> {
        let pending = subject.pending.as_ref();
        let standing = self.planner(content_type, &subject.id, pending).caught_up();
        let standing = standing.map(|standing| standing.doc);
        let mut expected = write.expected;
        let mut patch = None;
        let mut is_repeat = false;
        if !operations.is_empty()
            && let Some(standing) = &standing
        {
            patch = self
                .unapplied(content_type, &subject.id, standing, write, operations)
                .await?;
            is_repeat = patch.is_none();
        }
        // A patch of the set's own value cannot settle a conflict with what is published.
        let planner = self.planner(content_type, &subject.id, pending);
        if patch.is_some()
            && let (Seen::Earlier(_), Some(own)) = (planner.seen_as_it_stands(), planner.standing())
        {
            expected = Expected::Version(own.number);
        }
        Ok(Edit {
            subject: subject.clone(),
            intent: self.intent(content_type, subject, expected).await?,
            write: write.clone(),
            standing,
            operations: patch,
            is_repeat,
            settings: self.settings.of_type(&content_type.slug).clone(),
        })
    }

    /// The operations as a patch, unless they have been applied already.
    async fn unapplied(
        &mut self,
        content_type: &Arc<ContentType>,
        id: &EntryId,
        standing: &EntryDoc,
        write: &EntryWrite,
        operations: &[Value],
    ) -> Result<Option<JsonPatch>> {
        let patch = JsonPatch::read(operations)?;
        let names = patch.names();
        for name in &names {
            self.actor.scope().allows_field(content_type, name)?;
            if write.patch.values.contains_key(name) || write.patch.unset.contains(name) {
                let message = format!("`{name}` is patched, and also given whole. Keep one.");
                return Err(Fault::of(Code::ArgumentInvalid, message).at("patch").into());
            }
        }
        let named = match write.expected {
            Expected::Version(version) => Some(version),
            _ => None,
        };
        let item = ItemId::Entry(id.clone());
        let earlier = self.earlier_runs(&json!([item, named, operations])).await?;
        let is_applied = earlier.gave(&item, standing, content_type, &names);
        Ok((!is_applied).then_some(patch))
    }
}

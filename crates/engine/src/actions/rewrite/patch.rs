//! Updating one entry with a JSON Patch, or as a dry run. Neither reads the rest of the set.

use std::sync::Arc;

use fluentcms_core::editing::JsonPatch;
use fluentcms_core::entry::{Entry, EntryDoc, Fallback};
use fluentcms_core::item::{Doc, EntryId, ItemId, Published, normal_key};
use fluentcms_core::merge::Seen;
use fluentcms_core::schema::ContentType;
use fluentcms_core::{Code, Fault};
use serde_json::{Value, json};

use super::super::draft::{Draft, Pending};
use super::{Example, Mode, Rewritten};
use crate::{Actor, Engine, EntryWrite, Expected, Result, Target, WrittenEntry, compute};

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
        mut write: EntryWrite,
        operations: &[Value],
        mode: Mode,
    ) -> Result<EditedEntry> {
        let mut draft = self.draft(actor, target).await?;
        let content_type = draft.content_type(slug).await?;
        let visible = draft.actor.scope().visible_type(&content_type);
        let id = EntryId::new(slug, &normal_key(&write.key));
        let item = ItemId::Entry(id.clone());
        let pending = draft.pending_on(&item).await?;
        let pending = pending.as_ref();
        let settings = draft.settings.of_type(slug).clone();
        let locale = draft.writing.target().cloned();
        let read = |doc: &Arc<EntryDoc>| {
            let version = Published::draft(Doc::Entry(doc.clone()));
            let entry = Entry::new(id.key.clone(), visible.clone(), version).under(&settings);
            Arc::new(match &locale {
                Some(locale) => entry.in_locale(locale, Fallback::None),
                None => entry,
            })
        };
        let standing = draft.planner(&content_type, &id, pending).caught_up();
        let before = standing.map(|standing| read(&standing.doc));

        let mut rewritten = Rewritten::default();
        if !operations.is_empty()
            && let Some(before) = &before
        {
            let patching = draft.add_patch(&content_type, before, pending, &mut write, operations);
            rewritten.repeated = usize::from(!patching.await?);
        }
        let plan = draft.plan(&content_type, &id, pending, &write).await?;
        if let Some(before) = &before {
            let example = Example::between(before, &read(&plan.doc));
            rewritten
                .examples
                .extend(Some(example).filter(|it| !it.changes.is_empty()));
        }
        rewritten.updated = rewritten.examples.len();
        rewritten.unchanged = 1 - rewritten.updated;

        if mode == Mode::DryRun {
            let docs = vec![(id.clone(), Doc::Entry(plan.doc.clone()))];
            rewritten.warnings = draft.warnings(&content_type, docs).await?;
            draft.stage_plan(item, pending, plan);
            draft.conclude(mode).await?;
            return Ok(EditedEntry {
                rewritten,
                written: None,
            });
        }
        let written = draft
            .commit_plan(content_type, id.clone(), pending, plan)
            .await?;
        Ok(EditedEntry {
            rewritten,
            written: Some(written),
        })
    }
}

impl Draft {
    /// Adds to `write` the values that the operations give, unless they have been applied already.
    async fn add_patch(
        &mut self,
        content_type: &Arc<ContentType>,
        entry: &Arc<Entry>,
        pending: Option<&Pending>,
        write: &mut EntryWrite,
        operations: &[Value],
    ) -> Result<bool> {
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
        let item = ItemId::Entry(entry.id.clone());
        let earlier = self.earlier_runs(&json!([item, named, operations])).await?;
        if let Some(standing) = entry.published.version.entry()
            && earlier.gave(&item, standing, content_type, &names)
        {
            return Ok(false);
        }
        // A patch of the set's own value cannot settle a conflict with what is published.
        let planner = self.planner(content_type, &entry.id, pending);
        if let (Seen::Earlier(_), Some(own)) = (planner.seen_as_it_stands(), planner.standing()) {
            write.expected = Expected::Version(own.number);
        }
        let entry = entry.clone();
        let values = compute(move || patch.values(&entry)).await??;
        write.patch.values.extend(values);
        Ok(true)
    }
}

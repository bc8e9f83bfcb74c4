//! Bringing one entry back as it was, under today's schema.

use std::sync::Arc;

use fluentcms_core::finding::Finding;
use fluentcms_core::item::{Doc, EntryId, ItemId, Published, Version, normal_key};
use fluentcms_core::locale::{Locale, Slot};
use fluentcms_core::media::PRIVATE;
use fluentcms_core::{Code, Fault};
use fluentcms_store::Db;

use super::draft::{Draft, Wanted};
use super::write_entry::{StagedEntry, entry_not_found};
use crate::line::Line;
use crate::moves::{self, Moves};
use crate::stored::StoredNote;
use crate::{Actor, Engine, Result, Target, WrittenEntry};

impl Engine {
    /// With no `version`, the one that was published last. What that lacks under today's schema is
    /// among the warnings, so that it can be mended in the same set.
    pub async fn restore_entry(
        &self,
        actor: &Actor,
        target: &Target,
        slug: &str,
        key: &str,
        version: Option<i64>,
    ) -> Result<WrittenEntry> {
        let mut draft = self.draft(actor, target).await?;
        let content_type = draft.type_or_media(slug).await?;
        let id = EntryId::new(slug, &normal_key(key));
        let item = ItemId::Entry(id.clone());

        let db = &mut draft.writer.tx;
        let line = Line::of(db, &id).await?;
        let last = match line.last_published() {
            Some(number) => self.version_in(db, &line, number).await?,
            None => None,
        };
        let mut version = version;
        if version.is_none()
            && draft.site.entry(&id).is_some()
            && let Some(locale) = draft.writing.target()
        {
            version = self.last_written_in(db, &line, locale).await?;
        }
        let Some(number) = version.or(last.as_ref().map(|last| last.number)) else {
            return Err(entry_not_found(&id).into());
        };
        let earlier = self.version_in(db, &line, number).await?;
        let earlier = match earlier {
            Some(version) => Some(draft.with_present_keys(&item, &line, version).await?),
            None => None,
        };
        let Some(Doc::Entry(mut earlier)) = earlier else {
            let message = format!("`{id}` has no version {number}. Its history lists them.");
            return Err(Fault::of(Code::VersionNotFound, message)
                .at("version")
                .into());
        };
        let last_doc = last.as_ref().and_then(Version::entry).map(AsRef::as_ref);
        // Whoever wants a file's old text or bytes back has not asked to make it public.
        if id.is_media()
            && last_doc.is_some_and(|doc| doc.values.get(PRIVATE) == Some(&true.into()))
        {
            Arc::make_mut(&mut earlier)
                .values
                .insert(PRIVATE.into(), true.into());
        }
        let ai_involved = line.is_ai_involved(&mut draft.writer.tx, number).await?;

        let pending = draft.pending_on(&item).await?;
        let planner = draft.planner(&content_type, &id, pending.as_ref());
        let plan = planner.restore(&earlier, last_doc)?;
        let own_note = pending.as_ref().and_then(|own| own.note.clone());
        let note = match &plan.base {
            None => own_note.or(last.map(|last| StoredNote::Returns(last.number))),
            Some(_) => None,
        };
        let in_set = !plan.equals_base();
        let doc = Doc::Entry(plan.doc);
        let wanted = Wanted::new(plan.base, Some(doc.clone())).noting(note);
        let kept = draft.restage(item.clone(), pending.as_ref(), wanted);
        if ai_involved {
            draft.mark_ai_involved(&item);
        }
        let staged = StagedEntry {
            id,
            doc,
            in_set,
            kept,
        };
        let visible_type = draft.actor.scope().visible_type(&content_type);
        let restored = draft.read(&staged.id.key, &visible_type, staged.doc.clone());
        let mut written = draft.commit_entry(content_type, staged).await?;
        let faults = restored.faults().into_iter();
        written
            .warnings
            .splice(0..0, faults.map(|fault| Finding::blocking(&item, fault)));
        Ok(written)
    }

    /// The last published version that has a translation into the locale.
    async fn last_written_in(
        &self,
        db: &mut Db,
        line: &Line,
        locale: &Locale,
    ) -> Result<Option<i64>> {
        for number in line.steps.iter().filter_map(|step| step.row.version) {
            let version = self.version_in(db, line, number).await?;
            if let Some(doc) = version.as_ref().and_then(Version::entry)
                && doc
                    .values
                    .keys()
                    .any(|key| Slot::parse(key).tag == locale.tag())
            {
                return Ok(Some(number));
            }
        }
        Ok(None)
    }
}

impl Draft {
    /// A version's links follow the entries that have moved since its publish, or move in this set.
    async fn with_present_keys(
        &mut self,
        item: &ItemId,
        line: &Line,
        version: Version,
    ) -> Result<Doc> {
        let db = &mut self.writer.tx;
        let mut since = match line.publish_of(version.number) {
            Some(step) => Moves::after(db, step.row.revision, &[]).await?,
            None => Moves(Vec::new()),
        };
        let rows = db.noted_operations_in(&self.set.id).await?;
        let notes = self.writer.engine.notes(db, rows.iter().collect()).await?;
        since.0.extend(moves::among(&notes, self.site.revision + 1));
        let mut renames = since.renames();
        renames.retain(|(from, _)| self.actor.scope().sees_type(&from.content_type));
        if renames.is_empty() {
            return Ok(version.doc);
        }
        let site = self.visible_site().await?;
        let state = Published::draft(version.doc);
        Ok(moves::renamed(&site, item, &state, &renames))
    }
}

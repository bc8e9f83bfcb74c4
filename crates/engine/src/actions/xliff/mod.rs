//! Taking an agency's file into a set: all of it, or none. The file is parsed before the site's
//! lock is taken.

mod field;
mod report;

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use fluentcms_core::entry::{Entry, EntryDoc, Patch};
use fluentcms_core::fault::{clip, unless_faults};
use fluentcms_core::item::{Doc, EntryId, ItemId, Version};
use fluentcms_core::locale::Locale;
use fluentcms_core::schema::ContentType;
use fluentcms_core::snapshot::Snapshot;
use fluentcms_core::state::State;
use fluentcms_core::xliff::{Returned, ReturnedEntry, Work};
use fluentcms_core::{Code, Fault};

use self::field::Accepted;
pub use self::report::{FieldPlace, SkipReason, SkippedField, XliffReport};
use super::draft::Draft;
use crate::moves::Moves;
use crate::{Actor, ChangeSet, Engine, Error, Mode, Result, Target, compute};

/// Entries planned before other tasks get a turn.
const BATCH: usize = 256;

#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct XliffImport {
    /// The locale that the targets are in, whatever the file says.
    pub locale: Option<String>,
    /// Take a field even if its translation has changed since the export, or would lose values of
    /// its own.
    pub overwrite: bool,
    /// Becomes a source of the set.
    pub file_name: Option<String>,
}

#[non_exhaustive]
pub struct XliffImported {
    /// Absent for a dry run, and when nothing changed and there was no set yet.
    pub change_set: Option<ChangeSet>,
    pub report: XliffReport,
}

struct Intake {
    draft: Draft,
    /// As the set leaves it before this write, and as far as the writer may see it.
    site: Arc<Snapshot>,
    locale: Locale,
    overwrite: bool,
    /// With the fields that the writer may not see.
    types: HashMap<Arc<str>, Arc<ContentType>>,
    staged: HashSet<EntryId>,
    report: XliffReport,
}

impl Engine {
    pub async fn import_xliff(
        &self,
        actor: &Actor,
        target: &Target,
        import: &XliffImport,
        file: Vec<u8>,
        mode: Mode,
    ) -> Result<XliffImported> {
        let returned = compute(move || Returned::read(&file)).await??;
        let draft = self.draft(actor, target).await?;
        let mut intake = Intake::new(draft, import, &returned).await?;
        intake.take_all(&returned).await?;
        let mut draft = intake.draft;
        let mut report = intake.report;
        let mut change_set = None;
        if let Some(id) = draft.set_with_same_changes().await? {
            report.repeat_of(id);
        } else if !(draft.is_new && draft.changes_nothing()) {
            draft.set.add_sources(import.file_name.as_slice())?;
            if mode == Mode::Store {
                change_set = Some(draft.commit().await?.set);
            } else {
                draft.write().await?;
            }
        }
        Ok(XliffImported { change_set, report })
    }
}

impl Intake {
    async fn new(mut draft: Draft, import: &XliffImport, returned: &Returned) -> Result<Self> {
        let locales = draft.settings.locales();
        let locale = match &import.locale {
            Some(code) => locales.known_target(code.trim())?.clone(),
            None => returned.locale(locales)?.clone(),
        };
        draft.writing.locale = Some(locale.clone());
        Ok(Self {
            site: draft.visible_site().await?,
            draft,
            report: XliffReport {
                locale: locale.code().to_owned(),
                ..XliffReport::default()
            },
            locale,
            overwrite: import.overwrite,
            types: HashMap::new(),
            staged: HashSet::new(),
        })
    }

    /// Stages every entry, or gives the faults of all that have any.
    async fn take_all(&mut self, returned: &Returned) -> Result<()> {
        let mut moves_since: HashMap<i64, Moves> = HashMap::new();
        let mut faults = Vec::new();
        for batch in returned.entries.chunks(BATCH) {
            for entry in batch {
                let revision = entry.revision.min(self.draft.site.revision);
                let moves = match moves_since.remove(&revision) {
                    Some(moves) => moves,
                    None => Moves::after(&mut self.draft.writer.tx, revision, &[]).await?,
                };
                match self.take_entry(entry, &moves).await {
                    Ok(()) => {}
                    Err(Error::Refused(found)) => {
                        faults.extend(found.into_iter().map(|fault| placed(fault, &entry.id)));
                    }
                    Err(error) => return Err(error),
                }
                moves_since.insert(revision, moves);
            }
            tokio::task::yield_now().await;
        }
        Ok(unless_faults((), faults)?)
    }

    async fn take_entry(&mut self, returned: &ReturnedEntry, moves: &Moves) -> Result<()> {
        // An entry that was exported through a set may have had its new key already.
        let id = moves.whereabouts(&returned.id).unwrap_or(&returned.id);
        let entry = self.site.entry(id).cloned();
        let mut accepted = Vec::new();
        let mut faults = Vec::new();
        for field in &returned.fields {
            self.report.empty_units += field.empty_units();
            let place = FieldPlace::new(&returned.id, field.name());
            match (field.work(&self.locale), &entry) {
                (Work::None, _) => self.report.untranslated += 1,
                (Work::Unchanged, _) => self.report.unchanged += 1,
                (Work::Unconfirmed, _) => self.report.skip(place, SkipReason::Unconfirmed),
                (_, None) => {
                    self.draft.actor.scope().allows_type(&id.content_type)?;
                    self.report.skip(place, SkipReason::EntryGone);
                }
                (_, Some(entry)) => match self.take_field(field, place, entry, moves).await {
                    Ok(taken) => accepted.extend(taken),
                    Err(Error::Refused(found)) => faults.extend(found),
                    Err(error) => return Err(error),
                },
            }
        }
        unless_faults((), faults)?;
        match entry {
            Some(entry) if !accepted.is_empty() => self.stage(&entry, accepted).await,
            _ => Ok(()),
        }
    }

    async fn stage(&mut self, entry: &Entry, accepted: Vec<Accepted>) -> Result<()> {
        if !self.staged.insert(entry.id.clone()) {
            let message = format!("The file has `{}` under two keys. Keep one.", entry.id);
            return Err(Fault::of(Code::ItemDuplicate, message).into());
        }
        let content_type = self.whole_type(&entry.id.content_type).await?;
        let mut patch = Patch::default();
        let writing = &mut self.draft.writing;
        writing.sources.clear();
        writing.still_right.clear();
        for field in accepted {
            writing.sources.push((field.id, field.source_hash));
            // Without this, the same words would keep the source that they had.
            writing.still_right.push(field.name.clone());
            patch.values.insert(field.name, field.value);
        }
        let item = ItemId::Entry(entry.id.clone());
        let pending = self.draft.pending_on(&item).await?;
        let planner = self
            .draft
            .planner(&content_type, &entry.id, pending.as_ref());
        let planned = planner.update(&planner.seen_as_it_stands(), &patch, &self.draft.stamp());
        let plan = planned.map_err(|mut faults| {
            // A value that was refused has its own fault, and is not there to be confirmed.
            if faults.len() > 1 {
                faults.retain(|fault| fault.path.as_deref() != Some("still_right"));
            }
            faults
        })?;
        self.draft.stage_plan(item, pending.as_ref(), plan);
        Ok(())
    }

    async fn whole_type(&mut self, slug: &Arc<str>) -> Result<Arc<ContentType>> {
        if let Some(known) = self.types.get(slug) {
            return Ok(known.clone());
        }
        let content_type = self.draft.type_or_media(slug).await?;
        self.types.insert(slug.clone(), content_type.clone());
        Ok(content_type)
    }
}

impl Draft {
    /// For a new set: an undecided one that makes each of its changes already.
    async fn set_with_same_changes(&mut self) -> Result<Option<String>> {
        if !self.is_new {
            return Ok(None);
        }
        let staged = self.staged_entries();
        let address = |id: &EntryId| ItemId::Entry(id.clone()).to_string();
        let Some((first, _)) = staged.first() else {
            return Ok(None);
        };
        let states = State::UNDECIDED.map(State::name);
        let db = &mut self.writer.tx;
        let addresses: Vec<String> = staged.iter().map(|(id, _)| address(id)).collect();
        for row in db.operations_on_in(&[address(first)], &states).await? {
            let mut proposed = HashMap::new();
            for loaded in db.operations_on(&row.change_set_id, &addresses).await? {
                let operation = self.writer.engine.operation(loaded)?;
                proposed.insert(operation.item, operation.proposed);
            }
            let is_made = |(id, doc): &(EntryId, Doc)| {
                let theirs = proposed.get(&ItemId::Entry(id.clone()));
                let theirs = theirs.and_then(Option::as_ref).and_then(Version::entry);
                let published = self.site.entry(id).and_then(|entry| entry.doc());
                match (doc, theirs, published) {
                    (Doc::Entry(ours), Some(theirs), Some(base)) => includes(theirs, ours, base),
                    _ => false,
                }
            };
            if staged.iter().all(is_made) {
                return Ok(Some(row.change_set_id));
            }
        }
        Ok(None)
    }
}

fn includes(theirs: &EntryDoc, ours: &EntryDoc, base: &EntryDoc) -> bool {
    let changed = ours.changed_fields(base);
    changed.is_disjoint(&ours.changed_fields(theirs))
}

fn placed(mut fault: Fault, id: &EntryId) -> Fault {
    let entry = clip(&id.to_string(), 300);
    fault.message = format!("`{entry}`: {}", fault.message);
    fault
}

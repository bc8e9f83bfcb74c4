//! Importing a file's rows into a set. The file is parsed before the site's lock is taken for the
//! write.

mod parse;

use std::collections::HashSet;
use std::sync::Arc;

use fluentcms_core::entry::{Patch, Stamp};
use fluentcms_core::import::{FILE_BYTES, Format, Options, Remarks};
use fluentcms_core::item::{Doc, EntryId, ItemId, normal_key};
use fluentcms_core::schema::ContentType;
use fluentcms_core::snapshot::Snapshot;
use fluentcms_core::{Code, Fault};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use self::parse::Parsed;
use super::draft::Draft;
use super::write_entries::Tally;
use crate::error::refuse;
use crate::jobs::Progress;
use crate::{Actor, ChangeSet, Engine, EntryWrite, Error, Mode, Result, Target, compute};

/// What to do with a file.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Import {
    pub slug: String,
    pub format: Format,
    /// Becomes a source of the set, and of each fact that changes.
    pub file_name: Option<String>,
    pub options: Options,
    /// Propose the type too, unless it exists.
    pub create_type: bool,
    pub entity: bool,
    /// Renew `verified_at` on the values that are unchanged.
    pub confirm: bool,
}

/// An import, with the options for which that type has no room.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ImportOrder {
    pub import: Import,
    /// Skip the rows whose keys are new.
    pub existing_only: bool,
    /// The code of the locale that the localised columns are in.
    pub locale: Option<String>,
    /// `COLUMN=field`: the rows that share that column make one entry, and that field lists them.
    pub group: Option<String>,
}

impl From<Import> for ImportOrder {
    fn from(import: Import) -> Self {
        Self {
            import,
            existing_only: false,
            locale: None,
            group: None,
        }
    }
}

/// An import's result, with the keys of the rows that it skipped and its remarks on the file.
#[non_exhaustive]
pub struct Skipping<T> {
    pub result: T,
    pub skipped_keys: Vec<String>,
    pub remarks: Remarks,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct ImportSummary {
    #[serde(flatten)]
    pub tally: Tally,
    pub key_column: String,
    /// Columns that feed no field.
    pub unmatched_columns: Vec<String>,
    /// The keys of published entries that the file lacks. They are never deleted.
    pub missing_keys: Vec<String>,
    /// The definition of the type that the import proposes, if it does.
    pub created_type: Option<Value>,
    /// An undecided set that creates the type, and holds all of these rows already.
    pub already_proposed_in: Option<String>,
}

pub struct Imported {
    /// Absent for a dry run, and when nothing changed and there was no set yet.
    pub change_set: Option<ChangeSet>,
    pub summary: ImportSummary,
}

/// The type that a file is read against.
pub(super) enum Destination {
    Existing(Arc<ContentType>),
    /// Another set creates it; this is the site as that set would leave it.
    ProposedIn(String, Arc<Snapshot>),
    Inferred,
}

impl ImportOrder {
    pub(super) fn check(&self, file: &[u8]) -> Result<()> {
        if self.existing_only && self.import.create_type {
            let message = "A new type has no entries, so every row would be skipped. Choose one of \
                           the two.";
            return Err(Fault::of(Code::ArgumentInvalid, message)
                .at("options.existing_only")
                .into());
        }
        if file.len() > FILE_BYTES {
            let message = format!("A file may hold {} MB at most. Split it.", FILE_BYTES >> 20);
            return refuse(Code::LimitExceeded, message);
        }
        if self.import.entity && !self.import.create_type {
            let message = "`entity` describes a new type. Add `create_type`, or leave it out.";
            return Err(Fault::of(Code::ArgumentInvalid, message)
                .at("options.entity")
                .into());
        }
        Ok(())
    }
}

impl ImportSummary {
    pub fn changes_nothing(&self) -> bool {
        self.tally.created + self.tally.updated == 0 && self.created_type.is_none()
    }
}

impl Engine {
    /// Imports the file now, in one transaction.
    pub async fn import(
        &self,
        actor: &Actor,
        target: &Target,
        import: &Import,
        file: Vec<u8>,
        progress: &Progress,
    ) -> Result<Imported> {
        let order = import.clone().into();
        let imported = self.run_order(actor, target, &order, file, progress, Mode::Store);
        Ok(imported.await?.result)
    }

    /// Does all that `import` does and rolls it back, so that it is refused exactly when `import`
    /// would be.
    pub async fn rehearse_import(
        &self,
        actor: &Actor,
        target: &Target,
        import: &Import,
        file: Vec<u8>,
        progress: &Progress,
    ) -> Result<Imported> {
        let order = import.clone().into();
        let imported = self.run_order(actor, target, &order, file, progress, Mode::DryRun);
        Ok(imported.await?.result)
    }

    /// Either of the two, for an order.
    pub async fn run_order(
        &self,
        actor: &Actor,
        target: &Target,
        order: &ImportOrder,
        file: Vec<u8>,
        progress: &Progress,
        mode: Mode,
    ) -> Result<Skipping<Imported>> {
        let (draft, staged) = self
            .stage_import(actor, target, order, file, progress)
            .await?;
        let summary = staged.result;
        let mut change_set = None;
        if mode == Mode::DryRun && !summary.changes_nothing() {
            draft.write().await?;
        } else if mode == Mode::Store && !(draft.is_new && summary.changes_nothing()) {
            change_set = Some(draft.commit().await?.set);
        }
        Ok(Skipping {
            result: Imported {
                change_set,
                summary,
            },
            skipped_keys: staged.skipped_keys,
            remarks: staged.remarks,
        })
    }

    pub(super) async fn stage_import(
        &self,
        actor: &Actor,
        target: &Target,
        order: &ImportOrder,
        file: Vec<u8>,
        progress: &Progress,
    ) -> Result<(Draft, Skipping<ImportSummary>)> {
        order.check(&file)?;
        let import = &order.import;
        let in_locale = self.in_locale(order.locale.as_deref());
        let mut draft = in_locale.draft(actor, target).await?;
        let destination = draft.destination(import).await?;
        if draft.writing.target().is_some() && !matches!(destination, Destination::Existing(_)) {
            let message = "An inferred type has no localised fields. Propose the type first, or \
                           leave out the locale.";
            return Err(Fault::of(Code::FieldNotLocalized, message)
                .at("locale")
                .into());
        }
        let mut existing = None;
        if order.existing_only {
            existing = Some(draft.visible_site().await?);
        }
        drop(draft);
        let known = match &destination {
            Destination::Existing(content_type) => Some(content_type.clone()),
            Destination::ProposedIn(_, site) => site.content_type(&import.slug).cloned(),
            Destination::Inferred => None,
        };
        let engine = self.clone();
        let asked = order.clone();
        let parsed =
            compute(move || engine.parse(&asked, &file, known, existing.as_deref())).await??;
        let Parsed {
            content_type,
            writes,
            lines,
            faults,
            mut summary,
            skipped_keys,
            remarks,
        } = parsed;
        let skipping = |result| Skipping {
            result,
            skipped_keys,
            remarks,
        };
        progress.expect(writes.len());

        let mut draft = in_locale.draft(actor, target).await?;
        let content_type = match destination {
            Destination::Existing(_) => draft.unchanged_type(&content_type).await?,
            Destination::Inferred => draft.stage_type(&content_type).await?,
            Destination::ProposedIn(set, site) => {
                let stamp = draft.stamp();
                let is_repeat = faults.is_empty()
                    && writes
                        .iter()
                        .all(|write| has_values(&site, &content_type, write, &stamp));
                if !is_repeat {
                    return Err(proposed_differently(&import.slug, &set).into());
                }
                summary.tally.unchanged = writes.len();
                summary.already_proposed_in = Some(set);
                return Ok((draft, skipping(summary)));
            }
        };
        let staged = draft
            .stage_entries(&content_type, &writes, &lines, progress)
            .await;
        summary.tally = match staged {
            Ok(tally) if faults.is_empty() => tally,
            Ok(_) => return Err(faults.into()),
            Err(Error::Refused(more)) => return Err([faults, more].concat().into()),
            Err(other) => return Err(other),
        };
        summary.missing_keys = missing_keys(&draft.site, &import.slug, &writes);
        draft.set.add_sources(import.file_name.as_slice())?;
        Ok((draft, skipping(summary)))
    }
}

impl Draft {
    pub(super) async fn destination(&mut self, import: &Import) -> Result<Destination> {
        match self.content_type(&import.slug).await {
            Ok(content_type) => return Ok(Destination::Existing(content_type)),
            Err(Error::Refused(_)) if import.create_type => {}
            Err(error) => return Err(error),
        }
        let engine = &self.writer.engine;
        let db = &mut self.writer.tx;
        self.actor.scope().allows_revising(&import.slug)?;
        let types = engine
            .current_types(db, &self.site, Some(&self.set.id))
            .await?;
        let current = types.get(import.slug.as_str());
        let Some(id) = current.and_then(|current| current.proposed_in.clone()) else {
            return Ok(Destination::Inferred);
        };
        let set = ChangeSet::load(db, &id).await?;
        let proposal = engine.proposal(db, &set).await?;
        Ok(Destination::ProposedIn(id, proposal.after.clone()))
    }

    /// The type, provided that it is still the one that the file was read against.
    async fn unchanged_type(&mut self, read_as: &ContentType) -> Result<Arc<ContentType>> {
        let current = self.content_type(&read_as.slug).await?;
        if current.to_stored() != read_as.to_stored() {
            let message = "The type changed while the file was being read. Import it again.";
            return refuse(Code::VersionConflict, message);
        }
        Ok(current)
    }

    async fn stage_type(&mut self, inferred: &ContentType) -> Result<Arc<ContentType>> {
        let item = ItemId::Schema(inferred.slug.clone());
        let pending = self.pending_on(&item).await?;
        let proposed = self
            .new_type(
                &inferred.slug,
                &inferred.name,
                inferred.definition(),
                pending.as_ref(),
            )
            .await?;
        let proposed = Arc::new(proposed);
        if pending.is_none() {
            self.stage(item, None, None, Some(Doc::Schema(proposed.clone())));
        }
        Ok(proposed)
    }
}

/// Whether the site has the entry, with these values.
fn has_values(
    site: &Snapshot,
    content_type: &ContentType,
    write: &EntryWrite,
    stamp: &Stamp,
) -> bool {
    let entry = site.entry(&EntryId::new(&content_type.slug, &normal_key(&write.key)));
    let Some(doc) = entry.and_then(|entry| entry.published.version.entry()) else {
        return false;
    };
    let patch = Patch {
        values: write.patch.values.clone(),
        ..Patch::default()
    };
    let patched = patch.apply(content_type, Some(doc), Some(doc), stamp);
    patched.is_ok_and(|patched| patched == **doc)
}

fn proposed_differently(slug: &str, set: &str) -> Fault {
    let message = format!(
        "`{slug}` is proposed in change set {set}, with other entries than this file has. Have \
         that set published, rejected or discarded, and import again."
    );
    Fault::of(Code::SlugTaken, message).at("type")
}

fn missing_keys(site: &Snapshot, slug: &str, writes: &[EntryWrite]) -> Vec<String> {
    let Some(collection) = site.collection(slug) else {
        return Vec::new();
    };
    let given: HashSet<String> = writes.iter().map(|write| normal_key(&write.key)).collect();
    let keys = collection.entries().map(|entry| &*entry.id.key);
    keys.filter(|key| !given.contains(*key))
        .map(str::to_owned)
        .collect()
}

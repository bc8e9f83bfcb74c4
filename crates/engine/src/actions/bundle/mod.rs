//! Writing components, types, settings, files and entries to a set in one transaction.

mod deletions;
mod entries;
mod files;
mod marks;
mod structure;

use fluentcms_core::Fault;
use fluentcms_core::item::{EntryId, ItemId};
use fluentcms_core::media::MEDIA;
use serde_json::{Map, Value};

pub use self::files::InspectedFile;
use self::marks::NewMarks;
pub use self::marks::PastMarks;
use crate::{Actor, ChangeSet, Engine, Mode, Progress, Result, Target};

/// A patch of an entry's values, with its locale's code unless that is the base.
pub type LocalValues = (Option<String>, Map<String, Value>);

/// Each item is created, or else revised as the set leaves it.
#[derive(Default)]
pub struct Bundle {
    components: Vec<(String, Value)>,
    types: Vec<BundledType>,
    settings: Map<String, Value>,
    entries: Vec<BundledEntry>,
    deletions: Vec<EntryId>,
    marks: Option<NewMarks>,
}

struct BundledType {
    slug: String,
    name: String,
    definition: Value,
}

struct BundledEntry {
    id: EntryId,
    file: Option<InspectedFile>,
    patches: Vec<LocalValues>,
}

/// What a bundle changes, compared with the site as its set left it before.
#[derive(Default)]
#[non_exhaustive]
pub struct Bundled {
    /// Absent if nothing was stored.
    pub change_set: Option<ChangeSet>,
    pub created: Vec<ItemId>,
    pub updated: Vec<ItemId>,
    pub deleted: Vec<ItemId>,
    /// If there are any, nothing was stored.
    pub refused: Vec<(EntryId, Vec<Fault>)>,
}

impl Bundle {
    /// Add a component before those that use it.
    pub fn add_component(&mut self, name: &str, fields: Value) {
        self.components.push((name.to_owned(), fields));
    }

    pub fn add_type(&mut self, slug: &str, name: &str, definition: Value) {
        self.types.push(BundledType {
            slug: slug.to_owned(),
            name: name.to_owned(),
            definition,
        });
    }

    pub fn patch_settings(&mut self, patch: Map<String, Value>) {
        self.settings = patch;
    }

    /// The patches are applied in order, and the first creates the entry if need be.
    pub fn add_entry(&mut self, id: EntryId, patches: Vec<LocalValues>) {
        self.entries.push(BundledEntry {
            id,
            file: None,
            patches,
        });
    }

    /// Without a file, only what is said about it changes.
    pub fn add_file(&mut self, key: &str, file: Option<InspectedFile>, patches: Vec<LocalValues>) {
        self.entries.push(BundledEntry {
            id: EntryId::new(MEDIA, key),
            file,
            patches,
        });
    }

    pub fn delete(&mut self, id: EntryId) {
        self.deletions.push(id);
    }

    pub fn changes_structure(&self) -> bool {
        !(self.components.is_empty() && self.types.is_empty() && self.settings.is_empty())
    }

    pub fn item_count(&self) -> usize {
        let settings = usize::from(!self.settings.is_empty());
        let structure = self.components.len() + self.types.len() + settings;
        structure + self.entries.len() + self.deletions.len()
    }
}

impl Bundled {
    pub fn changes_nothing(&self) -> bool {
        self.created.is_empty() && self.updated.is_empty() && self.deleted.is_empty()
    }

    fn note(&mut self, item: ItemId, existed: bool) {
        if existed {
            self.updated.push(item);
        } else {
            self.created.push(item);
        }
    }
}

impl Engine {
    /// It holds the site's lock throughout. A dry run does all of it, and rolls it back.
    pub async fn write_bundle(
        &self,
        actor: &Actor,
        target: &Target,
        bundle: Bundle,
        mode: Mode,
        progress: &Progress,
    ) -> Result<Bundled> {
        let mut bundled = Bundled::default();
        let mut draft = self.in_locale(None).draft(actor, target).await?;
        if let Some(marks) = &bundle.marks {
            draft.check_turn(marks).await?;
        }
        for (name, fields) in bundle.components {
            draft = draft.put_component(&name, fields, &mut bundled).await?;
        }
        for content_type in bundle.types {
            draft = draft.put_type(content_type, &mut bundled).await?;
        }
        draft = draft.put_settings(bundle.settings, &mut bundled).await?;
        draft
            .put_entries(bundle.entries, &mut bundled, progress)
            .await?;
        draft = draft.put_deletions(&bundle.deletions, &mut bundled).await?;
        if !bundled.refused.is_empty() || (draft.is_new && bundled.changes_nothing()) {
            return Ok(bundled);
        }
        if mode == Mode::DryRun {
            draft.write().await?;
            return Ok(bundled);
        }
        let (mut writer, committed) = draft.write().await?;
        if let Some(marks) = bundle.marks {
            let row = marks.into_row(&committed.set);
            writer.tx.add_move_marks(row).await?;
        }
        writer.commit_with_call().await?;
        bundled.change_set = Some(committed.set.shown_to(actor));
        Ok(bundled)
    }
}

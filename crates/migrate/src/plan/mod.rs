//! Works out what to propose for an export, given the site and what earlier runs brought.

mod constraints;
mod definitions;
mod departures;
mod entries;
mod files;
mod keys;
mod links;
mod locales;
mod omissions;
mod redirects;
mod settings;
mod structure;
mod successors;
mod targets;
mod values;

use std::collections::HashSet;
use std::sync::Arc;

use fluentcms_core::item::EntryId;
use fluentcms_core::snapshot::Snapshot;
use fluentcms_engine::Bundle;

use self::constraints::Constraints;
use self::entries::Rendered;
use self::keys::Keys;
pub use self::omissions::Omissions;
use self::settings::Settings;
use self::targets::Targets;
use self::values::Renderer;
use crate::export::{Export, Record};
use crate::fetch::Files;
use crate::marks::{History, ItemMarks, Marks};
use crate::report::{Cause, Skipped};

/// Which of an export's two sets is planned.
pub enum Part {
    Published,
    /// `busy` holds the items that wait in the other set.
    Drafts {
        busy: HashSet<String>,
    },
}

pub struct Situation {
    pub export: Arc<Export>,
    pub files: Arc<Files>,
    /// As the part's waiting set leaves it, if it has one.
    pub site: Arc<Snapshot>,
    pub main: Arc<History>,
    pub drafts: Arc<History>,
    pub overwrite: bool,
    pub omissions: Omissions,
    pub part: Part,
}

#[derive(Default)]
pub struct Plan {
    pub bundle: Bundle,
    /// Of the items whose marks are new.
    pub marks: Marks,
    pub skipped: Vec<Skipped>,
}

/// What the values of all records are rendered against.
struct Scene<'a> {
    situation: &'a Situation,
    settings: Settings,
    targets: Targets<'a>,
}

pub fn plan(situation: &Situation) -> Plan {
    let export = &situation.export;
    let mut plan = Plan::default();
    let settings = Settings::merge(situation, &mut plan);
    let mut constraints = Constraints::of(export, &settings.locales);
    let keys = Keys::of(situation, &settings);
    constraints.allow_for_other_entries(situation, &keys);
    let targets = Targets::of(situation, &keys, &settings, &constraints);
    let scene = Scene {
        situation,
        settings,
        targets,
    };
    if situation.is_main() {
        note_drafts_files(&scene, &mut constraints);
    }

    let mut renderer = Renderer::new(&scene, &mut constraints);
    let mut rendered: Vec<Rendered> = Vec::new();
    for record in &export.records {
        if situation.carries(record) && entries::is_wanted(&scene, record, &mut plan) {
            rendered.extend(renderer.record(record));
        }
    }
    let used_files = renderer.finish(&mut plan);

    let fields = structure::merge(situation, &constraints, &mut plan);
    files::add(&scene, &used_files, &mut plan);
    for entry in rendered {
        let known = fields.get(&*entry.id.content_type);
        entries::add(&scene, entry, known, &mut plan);
    }
    if situation.is_main() {
        departures::of_published(situation, &keys, &mut plan);
        redirects::add(&scene, &mut plan);
    } else {
        departures::of_drafts(situation, &keys, &mut plan);
    }
    plan
}

/// The drafts come later, into the types that are made now. So those need a place for the old
/// address of each file that a draft lacks.
fn note_drafts_files(scene: &Scene, constraints: &mut Constraints) {
    let export = &scene.situation.export;
    let mut of_drafts = Constraints::default();
    let mut renderer = Renderer::new(scene, &mut of_drafts);
    for record in export.drafts() {
        renderer.record(record);
    }
    constraints.take_missing_files(of_drafts);
}

pub fn is_structure(item: &str) -> bool {
    let (kind, _) = item.split_once('/').unwrap_or_default();
    matches!(kind, "schema" | "components" | "settings")
}

/// The name under which an entry's or a file's marks are kept.
fn item_of(id: &EntryId) -> String {
    format!("entries/{id}")
}

impl Situation {
    fn is_main(&self) -> bool {
        matches!(self.part, Part::Published)
    }

    fn carries(&self, record: &Record) -> bool {
        record.is_published() == self.is_main()
    }

    /// A draft builds on what was published there.
    fn earlier(&self, item: &str) -> Option<&ItemMarks> {
        let of_draft = self.drafts.marks.get(item).filter(|_| !self.is_main());
        of_draft.or(self.main.marks.get(item))
    }

    fn is_busy(&self, id: &EntryId) -> bool {
        matches!(&self.part, Part::Drafts { busy } if busy.contains(&item_of(id)))
    }

    fn has(&self, id: &EntryId) -> bool {
        self.site.entry(id).is_some()
    }

    /// An earlier run brought it, and someone has since deleted, moved or left it out.
    fn is_gone(&self, id: &EntryId) -> bool {
        let was_brought = self.earlier(&item_of(id)).is_some();
        (was_brought && !self.has(id) && !self.overwrite) || self.is_type_gone(&id.content_type)
    }

    /// A first run takes over the entries that have its keys, and a later one does not.
    fn is_someone_elses(&self, id: &EntryId) -> bool {
        let item = item_of(id);
        let marks = &self.main.marks;
        let is_known = marks.contains_key(&item) || self.drafts.marks.contains_key(&item);
        let is_later = marks.contains_key(&format!("schema/{}", id.content_type));
        self.has(id) && is_later && !is_known && !self.overwrite
    }

    fn is_type_gone(&self, slug: &str) -> bool {
        let was_brought = self.main.marks.contains_key(&format!("schema/{slug}"));
        let comes_back = self.overwrite && self.is_main();
        was_brought && self.site.content_type(slug).is_none() && !comes_back
    }
}

impl Plan {
    fn skip(&mut self, item: &str, cause: Cause, message: impl AsRef<str>) {
        self.skipped.push(Skipped::new(item, cause, message));
    }

    fn skip_gone(&mut self, item: &str) {
        let message =
            "An earlier run brought it, and it has been deleted, moved or left out since.";
        self.skip(item, Cause::GoneHere, message);
    }

    fn mark(&mut self, item: String, marks: ItemMarks, situation: &Situation) {
        if situation.earlier(&item) != Some(&marks) {
            self.marks.insert(item, marks);
        }
    }
}

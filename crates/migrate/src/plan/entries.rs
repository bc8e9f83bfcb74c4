//! Puts into the bundle those of an entry's values that are new since the last run.

use std::collections::{BTreeMap, HashSet};

use fluentcms_core::item::EntryId;
use fluentcms_engine::LocalValues;
use serde_json::{Map, Value};

use super::locales::{Mask, bit};

use super::{Plan, Scene, item_of};
use crate::export::Record;
use crate::marks::{BROUGHT, ItemMarks};
use crate::report::Cause;

pub struct Rendered {
    pub id: EntryId,
    pub slots: Vec<Slot>,
    /// The locales in which the record is written.
    pub written: Mask,
    /// The fields of which the export says nothing.
    pub unknown: Vec<String>,
    /// Those that are no field's.
    pub marks: ItemMarks,
}

/// A field's value in one locale.
pub struct Slot {
    pub field: String,
    pub locale: usize,
    pub is_shared: bool,
    pub mark: String,
    pub value: Value,
}

/// The values to write.
#[derive(Default)]
struct Patches {
    shared: Map<String, Value>,
    by_locale: BTreeMap<usize, Map<String, Value>>,
}

impl Rendered {
    pub fn new(id: EntryId) -> Self {
        Self {
            id,
            slots: Vec::new(),
            written: 0,
            unknown: Vec::new(),
            marks: ItemMarks::from([(BROUGHT.to_owned(), String::new())]),
        }
    }
}

pub(super) fn is_wanted(scene: &Scene, record: &Record, plan: &mut Plan) -> bool {
    let situation = scene.situation;
    let name = record.name();
    let Some(target) = scene.targets.entries.get(&name) else {
        return false;
    };
    if situation.is_busy(&target.id) {
        let message =
            "Its published state waits in the other set. Publish that, and run this again.";
        plan.skip(&name, Cause::DraftWaiting, message);
        return false;
    }
    if situation.is_gone(&target.id) {
        plan.skip_gone(&name);
        return false;
    }
    if situation.is_someone_elses(&target.id) {
        let message = "An entry that was written here has its key. Move or delete that one.";
        plan.skip(&name, Cause::EntryRefused, message);
        return false;
    }
    // With all its locales left out, it would be an entry with nothing in it.
    target.written != 0 && !situation.omissions.has_entry(&target.id)
}

/// `fields` are those of its type, if that may lack some.
pub(super) fn add(
    scene: &Scene,
    entry: Rendered,
    fields: Option<&HashSet<String>>,
    plan: &mut Plan,
) {
    let id = entry.id.clone();
    let is_new = !scene.situation.has(&id);
    let patches = changes(scene, entry, fields, plan);
    if is_new || !patches.is_empty() {
        plan.bundle.add_entry(id, or_blank(patches));
    }
}

fn or_blank(patches: Vec<LocalValues>) -> Vec<LocalValues> {
    if patches.is_empty() {
        return vec![(None, Map::new())];
    }
    patches
}

/// It also notes the entry's marks.
pub(super) fn changes(
    scene: &Scene,
    entry: Rendered,
    fields: Option<&HashSet<String>>,
    plan: &mut Plan,
) -> Vec<LocalValues> {
    let situation = scene.situation;
    let locales = &scene.settings.locales;
    let id = entry.id;
    let item = item_of(&id);
    let is_new = !situation.has(&id);
    let mut earlier = situation
        .earlier(&item)
        .filter(|_| !is_new)
        .cloned()
        .unwrap_or_default();
    let has_field = |name: &str| fields.is_none_or(|fields| fields.contains(name));
    let mut marks = entry.marks;
    let mut patches = Patches::default();
    for slot in entry.slots {
        let name = locales.slot_name(&slot.field, slot.locale);
        let before = earlier.remove(&name);
        let is_changed = situation.overwrite || before.as_ref() != Some(&slot.mark);
        if is_changed && !has_field(&slot.field) {
            let message = format!("`{name}` is left out, since its type here has no field for it.");
            plan.skip(&id.to_string(), Cause::FieldDropped, message);
        }
        if !has_field(&slot.field) || situation.omissions.has_field(&id, &slot.field) {
            marks.extend(before.map(|before| (name, before)));
            continue;
        }
        marks.insert(name, slot.mark);
        if is_changed && slot.is_shared {
            patches.shared.insert(slot.field, slot.value);
        } else if is_changed {
            let values = patches.by_locale.entry(slot.locale).or_default();
            values.insert(slot.field, slot.value);
        }
    }
    // What is left had a value there, and has none now.
    for (name, mark) in earlier {
        let slot = locales.read_slot_name(&name).filter(|(field, locale)| {
            // A draft says nothing of the locales that it is not written in.
            let speaks = situation.is_main() || entry.written & bit(*locale) != 0;
            let is_writable = has_field(field) && !situation.omissions.has_field(&id, field);
            let is_unknown = entry.unknown.iter().any(|own| field.starts_with(own));
            speaks && is_writable && !is_unknown && !field.starts_with('_')
        });
        if let Some((field, locale)) = slot {
            let values = patches.by_locale.entry(locale).or_default();
            values.insert(field.to_owned(), Value::Null);
        } else {
            marks.entry(name).or_insert(mark);
        }
    }
    plan.mark(item, marks, situation);
    patches.in_order(scene, is_new)
}

impl Patches {
    /// Shared values go with the base, unless the entry is created in another locale alone.
    fn in_order(mut self, scene: &Scene, is_new: bool) -> Vec<LocalValues> {
        if !self.shared.is_empty() {
            let first = self.by_locale.keys().next().copied().filter(|_| is_new);
            let values = self.by_locale.entry(first.unwrap_or(0)).or_default();
            values.extend(self.shared);
        }
        let mut patches = Vec::new();
        for (locale, values) in self.by_locale {
            let code = (locale > 0).then(|| scene.settings.locales.code(locale).to_owned());
            patches.push((code, values));
        }
        if !is_new {
            // An entry must be whole in some locale after each, so one that is emptied comes last.
            patches.sort_by_key(|(_, values)| values.values().all(Value::is_null));
        }
        patches
    }
}

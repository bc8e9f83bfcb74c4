//! What the site should hold, and where a reader of each locale finds a value.

use std::collections::{BTreeMap, BTreeSet};

use super::content::{BASE, Code, Field, Locale, PREFIXES};
use crate::support::*;

/// A shared field's only slot is the base's.
pub type Slot = (Field, Code);

#[derive(Clone, Debug, PartialEq)]
pub struct Text {
    pub words: Value,
    /// The source itself, where the product keeps a hash. It is null in the base.
    pub made_from: Value,
    pub by_agent: bool,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Page {
    /// Also those of a removed locale, or of a field that is shared again.
    pub slots: BTreeMap<Slot, Text>,
    pub unreviewed: BTreeSet<Slot>,
    pub ai_involved: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Site {
    pub locales: &'static [Locale],
    pub localized: BTreeSet<Field>,
    /// What [`Field::Name`] is called at present.
    pub name: String,
    /// By an id such as `tea/k1`.
    pub pages: BTreeMap<String, Page>,
}

impl Text {
    pub fn source(words: Value) -> Self {
        Self {
            words,
            made_from: Value::Null,
            by_agent: false,
        }
    }
}

impl Page {
    pub fn words(&self, slot: Slot) -> &Value {
        self.slots
            .get(&slot)
            .map_or(&Value::Null, |text| &text.words)
    }

    pub fn put(&mut self, slot: Slot, text: Option<Text>) {
        match text {
            Some(text) => self.slots.insert(slot, text),
            None => self.slots.remove(&slot),
        };
    }

    pub fn changed_slots(&self, other: &Self) -> BTreeSet<Slot> {
        let slots = self.slots.keys().chain(other.slots.keys()).copied();
        slots
            .filter(|slot| self.slots.get(slot) != other.slots.get(slot))
            .collect()
    }

    pub fn status(&self, (field, code): Slot) -> Option<&'static str> {
        let source = self.words((field, BASE));
        match self.slots.get(&(field, code)) {
            Some(text) if text.made_from == *source => Some("current"),
            Some(_) => Some("outdated"),
            None if source.is_null() => None,
            None => Some("missing"),
        }
    }
}

impl Site {
    pub fn name_of(&self, field: Field) -> String {
        match field {
            Field::Name => self.name.clone(),
            _ => format!("{field:?}").to_lowercase(),
        }
    }

    pub fn codes(&self) -> Vec<Code> {
        self.locales.iter().map(|(code, _)| *code).collect()
    }

    pub fn has_structure_of(&self, other: &Self) -> bool {
        self.locales == other.locales
            && self.localized == other.localized
            && self.name == other.name
    }

    pub fn reads(&self, (field, code): Slot) -> bool {
        code == BASE || (self.localized.contains(&field) && self.codes().contains(&code))
    }

    /// An empty one if there is none.
    pub fn page(&self, id: &str) -> Page {
        self.pages.get(id).cloned().unwrap_or_default()
    }

    pub fn changed_slots(&self, other: &Self) -> BTreeSet<(String, Slot)> {
        let mut changed = BTreeSet::new();
        for id in self.pages.keys().chain(other.pages.keys()) {
            let slots = self.page(id).changed_slots(&other.page(id));
            changed.extend(slots.into_iter().map(|slot| (id.clone(), slot)));
        }
        changed
    }

    /// The locale, and then its fallbacks, but not theirs.
    fn chain(&self, code: Code) -> Vec<Code> {
        let Some((_, fallback)) = self.locales.iter().find(|(own, _)| *own == code) else {
            return Vec::new();
        };
        [&[code], fallback.unwrap_or(&[BASE])].concat()
    }

    /// The slot that a reader gets, or else the empty one that is nearest.
    pub fn slot_for(&self, id: &str, field: Field, code: Code, falls_back: bool) -> Slot {
        if !self.localized.contains(&field) {
            return (field, BASE);
        }
        let mut slots = self.chain(code).into_iter().map(|code| (field, code));
        let filled = slots.find(|slot| falls_back && self.pages[id].slots.contains_key(slot));
        filled.unwrap_or((field, code))
    }

    pub fn value(&self, id: &str, field: Field, code: Code) -> &Value {
        self.pages[id].words(self.slot_for(id, field, code, true))
    }

    pub fn exists(&self, id: &str, code: Code, falls_back: bool) -> bool {
        let Some(page) = self.pages.get(id) else {
            return false;
        };
        let mut required = Field::all_of(id).iter().filter(|it| it.is_required());
        let is_filled = |field: &Field| {
            let slot = self.slot_for(id, *field, code, falls_back);
            page.slots.contains_key(&slot)
        };
        self.codes().contains(&code) && required.all(is_filled)
    }

    pub fn exists_somewhere(&self, id: &str) -> bool {
        self.codes().iter().any(|code| self.exists(id, code, true))
    }

    pub fn url(&self, id: &str, code: Code) -> Option<String> {
        if !id.starts_with("story") || !self.exists(id, code, true) {
            return None;
        }
        let slug = self.value(id, Field::Slug, code).as_str()?;
        let prefix_of = |code| PREFIXES.iter().find(|(own, _)| *own == code);
        let (_, prefix) = self
            .chain(code)
            .into_iter()
            .chain([BASE])
            .find_map(prefix_of)?;
        Some(format!("{prefix}{slug}"))
    }
}

//! A file that has come back, by entry and field, and the translations that it makes.

use std::collections::HashMap;

use serde_json::Value;

use super::id::{NONE, Offer, Origin, field_digest, translation_digest};
use super::pieces::{Piece, pieces_digest};
use super::read::{State, Target, Unit, read};
use super::texts::{Sides, Text, with_texts};
use crate::entry::Entry;
use crate::fault::{clip, top_field, unless_faults};
use crate::item::EntryId;
use crate::locale::{Locale, Locales};
use crate::schema::{ContentType, Field};
use crate::{Code, Fault};

#[non_exhaustive]
pub struct Returned {
    pub entries: Vec<ReturnedEntry>,
    target_language: Option<String>,
}

#[non_exhaustive]
pub struct ReturnedEntry {
    /// As it was at `revision`.
    pub id: EntryId,
    pub revision: i64,
    pub fields: Vec<ReturnedField>,
}

pub struct ReturnedField {
    origin: Origin,
    /// A tool may have dropped it.
    name: Option<String>,
    /// By place.
    units: HashMap<String, Unit>,
}

/// What a translator has done with a field.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Work {
    /// It has no targets.
    None,
    /// It was current, and is as it was sent.
    Unchanged,
    /// It was outdated, is as it was sent, and is not marked as translated.
    Unconfirmed,
    /// Some text in it is translated or confirmed.
    Some,
}

/// The same for one text.
enum Answer<'a> {
    Empty,
    Partial,
    AsSent(Offer, &'a [Piece]),
    Given(&'a [Piece]),
}

impl Returned {
    pub fn read(bytes: &[u8]) -> Result<Self, Fault> {
        let document = read(bytes)?;
        let mut entries: Vec<ReturnedEntry> = Vec::new();
        let mut entry_places = HashMap::new();
        let mut field_places = HashMap::new();
        for unit in document.units {
            let origin = &unit.id.origin;
            let entry_place = *entry_places.entry(origin.entry.clone()).or_insert_with(|| {
                entries.push(ReturnedEntry {
                    id: origin.entry.clone(),
                    revision: origin.revision,
                    fields: Vec::new(),
                });
                entries.len() - 1
            });
            let fields = &mut entries[entry_place].fields;
            let field_place = field_places.entry((entry_place, origin.field.clone()));
            let field_place = *field_place.or_insert_with(|| {
                fields.push(ReturnedField::of(&unit));
                fields.len() - 1
            });
            fields[field_place].add(unit)?;
        }
        Ok(Self {
            entries,
            target_language: document.target_language,
        })
    }

    /// The one that it was exported for, unless the file now claims to be in another. Tools often
    /// add or drop a region.
    pub fn locale<'a>(&self, locales: &'a Locales) -> Result<&'a Locale, Fault> {
        let stated = self.target_language.as_deref().unwrap_or_default();
        let mut fields = self.entries.iter().flat_map(|entry| &entry.fields);
        let Some(first) = fields.next() else {
            return locales.known_target(stated);
        };
        let exported = locales.known_target(&first.origin.locale)?;
        if fields.any(|field| field.origin.locale != first.origin.locale) {
            let message = "The file joins exports for several locales. Import each by itself.";
            return Err(Fault::of(Code::FileMalformed, message));
        }
        let code = exported.code();
        let agrees = match locales.find(stated) {
            Some(named) => named == exported,
            None => stated.is_empty() || narrows(stated, code) || narrows(code, stated),
        };
        if agrees {
            return Ok(exported);
        }
        let message = format!(
            "The file was exported for `{code}`, and its `trgLang` is now `{}`. Name the locale \
             that it is in.",
            clip(stated, 80)
        );
        Err(Fault::of(Code::ArgumentMissing, message).at("locale"))
    }
}

/// As `fr-FR` does `fr`.
fn narrows(code: &str, wider: &str) -> bool {
    code.split_at_checked(wider.len())
        .is_some_and(|(start, rest)| {
            start.eq_ignore_ascii_case(wider) && rest.starts_with(['-', '_'])
        })
}

impl ReturnedField {
    fn of(unit: &Unit) -> Self {
        let name = unit.name.as_deref().and_then(|name| name.split_once('#'));
        Self {
            origin: unit.id.origin.clone(),
            name: name.map(|(_, path)| clip(top_field(path), 80)),
            units: HashMap::new(),
        }
    }

    fn add(&mut self, unit: Unit) -> Result<(), Fault> {
        if unit.id.origin == self.origin && self.units.insert(unit.id.place.clone(), unit).is_none()
        {
            return Ok(());
        }
        let message = format!(
            "The file has `{}` of `{}` twice. Keep one of the two.",
            self.name(),
            clip(&self.origin.entry.to_string(), 300)
        );
        Err(Fault::of(Code::ItemDuplicate, message))
    }

    /// What the file calls it, for a report on a field that cannot be found.
    pub fn name(&self) -> &str {
        self.name.as_deref().unwrap_or("?")
    }

    pub fn is_renamed(&self, field: &Field) -> bool {
        self.name.as_ref().is_some_and(|name| *name != field.name)
    }

    /// Under whatever name it has now.
    pub fn field_in<'a>(&self, content_type: &'a ContentType) -> Option<&'a Field> {
        let mut fields = content_type.fields.iter();
        fields.find(|field| field_digest(field) == self.origin.field)
    }

    /// That of the source that was sent.
    pub fn source_hash(&self) -> &str {
        &self.origin.source_hash
    }

    /// Whether the entry's translation is another than the export found.
    pub fn is_overtaken(&self, entry: &Entry, field: &Field, locale: &Locale) -> bool {
        let found = if self.origin.locale == locale.code() {
            &self.origin.translation
        } else {
            NONE
        };
        translation_digest(entry, field, locale) != found
    }

    pub fn empty_units(&self) -> usize {
        let units = self.units.values();
        units.filter(|unit| unit.target == Target::Empty).count()
    }

    pub fn work(&self, locale: &Locale) -> Work {
        let mut work = Work::None;
        for unit in self.units.values() {
            match self.answer(unit, locale) {
                Answer::Given(_) | Answer::Partial => return Work::Some,
                Answer::AsSent(Offer::Current, _) => work = Work::Unchanged,
                Answer::AsSent(..) => work = Work::Unconfirmed,
                Answer::Empty => {}
            }
        }
        work
    }

    fn answer<'a>(&self, unit: &'a Unit, locale: &Locale) -> Answer<'a> {
        let target = match &unit.target {
            Target::Empty => return Answer::Empty,
            Target::Partial => return Answer::Partial,
            Target::Whole(target) => target,
        };
        match &unit.id.offer {
            Some((offer, digest)) if *digest == pieces_digest(target) => {
                if self.origin.locale != locale.code() {
                    Answer::Empty
                } else if unit.state == State::Done && *offer != Offer::Current {
                    Answer::Given(target)
                } else {
                    Answer::AsSent(*offer, target)
                }
            }
            _ => Answer::Given(target),
        }
    }

    /// The field's new value, and the paths of the texts that it still lacks. `sides` has the
    /// source that was sent.
    pub fn translation(
        &self,
        field: &Field,
        sides: Sides,
        locale: &Locale,
    ) -> Result<(Value, Vec<String>), Vec<Fault>> {
        let mut lacking = Vec::new();
        let mut faults = Vec::new();
        let value = with_texts(field, sides, &mut |text| {
            let Some((unit, target)) = self.target_for(&text, locale) else {
                lacking.push(text.path.to_owned());
                return None;
            };
            match translated(&text, unit, target) {
                Ok(translated) => Some(translated),
                Err(cause) => {
                    let message = format!("In `{}`: {cause}", text.path);
                    faults.push(Fault::of(Code::ValueInvalid, message).at(text.path));
                    None
                }
            }
        });
        unless_faults((value, lacking), faults)
    }

    fn target_for(&self, text: &Text, locale: &Locale) -> Option<(&Unit, &[Piece])> {
        let unit = self.units.get(&text.place)?;
        match self.answer(unit, locale) {
            Answer::Empty | Answer::Partial | Answer::AsSent(Offer::Outdated, _) => None,
            // Some tools fill what nobody has translated with its source.
            Answer::Given(target)
                if unit.state == State::Initial && target == text.source.pieces() =>
            {
                None
            }
            Answer::Given(target) | Answer::AsSent(_, target) => Some((unit, target)),
        }
    }
}

fn translated(text: &Text, unit: &Unit, target: &[Piece]) -> Result<String, String> {
    let expected = text.source.data().len();
    if unit.placeholders != expected {
        return Err(format!(
            "The source has {expected} placeholders, and the file's copy of it {}. Put the \
             `<source>` back as it was sent, or export it again.",
            unit.placeholders
        ));
    }
    text.source.text_of(target)
}

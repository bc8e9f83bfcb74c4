//! Writes the file that goes out: a `<file>` for each type, a `<group>` for each entry, and a
//! `<unit>` for each text.

use std::sync::Arc;

use serde::Serialize;
use serde_json::Value;

use super::id::{Offer, Origin, UnitId, field_digest, translation_digest};
use super::markup::{Unit, attribute};
use super::pieces::{has_words, pieces_digest};
use super::texts::{Sides, Text, is_slug, with_texts};
use crate::entry::{Entry, Fallback, TranslationStatus};
use crate::links::Prose;
use crate::locale::Locale;
use crate::schema::Field;

pub struct Export {
    xml: String,
    locale: Locale,
    revision: i64,
    /// The type whose `<file>` is open.
    open_type: Option<Arc<str>>,
    exported: Exported,
}

/// A field to be translated.
#[non_exhaustive]
pub struct Wanted<'a> {
    pub field: &'a Field,
    pub status: TranslationStatus,
    /// What an outdated translation was made from.
    pub earlier: Option<Value>,
}

#[derive(Default, Serialize)]
#[non_exhaustive]
pub struct Exported {
    #[serde(skip)]
    pub bytes: Vec<u8>,
    pub locale: String,
    pub entries: usize,
    pub fields: usize,
    pub units: usize,
    /// Fields that were left out for having no words, such as a picture or a bare address.
    pub without_text: usize,
}

impl<'a> Wanted<'a> {
    pub fn new(field: &'a Field, status: TranslationStatus, earlier: Option<Value>) -> Self {
        Self {
            field,
            status,
            earlier,
        }
    }

    /// Whether it is a slug that the translation of one of the others will fill.
    fn is_filled_by(&self, others: &[Wanted]) -> bool {
        let from = self.field.leaf().and_then(|leaf| leaf.slug_source());
        let fills = |other: &Wanted| {
            from == Some(&other.field.name)
                && other.status != TranslationStatus::Current
                && !other.field.private
        };
        self.status == TranslationStatus::Missing && others.iter().any(fills)
    }
}

impl Export {
    /// `revision` is the published site's.
    pub fn new(base: &Locale, locale: &Locale, revision: i64) -> Self {
        let xml = format!(
            "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<xliff \
             xmlns=\"urn:oasis:names:tc:xliff:document:2.0\" version=\"2.0\" srcLang=\"{}\" \
             trgLang=\"{}\">\n",
            base.code(),
            locale.code()
        );
        Self {
            xml,
            locale: locale.clone(),
            revision,
            open_type: None,
            exported: Exported::default(),
        }
    }

    /// Each entry is added once, and those of one type together.
    pub fn add(&mut self, entry: &Entry, fields: &[Wanted]) {
        let mut units = String::new();
        for wanted in fields {
            if wanted.field.private || wanted.is_filled_by(fields) {
                continue;
            }
            match self.write_field(&mut units, entry, wanted) {
                0 => self.exported.without_text += 1,
                count => {
                    self.exported.fields += 1;
                    self.exported.units += count;
                }
            }
        }
        if units.is_empty() {
            return;
        }
        let slug = &entry.id.content_type;
        if self.open_type.as_ref() != Some(slug) {
            if self.open_type.replace(slug.clone()).is_some() {
                self.xml += " </file>\n";
            }
            self.xml += &format!(" <file id=\"{slug}\" original=\"{slug}\">\n");
        }
        self.exported.entries += 1;
        let number = self.exported.entries;
        let name = attribute(&entry.id.to_string());
        self.xml += &format!("  <group id=\"g{number}\" name=\"{name}\">\n{units}  </group>\n");
    }

    pub fn finish(mut self) -> Exported {
        if self.open_type.is_none() {
            // The schema asks for a file, with something in it.
            self.xml += " <file id=\"empty\">\n  <group id=\"g1\"/>\n";
        }
        self.xml += " </file>\n</xliff>\n";
        Exported {
            bytes: self.xml.into_bytes(),
            locale: self.locale.code().to_owned(),
            ..self.exported
        }
    }

    /// Gives the number of units.
    fn write_field(&self, xml: &mut String, entry: &Entry, wanted: &Wanted) -> usize {
        let field = wanted.field;
        let (Some(doc), Some(source)) = (entry.doc(), entry.source(field)) else {
            return 0;
        };
        let origin = Origin {
            locale: self.locale.code().to_owned(),
            revision: self.revision,
            entry: entry.id.clone(),
            field: field_digest(field),
            source_hash: doc.source_hash(field),
            translation: translation_digest(entry, field, &self.locale),
        };
        let translation = entry.value_in(field, &self.locale, Fallback::None);
        let sides = Sides::new(&source, translation.as_deref(), wanted.earlier.as_ref());
        let mut count = 0;
        with_texts(field, sides, &mut |text| {
            unit(&origin, &text, wanted.status).write(xml);
            count += 1;
            None
        });
        count
    }
}

fn unit<'a>(origin: &Origin, text: &Text<'a>, status: TranslationStatus) -> Unit<'a> {
    let translation = text.sides.translation.and_then(Value::as_str);
    let target = translation.and_then(|translation| text.source.target_from(translation));
    let target = target.filter(|target| has_words(target));
    let offer = if status == TranslationStatus::Current {
        Offer::Current
    } else if text.sides.earlier == Some(text.sides.source) {
        Offer::Unaffected
    } else {
        Offer::Outdated
    };
    let mut notes = field_notes(text);
    if offer == Offer::Outdated
        && let Some(earlier) = text.sides.earlier.and_then(Value::as_str)
    {
        notes.push(("earlier-source", format!("The source was: {earlier}")));
    }
    if let Some(translation) = translation.filter(|_| target.is_none()) {
        let note = format!("The translation so far: {translation}");
        notes.push(("earlier-translation", note));
    }
    Unit {
        id: UnitId {
            origin: origin.clone(),
            place: text.place.clone(),
            offer: target.as_ref().map(|target| (offer, pieces_digest(target))),
        },
        name: format!("{}#{}", origin.entry, text.path),
        notes,
        data: text.source.data(),
        source: text.source.pieces(),
        target,
    }
}

fn field_notes(text: &Text) -> Vec<(&'static str, String)> {
    let mut notes = Vec::new();
    if let Some(description) = text.description {
        notes.push(("description", description.to_owned()));
    }
    if let Some(most) = text
        .field
        .settings
        .get("max_length")
        .and_then(Value::as_u64)
    {
        let mut note = format!("At most {most} characters.");
        let data = text.source.data();
        let taken: usize = data.iter().map(|datum| datum.chars().count()).sum();
        if taken > 0 {
            note += &format!(" The placeholders take {taken} of them.");
        }
        notes.push(("max-length", note));
    }
    if is_slug(text.field) {
        let note = "Part of a web address: letters, digits and hyphens, with no spaces.";
        notes.push(("format", note.to_owned()));
    } else if text.field.leaf().and_then(|leaf| leaf.prose()) == Some(Prose::Markdown) {
        let note = "Markdown: keep its punctuation and its line breaks.";
        notes.push(("format", note.to_owned()));
    }
    notes
}

//! A space's entries.

use std::collections::{HashMap, HashSet};

use jiff::Timestamp;
use serde_json::Value;

use super::assets::Files;
use super::model::{ContentType, Model, SourceField, type_id};
use super::rich_text::RichText;
use super::{id, report_revised, standing, tags};
use crate::export::{Export, Kind, Record, Rendition, Standing, names};
use crate::html;
use crate::json::{items, text};
use crate::report::Cause;
use crate::status::{Stage, Status};

pub struct Entry<'a> {
    pub source: &'a Value,
    pub content_type: &'a ContentType<'a>,
    pub standing: Standing,
    key: String,
}

/// What an entry's values can link to, by id.
pub struct Space<'a> {
    pub entries: HashMap<&'a str, Entry<'a>>,
    pub files: &'a Files<'a>,
    /// The base first.
    pub codes: Vec<String>,
}

impl Entry<'_> {
    pub fn name(&self) -> String {
        format!("{}/{}", self.content_type.slug, self.key)
    }
}

pub fn add<'a>(
    source: &'a Value,
    model: &'a Model,
    files: &'a Files,
    export: &mut Export,
    status: &Status,
) {
    let mut space = Space {
        entries: HashMap::new(),
        files,
        codes: export.locale_codes(),
    };
    let mut ids = Vec::new();
    for source in items(&source["entries"]) {
        let item = format!("entry {}", id(source));
        let Some(content_type) = model.get(type_id(source)) else {
            let message = format!("Its type, `{}`, is not in the export.", type_id(source));
            export.skip(&item, Cause::EntryRefused, message);
            continue;
        };
        let Some(standing) = standing(&source["sys"]) else {
            export.skip(&item, Cause::NotContent, "It is archived.");
            export.discarded.push(id(source).to_owned());
            continue;
        };
        if space.entries.contains_key(id(source)) {
            export.skip(
                &item,
                Cause::EntryRefused,
                "An earlier entry has the same id.",
            );
            continue;
        }
        let entry = Entry {
            source,
            content_type,
            standing,
            key: names::key(id(source)),
        };
        space.entries.insert(id(source), entry);
        ids.push(id(source));
    }
    let mut linked = HashSet::new();
    status.begin(Stage::Converting, ids.len());
    for (done, entry) in ids
        .iter()
        .filter_map(|id| space.entries.get(id))
        .enumerate()
    {
        let record = space.record(entry, &mut linked, export);
        export.records.push(record);
        status.count.reach(done + 1);
    }
    export.propose_patterns(&linked);
}

impl Space<'_> {
    /// `linked` gains the types that its rich text links to.
    fn record(&self, entry: &Entry, linked: &mut HashSet<String>, export: &mut Export) -> Record {
        let own = entry.content_type;
        let name = entry.name();
        if entry.standing == Standing::Revised {
            report_revised(&name, export);
        }
        let given = &entry.source["fields"];
        // There an entry is read in every locale, whichever it has values in.
        let mut renditions = Vec::new();
        for (place, code) in self.codes.iter().enumerate() {
            let mut rendition = Rendition::in_locale(Some(code));
            for source in own
                .fields
                .iter()
                .filter(|source| place == 0 || source.field.localized)
            {
                let value = &given[source.id][code];
                if source.is_rich_text && value.is_object() {
                    let text = RichText::new(self, entry, code, linked);
                    rendition.put(&source.field.name, text.convert(value, export));
                } else {
                    rendition.put(&source.field.name, self.value(&source.field.kind, value));
                }
            }
            renditions.push(rendition);
        }
        if let Some(base) = renditions.first_mut() {
            if let Some(field) = &own.created_at {
                base.put(field, entry.source["sys"]["createdAt"].clone());
            }
            if let Some(field) = &own.tags {
                base.put(field, tags(entry.source));
            }
        }
        self.report_unread(entry, export);
        Record {
            slug: own.slug.clone(),
            key: entry.key.clone(),
            origins: vec![id(entry.source).to_owned()],
            standing: entry.standing,
            renditions,
        }
    }

    fn report_unread(&self, entry: &Entry, export: &mut Export) {
        let is_read = |source: &SourceField, code: &String| match self
            .codes
            .iter()
            .position(|own| own == code)
        {
            Some(place) => place == 0 || source.field.localized,
            None => false,
        };
        let mut unread = Vec::new();
        for (id, by_locale) in entry.source["fields"].as_object().into_iter().flatten() {
            let source = entry
                .content_type
                .fields
                .iter()
                .find(|source| source.id == id);
            for code in by_locale
                .as_object()
                .into_iter()
                .flat_map(|values| values.keys())
            {
                if !source.is_some_and(|source| is_read(source, code)) {
                    unread.push(format!("`{id}` in {code}"));
                }
            }
        }
        if !unread.is_empty() {
            let message = format!("Its type has no place for {}.", unread.join(", "));
            export.skip(&entry.name(), Cause::FieldDropped, message);
        }
    }

    /// A link to something that is not there keeps its id, under which it is reported.
    fn value(&self, kind: &Kind, value: &Value) -> Value {
        match (kind, value) {
            (_, Value::Null) => Value::Null,
            (Kind::List(item), Value::Array(values)) => values
                .iter()
                .map(|value| self.value(&item.kind, value))
                .collect(),
            (Kind::Reference(_), _) => {
                let target = self.entries.get(id(value));
                target
                    .map_or_else(|| id(value).to_owned(), Entry::name)
                    .into()
            }
            (Kind::Media, _) => self
                .files
                .get(id(value))
                .map_or(id(value), |file| &file.key)
                .into(),
            (Kind::DateTime, _) => time(text(value)).map_or(value.clone(), Value::from),
            _ => value.clone(),
        }
    }

    /// In that locale, or else in the base.
    pub fn words<'v>(&self, by_locale: &'v Value, code: &str) -> Option<std::borrow::Cow<'v, str>> {
        let own = by_locale[code]
            .as_str()
            .or(by_locale[self.codes.first()?].as_str());
        own.filter(|words| !words.trim().is_empty())
            .map(html::escaped)
    }
}

/// Contentful takes one with no zone to be in UTC, and a day to be its start.
fn time(text: &str) -> Option<String> {
    let spellings = [
        text.to_owned(),
        format!("{text}Z"),
        format!("{text}T00:00Z"),
    ];
    let time: Timestamp = spellings
        .iter()
        .find_map(|spelling| spelling.parse().ok())?;
    Some(time.to_string())
}

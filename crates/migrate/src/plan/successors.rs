//! Tells an entry that was deleted there and replaced from one that a partial export lacks. The
//! old site cannot have both an entry and another with its address or its unique value.

use std::collections::HashSet;

use fluentcms_core::item::EntryId;

use super::Situation;
use super::locales::Locales;
use super::settings::Settings;
use crate::export::{Field, Record, spelled_path};
use crate::marks::{ItemMarks, PERMALINK, hash, hash_text};

/// What the export's published records hold that only one entry can.
#[derive(Default)]
pub struct Claims<'a> {
    permalinks: HashSet<String>,
    singletons: HashSet<&'a str>,
    /// Each is a type, the name of a mark, and that mark.
    values: HashSet<(&'a str, String, String)>,
}

impl<'a> Claims<'a> {
    pub fn of(situation: &'a Situation, settings: &Settings) -> Self {
        let export = &situation.export;
        let mut claims = Self::default();
        for own in &export.types {
            let Some(present) = situation.site.content_type(&own.slug) else {
                continue;
            };
            // Only a rule that already holds here counts, since a partial export can suggest more.
            let rules = &settings.present["types"][&own.slug];
            let pattern = rules["url"].to_string();
            let records = export.records.iter();
            for record in records.filter(|it| it.slug == own.slug && it.is_published()) {
                if own.is_singleton && rules["singleton"] == true {
                    claims.singletons.insert(&own.slug);
                }
                let has_permalink = record.renditions.iter().any(|it| it.permalink.is_some());
                if has_permalink {
                    claims
                        .permalinks
                        .insert(permalinks_mark(record, &settings.locales));
                }
                for field in &own.fields {
                    let is_unique =
                        field.unique && present.field(&field.name).is_some_and(|it| it.unique);
                    let is_in_address = pattern.contains(&format!("{{{}}}", field.name));
                    if is_unique || (is_in_address && !has_permalink) {
                        claims.add_values(record, field, &settings.locales);
                    }
                }
            }
        }
        claims
    }

    fn add_values(&mut self, record: &'a Record, field: &Field, locales: &Locales) {
        for rendition in &record.renditions {
            if let Some(value) = rendition.values.get(&field.name)
                && let Some(place) = locales.place(rendition.locale.as_deref())
            {
                let place = if field.localized { place } else { 0 };
                let name = locales.slot_name(&field.name, place);
                self.values.insert((&record.slug, name, hash(value)));
            }
        }
    }

    /// `marks` are what the last export that had the entry said of it.
    pub fn displace(&self, id: &EntryId, marks: &ItemMarks) -> bool {
        let slug = &*id.content_type;
        let is_claimed = |(name, mark): (&String, &String)| match name.as_str() {
            PERMALINK => self.permalinks.contains(mark),
            _ => self.values.contains(&(slug, name.clone(), mark.clone())),
        };
        self.singletons.contains(slug) || marks.iter().any(is_claimed)
    }
}

/// Of its addresses there, each with its locale here, since two hosts may share a path.
pub fn permalinks_mark(record: &Record, locales: &Locales) -> String {
    let mut all = String::new();
    for rendition in &record.renditions {
        if let Some(path) = &rendition.permalink
            && let Some(place) = locales.place(rendition.locale.as_deref())
        {
            all += &locales.slot_name(&spelled_path(path), place);
        }
    }
    hash_text(&all)
}

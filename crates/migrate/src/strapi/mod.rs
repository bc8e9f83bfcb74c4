//! Reads the archive that `strapi export` writes, in Strapi 5.

mod access;
mod blocks;
mod documents;
mod relations;
mod schema;
mod uploads;

use std::collections::{BTreeMap, HashSet};

use fluentcms_core::fault::clip;
use fluentcms_core::{Code, Fault};
use serde_json::Value;

use crate::export::{Export, Field, Inclusions, Kind, Locale, Record, Standing, Type};
use crate::input::{Input, Shelf, Text, Wanted};
use crate::json::text;
use crate::report::{Cause, Skipped};
use crate::status::Status;

const WANTED: Wanted = Wanted {
    is_text: |name| part_of(name).is_some(),
    text_bytes: 200 << 20,
};
const PLAIN_EXPORT: &str = "npx strapi export --no-encrypt --file my-export";
const LOCALE: &str = "plugin::i18n.locale";
const USERS: &str = "plugin::users-permissions.";

/// The lines of an archive's four folders.
#[derive(Default)]
struct Dump {
    schemas: Vec<Value>,
    entities: Vec<Value>,
    links: Vec<Value>,
    configuration: Vec<Value>,
}

pub fn read(
    input: &Input,
    inclusions: &Inclusions,
    status: &Status,
) -> Result<(Export, Shelf), Fault> {
    if input.name().ends_with(".enc") {
        let message = format!("This export is encrypted. Make a plain one with `{PLAIN_EXPORT}`.");
        return Err(Fault::of(Code::FileMalformed, message));
    }
    let contents = input.open(WANTED)?;
    let mut dump = Dump::read(contents.texts)?;
    let mut export = Export::default();
    access::leave_out_visitors_data(&mut dump, inclusions, &mut export);
    let schema = schema::read(&dump.schemas, &mut export);
    if export
        .types
        .iter()
        .flat_map(|own| &own.fields)
        .any(|field| field.localized)
    {
        export.locales = dump.locales();
    }
    let files = uploads::add(&dump, &mut export);
    documents::add(&dump, &schema, &files, &mut export, status);
    fit_types_to_documents(&mut export);
    export.propose_patterns(&HashSet::new());
    dump.report_others(&mut export);
    Ok((export, contents.shelf))
}

fn fit_types_to_documents(export: &mut Export) {
    for own in &mut export.types {
        let records = export.records.iter();
        let records: Vec<&Record> = records.filter(|record| record.slug == own.slug).collect();
        let published = records.iter().filter(|record| record.is_published());
        for field in &mut own.fields {
            // An empty one would be filled, with a slug that the entry never had.
            let mut renditions = published.clone().flat_map(|record| &record.renditions);
            if let Kind::Slug { from } = &mut field.kind
                && renditions.any(|rendition| !rendition.values.contains_key(&field.name))
            {
                *from = None;
            }
        }
        keep_to_own_locales(own, &records);
        if own.is_singleton && published.count() > 1 {
            own.is_singleton = false;
            let item = format!("schema/{}", own.slug);
            let message = "It is no singleton, since it has several documents.";
            export
                .skipped
                .push(Skipped::new(&item, Cause::ConstraintDropped, message));
        }
    }
}

/// An entry exists wherever its required fields have values. With none, a document that is only in
/// French would be an empty one in the default locale.
fn keep_to_own_locales(own: &mut Type, records: &[&Record]) {
    let lacks_base = |record: &&Record| {
        let mut renditions = record.renditions.iter();
        record.standing != Standing::Revised && renditions.all(|own| own.locale.is_some())
    };
    if !records.iter().any(lacks_base) {
        return;
    }
    let is_always_there = |field: &&mut Field| {
        let published = records.iter().filter(|record| record.is_published());
        let mut renditions = published.flat_map(|record| &record.renditions);
        field.localized
            && field.kind.is_plain()
            && field.default.is_none()
            && renditions.all(|own| own.values.contains_key(&field.name))
    };
    let candidates = own.fields.iter_mut().filter(is_always_there);
    if let Some(field) = candidates.min_by_key(|field| !field.required) {
        field.required = true;
    }
}

/// The folder that a file of JSON lines is in.
fn part_of(name: &str) -> Option<&str> {
    let folder = name.strip_suffix(".jsonl")?.rsplit('/').nth(1)?;
    ["schemas", "entities", "links", "configuration"]
        .contains(&folder)
        .then_some(folder)
}

impl Dump {
    fn read(texts: Vec<Text>) -> Result<Self, Fault> {
        let mut dump = Self::default();
        for file in texts {
            let lines = match part_of(&file.name) {
                Some("schemas") => &mut dump.schemas,
                Some("entities") => &mut dump.entities,
                Some("links") => &mut dump.links,
                Some(_) => &mut dump.configuration,
                None => continue,
            };
            for line in serde_json::Deserializer::from_str(&file.decoded()?).into_iter() {
                lines.push(line.map_err(|error| {
                    let name = clip(&file.name, 200);
                    let message = format!("`{name}` cannot be read: {error}. Export it again.");
                    Fault::of(Code::FileMalformed, message)
                })?);
            }
        }
        if dump.schemas.is_empty() {
            let message = format!(
                "This is no Strapi export, or it is encrypted. Make a plain one with \
                 `{PLAIN_EXPORT}`."
            );
            return Err(Fault::of(Code::FileMalformed, message));
        }
        let mut own = dump
            .entities
            .iter()
            .filter(|entity| is_own(text(&entity["type"])));
        if own.any(|entity| !entity["data"]["documentId"].is_string()) {
            let message = "This export has no document ids, so it is from before Strapi 5. Upgrade \
                           with `npx @strapi/upgrade major`, and export again.";
            return Err(Fault::of(Code::FileMalformed, message));
        }
        Ok(dump)
    }

    fn locales(&self) -> Vec<Locale> {
        let mut codes = Vec::new();
        let mut seen = HashSet::new();
        for entity in &self.entities {
            let member = if entity["type"] == LOCALE {
                "code"
            } else {
                "locale"
            };
            codes.extend(
                entity["data"][member]
                    .as_str()
                    .filter(|code| seen.insert(*code)),
            );
        }
        let mut stored = self.configuration.iter().map(|line| &line["value"]);
        let default = stored.find(|setting| setting["key"] == "plugin_i18n_default_locale");
        let default = default.map_or("en", |setting| text(&setting["value"]).trim_matches('"'));
        codes.sort_by_key(|code| *code != default);
        let locale = |code: &str| Locale {
            code: code.to_owned(),
            fallback: None,
        };
        codes.into_iter().map(locale).collect()
    }

    fn report_others(&self, export: &mut Export) {
        let mut counts: BTreeMap<&str, usize> = BTreeMap::new();
        for uid in self.entities.iter().map(|entity| text(&entity["type"])) {
            if !is_own(uid) && uid != LOCALE && uid != uploads::FILE {
                *counts.entry(uid).or_default() += 1;
            }
        }
        for (uid, count) in counts {
            let is_account = uid.starts_with(USERS) || uid.starts_with("admin::");
            let cause = if is_account {
                Cause::Accounts
            } else {
                Cause::NotContent
            };
            export.skip(uid, cause, format!("The export has {count}."));
        }
        if !self.configuration.is_empty() {
            export.skip(
                "configuration",
                Cause::NotContent,
                "Its webhooks and admin settings are left out.",
            );
        }
    }
}

/// Whether a content type is the project's, and not Strapi's or a plugin's.
fn is_own(uid: &str) -> bool {
    uid.starts_with("api::")
}

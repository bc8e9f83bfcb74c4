//! Documents. Each has a row for each of its locales, once as published and once as a draft.

use std::collections::{BTreeMap, HashMap, HashSet};

use serde_json::{Map, Value};

use super::relations::{Relations, Row};
use super::schema::{Attribute, Model, Schema, TIMES};
use super::uploads::{FILE, Files};
use super::{Dump, blocks, is_own};
use crate::export::{Export, Kind, Record, Rendition, Standing, names};
use crate::html;
use crate::json::{items, text, whole_number};
use crate::report::Cause;
use crate::status::{Stage, Status};

struct Converter<'a> {
    schema: &'a Schema<'a>,
    files: &'a Files,
    relations: Relations<'a>,
    /// Each row's `TYPE/KEY`.
    names: HashMap<Row<'a>, String>,
    /// Of the document at hand. Each completes the sentence "It had …".
    dropped: Vec<String>,
}

pub fn add(dump: &Dump, schema: &Schema, files: &Files, export: &mut Export, status: &Status) {
    let mut converter = Converter {
        schema,
        files,
        relations: Relations::of(&dump.links),
        names: HashMap::new(),
        dropped: Vec::new(),
    };
    let mut documents: BTreeMap<(&str, String), Vec<&Value>> = BTreeMap::new();
    for entity in dump
        .entities
        .iter()
        .filter(|entity| is_own(text(&entity["type"])))
    {
        let uid = text(&entity["type"]);
        let key = names::key(text(&entity["data"]["documentId"]));
        let Some(model) = schema.get(uid) else {
            export.skip(
                &format!("{uid} {key}"),
                Cause::EntryRefused,
                "Its type is not in the export.",
            );
            continue;
        };
        converter
            .names
            .insert((uid, row_id(entity)), format!("{}/{key}", model.name));
        documents.entry((uid, key)).or_default().push(entity);
    }
    status.begin(Stage::Converting, documents.len());
    for (done, ((uid, key), rows)) in documents.into_iter().enumerate() {
        if let Some(model) = schema.get(uid) {
            converter.add_document(uid, model, &key, &rows, export);
        }
        status.count.reach(done + 1);
    }
}

fn row_id(row: &Value) -> u64 {
    whole_number(&row["id"]).unwrap_or_default()
}

impl<'a> Converter<'a> {
    fn add_document(
        &mut self,
        uid: &'a str,
        model: &'a Model,
        key: &str,
        rows: &[&'a Value],
        export: &mut Export,
    ) {
        let mut published: Vec<Rendition> = Vec::new();
        let mut drafts: Vec<Rendition> = Vec::new();
        for row in rows {
            let data = &row["data"];
            let locale = data["locale"]
                .as_str()
                .filter(|_| model.is_localized && !export.locales.is_empty());
            let base = export.locales.first().map(|base| base.code.as_str());
            let mut rendition = Rendition::in_locale(locale.filter(|code| Some(*code) != base));
            for (name, value) in self.members(model, (uid, row_id(row)), data) {
                rendition.put(&name, value);
            }
            let is_published = !model.has_drafts || !data["publishedAt"].is_null();
            let state = if is_published {
                &mut published
            } else {
                &mut drafts
            };
            if state.iter().any(|other| other.locale == rendition.locale) {
                self.dropped
                    .push(format!("a second row, {}, for one locale", row_id(row)));
            } else {
                state.push(rendition);
            }
        }
        drafts.retain_mut(|draft| differs_from_published(draft, &published));
        let unpublished = if published.is_empty() {
            Standing::Unpublished
        } else {
            Standing::Revised
        };
        for (standing, mut renditions) in [(Standing::Published, published), (unpublished, drafts)]
        {
            renditions.sort_by(|a, b| a.locale.cmp(&b.locale));
            if !renditions.is_empty() {
                export.records.push(Record {
                    slug: model.name.clone(),
                    key: key.to_owned(),
                    origins: Vec::new(),
                    standing,
                    renditions,
                });
            }
        }
        for lost in self.dropped.drain(..) {
            export.skip(
                &format!("{}/{key}", model.name),
                Cause::MarkupDropped,
                format!("It had {lost}."),
            );
        }
    }

    fn members(&mut self, model: &'a Model, row: Row<'a>, data: &'a Value) -> Map<String, Value> {
        let mut members = Map::new();
        for attribute in &model.attributes {
            let value = self.value(attribute, row, &data[attribute.id]);
            members.insert(attribute.field.name.clone(), value);
        }
        members
    }

    fn value(&mut self, attribute: &'a Attribute, row: Row<'a>, value: &'a Value) -> Value {
        let source = attribute.source;
        match (text(&source["type"]), value) {
            ("relation" | "media", _) => self.related(attribute, row),
            (_, Value::Null) => Value::Null,
            ("component", Value::Array(all)) => all
                .iter()
                .filter_map(|one| self.component(text(&source["component"]), one))
                .collect(),
            ("component", one) => self
                .component(text(&source["component"]), one)
                .unwrap_or_default(),
            ("dynamiczone", _) => items(value)
                .iter()
                .filter_map(|one| self.block(attribute, one))
                .collect(),
            ("blocks", _) => {
                let converted = html::to_markdown(&blocks::to_html(value));
                self.dropped.extend(converted.dropped);
                converted.markdown.into()
            }
            _ => value.clone(),
        }
    }

    /// A document's rows in several locales or states count once.
    fn related(&self, attribute: &'a Attribute, row: Row<'a>) -> Value {
        let mut seen = HashSet::new();
        let mut names = Vec::new();
        for (uid, id) in self.relations.targets(row, attribute.id) {
            let name = if uid == FILE {
                self.files.get(&id)
            } else {
                self.names.get(&(uid, id))
            };
            // One that is not there is reported under this name.
            let name = name.cloned().unwrap_or_else(|| format!("{uid} {id}"));
            if seen.insert(name.clone()) {
                names.push(name);
            }
        }
        match attribute.field.kind {
            Kind::List(_) => names.into(),
            _ => names.into_iter().next().into(),
        }
    }

    fn component(&mut self, uid: &'a str, data: &'a Value) -> Option<Value> {
        let model = self.schema.get(uid)?;
        Some(self.members(model, (uid, row_id(data)), data).into())
    }

    fn block(&mut self, zone: &Attribute, data: &'a Value) -> Option<Value> {
        let uid = text(&data["__component"]);
        let name = self.schema.get(uid).map(|model| &model.name);
        let Some(name) =
            name.filter(|name| matches!(&zone.field.kind, Kind::Blocks(all) if all.contains(name)))
        else {
            self.dropped.push(format!(
                "a `{uid}` in `{}`, which has no fields or no place there",
                zone.id
            ));
            return None;
        };
        let mut block = self.component(uid, data)?;
        block["_block"] = name.as_str().into();
        Some(block)
    }
}

/// Every published row has a draft beside it, which is usually the same but for its times.
fn differs_from_published(draft: &mut Rendition, published: &[Rendition]) -> bool {
    let Some(live) = published.iter().find(|live| live.locale == draft.locale) else {
        return true;
    };
    for name in TIMES {
        draft.values.remove(name);
        draft.put(name, live.values.get(name).cloned());
    }
    draft.values != live.values
}

//! Renders a record's values as they are written here, and notes the constraints that they break.

use std::collections::{HashMap, HashSet};

use fluentcms_core::links::{Prose, tokens};
use serde_json::{Map, Value};

use super::constraints::{Constraints, REQUIRED, delivered};
use super::definitions::old_url_name;
use super::entries::{Rendered, Slot};
use super::locales::{Mask, bit};
use super::successors::permalinks_mark;
use super::targets::{Presence, file_presence};
use super::{Plan, Scene};
use crate::export::{Asset, Component, Field, Kind, Record, Rendition};
use crate::marks::{ORIGINS, PERMALINK, hash, hash_text};
use crate::report::{Cause, Skipped};

pub struct Renderer<'a> {
    pub(super) scene: &'a Scene<'a>,
    components: HashMap<&'a str, &'a Component>,
    constraints: &'a mut Constraints,
    skipped: Vec<Skipped>,
    used_files: HashSet<String>,
    /// A value's mark is made as if nothing had been removed here, or a deletion here would look
    /// like an edit there.
    overlooks_gone: bool,
    has_met_gone: bool,
}

/// Where a top-level value stands.
pub(super) struct Spot<'a> {
    pub item: &'a str,
    pub field: &'a str,
    pub locale: usize,
    /// The locales in which it is read.
    pub readers: Mask,
    pub permalink: Option<&'a str>,
}

/// A field of a type or a component.
#[derive(Clone, Copy)]
struct Member<'a> {
    owner: &'a str,
    field: &'a Field,
}

impl<'a> Renderer<'a> {
    pub(super) fn new(scene: &'a Scene, constraints: &'a mut Constraints) -> Self {
        let components = scene.situation.export.components.iter();
        Self {
            scene,
            components: components.map(|own| (&*own.name, own)).collect(),
            constraints,
            skipped: Vec::new(),
            used_files: HashSet::new(),
            overlooks_gone: false,
            has_met_gone: false,
        }
    }

    /// Gives the keys of the files that were used.
    pub fn finish(self, plan: &mut Plan) -> HashSet<String> {
        plan.skipped.extend(self.skipped);
        self.used_files
    }

    pub fn record(&mut self, record: &Record) -> Option<Rendered> {
        let scene = self.scene;
        let locales = &scene.settings.locales;
        let item = record.name();
        let target = scene.targets.entries.get(&item)?;
        let own = scene.targets.types.get(&*record.slug)?;
        let owner = format!("schema/{}", own.slug);
        let mut rendered = Rendered::new(target.id.clone());
        rendered.written = locales.written_in(record);
        for rendition in &record.renditions {
            rendered.unknown.extend(rendition.unknown.iter().cloned());
        }
        rendered
            .marks
            .insert(PERMALINK.to_owned(), permalinks_mark(record, locales));
        let origins: Vec<String> = record
            .origins
            .iter()
            .map(|origin| hash_text(origin))
            .collect();
        rendered.marks.insert(ORIGINS.to_owned(), origins.join(" "));
        let checked = target.written | (target.exists & bit(0));
        for field in &own.fields {
            for (locale, readers, source) in self.sources(record, field, checked, rendered.written)
            {
                let spot = Spot {
                    item: &item,
                    field: &field.name,
                    locale,
                    readers,
                    permalink: source.and_then(|source| source.permalink.as_deref()),
                };
                let member = Member {
                    owner: &owner,
                    field,
                };
                let value = source.and_then(|source| source.values.get(&field.name));
                self.add_slots(member, value, &spot, &mut rendered.slots);
            }
        }
        Some(rendered)
    }

    /// For each value that the field has: its locale, those that read it, and its rendition.
    fn sources<'r>(
        &self,
        record: &'r Record,
        field: &Field,
        checked: Mask,
        written: Mask,
    ) -> Vec<(usize, Mask, Option<&'r Rendition>)> {
        let locales = &self.scene.settings.locales;
        let source_in = |place| Some(delivered(&record.renditions, field, place, locales)?.1);
        if !field.localized {
            return vec![(0, checked, source_in(0))];
        }
        let origin_in = |place| locales.place(source_in(place)?.locale.as_deref());
        let mut sources = Vec::new();
        for place in (0..locales.count()).filter(|place| written & bit(*place) != 0) {
            if origin_in(place).is_some_and(|origin| origin != place) {
                continue;
            }
            let readers = (0..locales.count()).filter(|reader| origin_in(*reader) == Some(place));
            let readers = readers.fold(0, |mask, reader| mask | bit(reader));
            sources.push((place, readers & checked, source_in(place)));
        }
        sources
    }

    fn add_slots(
        &mut self,
        member: Member,
        value: Option<&Value>,
        spot: &Spot,
        slots: &mut Vec<Slot>,
    ) {
        self.overlooks_gone = true;
        self.has_met_gone = false;
        let mut values = self.member(member, value, spot);
        let marks: Vec<(String, String)> = values
            .iter()
            .map(|(name, value)| (name.clone(), hash(value)))
            .collect();
        if self.has_met_gone {
            self.overlooks_gone = false;
            values = self.member(member, value, spot);
        }
        for (field, mark) in marks {
            slots.push(Slot {
                value: values.remove(&field).unwrap_or_default(),
                field,
                locale: spot.locale,
                is_shared: !member.field.localized,
                mark,
            });
        }
    }

    /// Its value, and the old addresses of its missing files.
    fn member(&mut self, member: Member, value: Option<&Value>, spot: &Spot) -> Map<String, Value> {
        let field = member.field;
        let mut old_urls = Vec::new();
        let value = value.and_then(|value| self.value(member, field, value, spot, &mut old_urls));
        let of_field = self.constraints.field(member.owner, &field.name);
        let mut values = Map::new();
        match &value {
            Some(value) if field.unique => of_field.check_unique(value, spot.item),
            None if field.required && self.overlooks_gone => of_field.breach(REQUIRED, spot.item),
            _ => {}
        }
        // Without a null, it would get its default.
        if value.is_some() || field.default.is_some() {
            values.insert(field.name.clone(), value.unwrap_or_default());
        }
        if !old_urls.is_empty() {
            of_field.lacks_file = true;
            let old = match field.kind {
                Kind::List(_) => old_urls.into(),
                _ => old_urls.concat().into(),
            };
            values.insert(old_url_name(field), old);
        }
        values
    }

    /// `shape` is the member's field, or the item of that list.
    fn value(
        &mut self,
        member: Member,
        shape: &Field,
        value: &Value,
        spot: &Spot,
        old_urls: &mut Vec<String>,
    ) -> Option<Value> {
        let rendered: Value = match (&shape.kind, value) {
            (_, Value::Null) => return None,
            (Kind::Json, _) => return Some(value.clone()),
            (_, Value::String(text)) if text.is_empty() => return None,
            (Kind::Reference(types), Value::String(name)) => {
                return self.reference(types, name, spot);
            }
            (Kind::Media, Value::String(key)) => {
                return self.media(member, shape, key, spot, old_urls);
            }
            (Kind::Object(fields), _) => return Some(self.object("", fields, value, spot).into()),
            (Kind::Component(name), _) => return Some(self.component(name, value, spot)?.into()),
            (Kind::List(item), Value::Array(items)) => {
                let items = items.iter();
                let items = items.filter_map(|one| self.value(member, item, one, spot, old_urls));
                let items = items.collect();
                return self.list(member, items, spot);
            }
            (Kind::Blocks(_), Value::Array(blocks)) => {
                let blocks = blocks
                    .iter()
                    .filter_map(|block| self.block(block, spot))
                    .collect();
                return self.list(member, blocks, spot);
            }
            (Kind::Text, Value::String(text)) => without_tokens(text, Prose::Plain).into(),
            (Kind::Markdown, Value::String(text)) => {
                without_tokens(&self.relinked(text, spot), Prose::Markdown).into()
            }
            _ => value.clone(),
        };
        if !shape.limits.is_empty() {
            let of_field = self.constraints.field(member.owner, &member.field.name);
            of_field.check_value(&rendered, spot.item);
        }
        Some(rendered)
    }

    fn list(&mut self, member: Member, items: Vec<Value>, spot: &Spot) -> Option<Value> {
        if items.is_empty() {
            return None;
        }
        let of_field = self.constraints.field(member.owner, &member.field.name);
        of_field.check_length(member.field, items.len(), spot.item);
        Some(items.into())
    }

    fn object(
        &mut self,
        owner: &str,
        fields: &[Field],
        value: &Value,
        spot: &Spot,
    ) -> Map<String, Value> {
        let mut members = Map::new();
        for field in fields {
            members.extend(self.member(Member { owner, field }, value.get(&field.name), spot));
        }
        members
    }

    fn component(&mut self, name: &str, value: &Value, spot: &Spot) -> Option<Map<String, Value>> {
        let fields = &self.components.get(name).copied()?.fields;
        Some(self.object(&format!("components/{name}"), fields, value, spot))
    }

    fn block(&mut self, value: &Value, spot: &Spot) -> Option<Value> {
        let name = value["_block"].as_str()?;
        let mut block = Map::from_iter([("_block".to_owned(), name.into())]);
        block.extend(self.component(name, value, spot)?);
        Some(block.into())
    }

    fn reference(&mut self, types: &[String], name: &str, spot: &Spot) -> Option<Value> {
        let scene = self.scene;
        let problem = match scene.targets.entries.get(name) {
            None => "is not in the export",
            Some(target) if !self.counts_as_there(target.presence) => "is not published here",
            Some(target) if spot.readers & !target.exists != 0 => "does not exist in its locale",
            Some(target) if types.len() == 1 => return Some(target.id.key.to_string().into()),
            Some(target) => return Some(target.id.to_string().into()),
        };
        self.note_link(
            spot,
            format!("refers to `{name}`, which {problem}. It is left out."),
        );
        None
    }

    fn media(
        &mut self,
        member: Member,
        shape: &Field,
        key: &str,
        spot: &Spot,
        old_urls: &mut Vec<String>,
    ) -> Option<Value> {
        let scene = self.scene;
        let Some(asset) = scene.targets.assets.get(key) else {
            self.note_link(
                spot,
                format!("has the file `{key}`, which is not in the export."),
            );
            return None;
        };
        match self.use_file(asset) {
            Presence::There => {}
            Presence::Missing => {
                old_urls.push(asset.address.clone());
                return None;
            }
            Presence::Gone | Presence::Unpublished => {
                self.note_link(
                    spot,
                    format!("has the file `{key}`, which is not published here."),
                );
                return None;
            }
        }
        let accept = shape.limits.get("accept").cloned().unwrap_or_default();
        let accept: Vec<String> = serde_json::from_value(accept).unwrap_or_default();
        if let Some(Ok(inspected)) = scene.situation.files.get(key)
            && !inspected.file().is_among(&accept)
        {
            let of_field = self.constraints.field(member.owner, &member.field.name);
            of_field.breach("accept", spot.item);
        }
        Some(key.into())
    }

    pub(super) fn use_file(&mut self, asset: &Asset) -> Presence {
        self.used_files.insert(asset.key.clone());
        let presence = file_presence(self.scene.situation, asset);
        if self.counts_as_there(presence) {
            return Presence::There;
        }
        presence
    }

    pub(super) fn counts_as_there(&mut self, presence: Presence) -> bool {
        self.has_met_gone |= presence == Presence::Gone;
        presence == Presence::There || (presence == Presence::Gone && self.overlooks_gone)
    }

    /// `what` follows the field's name.
    pub(super) fn note_link(&mut self, spot: &Spot, what: String) {
        let field = self
            .scene
            .settings
            .locales
            .slot_name(spot.field, spot.locale);
        let message = format!("`{field}` {what}");
        self.skipped
            .push(Skipped::new(spot.item, Cause::LinkUnresolved, message));
    }
}

/// Delivery takes one backslash away from before each, so one that had a backslash gets another.
pub fn without_tokens(text: &str, prose: Prose) -> String {
    let mut escaped = String::with_capacity(text.len());
    let mut done = 0;
    for token in tokens(text, prose) {
        escaped += &text[done..token.range.start];
        escaped.push('\\');
        done = token.range.start;
    }
    escaped + &text[done..]
}

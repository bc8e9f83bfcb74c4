//! A dotted path to values of an entry, through objects, lists, blocks and references. It never reaches a private one.

use std::borrow::Cow;

use serde_json::{Value, json};

use super::key::{Kind, SIGNIFICANT, start};
use crate::entry::{BLOCK_KEY, Entry};
use crate::fault::{clip, suggest};
use crate::item::EntryId;
use crate::links::Resolver;
use crate::schema::{ContentType, Field, Shape};
use crate::snapshot::Snapshot;
use crate::{Code, Fault};

const KEY: &str = "_key";
const PUBLISHED_AT: &str = "_published_at";
const HOPS: usize = 3;

#[derive(Clone, Debug, PartialEq)]
pub struct Path {
    pub name: String,
    pub kind: Kind,
    is_many: bool,
}

/// The values at a path, and whether other entries had a part in them.
#[derive(Default)]
pub struct Found<'a> {
    pub values: Vec<Cow<'a, Value>>,
    pub is_borrowed: bool,
}

impl Path {
    pub fn read(site: &Snapshot, content_type: &ContentType, name: &str) -> Result<Self, Fault> {
        let mut fields: Vec<&Field> = content_type.fields.iter().collect();
        let mut built_in: &[&str] = &[KEY, PUBLISHED_AT];
        let (mut kind, mut is_many, mut hops, mut wide_hops) = (Kind::Opaque, false, 0, 0);
        let (mut leads_on, mut is_listed) = (false, false);
        for step in name.split('.') {
            fields.retain(|field| !field.private);
            if leads_on {
                (hops, wide_hops, is_listed) =
                    (hops + 1, wide_hops + usize::from(is_listed), false);
            }
            if hops > HOPS || wide_hops > 1 {
                let message = format!(
                    "`{}` goes too far. Follow {HOPS} references at most, only one of them in a list.",
                    clip(name, 200)
                );
                return Err(Fault::of(Code::LimitExceeded, message));
            }
            if built_in.contains(&step) {
                kind = if step == PUBLISHED_AT {
                    Kind::Time
                } else {
                    Kind::Name
                };
                (fields, built_in, leads_on) = (Vec::new(), &[], false);
                continue;
            }
            let Some(outer) = fields.iter().find(|field| field.name == step).copied() else {
                let advice = suggest(
                    step,
                    fields
                        .iter()
                        .map(|field| field.name.as_str())
                        .chain(built_in.iter().copied()),
                );
                return Err(Fault::of(
                    Code::FieldUnknown,
                    format!("There is no public field `{}`. {advice}", clip(name, 200)),
                ));
            };
            let (field, is_list) = standing_for(site, outer);
            is_listed |= is_list;
            is_many |= is_list;
            let target = field
                .reference()
                .and_then(|reference| site.content_type(&reference.target));
            (kind, leads_on) = (Kind::of(field), target.is_some());
            (fields, built_in) = match (&field.shape, target) {
                (_, Some(target)) => (target.fields.iter().collect(), &[KEY, PUBLISHED_AT][..]),
                (Shape::Blocks(blocks), _) => (
                    blocks.iter().flat_map(Field::children).collect(),
                    &[BLOCK_KEY][..],
                ),
                _ => (field.children().iter().collect(), &[][..]),
            };
        }
        Ok(Self {
            name: name.to_owned(),
            kind,
            is_many,
        })
    }

    pub fn sortable(self) -> Result<Self, Fault> {
        if self.is_many || self.kind == Kind::Opaque {
            return Err(Fault::of(
                Code::ArgumentInvalid,
                format!(
                    "`{}` is not a single value. Sort by one that is.",
                    self.name
                ),
            ));
        }
        Ok(self)
    }

    pub fn find<'a>(&self, site: &'a Snapshot, entry: &'a Entry) -> Found<'a> {
        let mut found = Found::default();
        found.in_entry(site, entry, &self.name);
        found
    }

    /// The value that places an entry in an order, and whether other entries had a part in it.
    pub fn sort_value(&self, site: &Snapshot, entry: &Entry) -> (Value, bool) {
        let found = self.find(site, entry);
        let value = found.values.first().map(|value| {
            value.as_str().map_or_else(
                || Value::clone(value),
                |text| start(text, SIGNIFICANT).into(),
            )
        });
        (value.unwrap_or_default(), found.is_borrowed)
    }
}

/// The field whose values this one delivers, past lists and references to one field, and whether there are many.
fn standing_for<'a>(site: &'a Snapshot, mut field: &'a Field) -> (&'a Field, bool) {
    let mut is_many = false;
    for _ in 0..HOPS {
        is_many |= matches!(field.shape, Shape::List { .. } | Shape::Blocks(_));
        field = field.innermost();
        let quoted = field
            .reference()
            .and_then(|each| site.content_type(&each.target)?.field(each.field.as_ref()?));
        let Some(quoted) = quoted.filter(|quoted| !quoted.private) else {
            break;
        };
        field = quoted;
    }
    (field, is_many)
}

fn first_step(path: &str) -> (&str, &str) {
    path.split_once('.').unwrap_or((path, ""))
}

impl<'a> Found<'a> {
    fn in_entry(&mut self, site: &'a Snapshot, entry: &'a Entry, path: &str) {
        match first_step(path) {
            (KEY, _) => self.values.push(Cow::Owned(json!(entry.id.key))),
            (PUBLISHED_AT, _) => self.values.extend(
                entry
                    .published
                    .provenance
                    .published_at
                    .map(|at| Cow::Owned(json!(at))),
            ),
            (name, rest) => self.in_member(
                site,
                entry.content_type.field(name),
                entry.values.get(name),
                rest,
                0,
            ),
        }
    }

    fn in_member(
        &mut self,
        site: &'a Snapshot,
        field: Option<&'a Field>,
        value: Option<&'a Value>,
        rest: &str,
        quotes: usize,
    ) {
        let (Some(field), Some(value)) = (field.filter(|field| !field.private), value) else {
            return;
        };
        match (&field.shape, first_step(rest)) {
            (Shape::List { .. } | Shape::Blocks(_), _) => {
                for item in value
                    .as_array()
                    .into_iter()
                    .flatten()
                    .filter(|item| !item.is_null())
                {
                    self.in_member(site, field.item_field(item), Some(item), rest, quotes);
                }
            }
            (Shape::Object(_), ("", _)) => self.values.push(Cow::Borrowed(value)),
            (Shape::Object(_), (BLOCK_KEY, _)) => {
                self.values.extend(value.get(BLOCK_KEY).map(Cow::Borrowed))
            }
            (Shape::Object(fields), (name, rest)) => {
                self.in_member(
                    site,
                    fields.iter().find(|field| field.name == name),
                    value.get(name),
                    rest,
                    quotes,
                );
            }
            (Shape::Leaf(leaf), _) => match (leaf.reference(), leaf.prose(), value.as_str()) {
                (Some(reference), _, Some(key))
                    if reference.field.is_some() || !rest.is_empty() =>
                {
                    self.is_borrowed = true;
                    match (
                        site.entry(&EntryId::new(&reference.target, key)),
                        &reference.field,
                    ) {
                        (Some(target), None) => self.in_entry(site, target, rest),
                        (Some(target), Some(name)) if quotes < HOPS => {
                            self.in_member(
                                site,
                                target.content_type.field(name),
                                target.values.get(name),
                                rest,
                                quotes + 1,
                            );
                        }
                        _ => {}
                    }
                }
                _ if !rest.is_empty() => {}
                (_, Some(prose), Some(text)) if text.contains("{{") => {
                    self.is_borrowed = true;
                    self.values.extend(
                        Resolver::new(site)
                            .text(text, prose)
                            .ok()
                            .map(|text| Cow::Owned(text.into())),
                    );
                }
                _ => self.values.push(Cow::Borrowed(value)),
            },
        }
    }
}

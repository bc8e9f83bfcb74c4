//! A dotted path to values of an entry, through objects, lists, blocks and references. It reaches
//! only what is delivered: no private field, and no more of a file than a `media` field gives.

use std::collections::HashSet;

use super::key::KeyKind;
use crate::entry::BLOCK_KEY;
use crate::fault::{clip, suggest};
use crate::links::{HOPS, QUOTES};
use crate::media::{DELIVERED_FIELDS, MEDIA};
use crate::schema::{ContentType, Field, Shape};
use crate::snapshot::Snapshot;
use crate::{Code, Fault};

pub const KEY: &str = "_key";
pub const PUBLISHED_AT: &str = "_published_at";

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Path {
    pub name: String,
    pub kind: KeyKind,
    is_many: bool,
}

impl Path {
    pub fn read(site: &Snapshot, content_type: &ContentType, name: &str) -> Result<Self, Fault> {
        let mut choices = Choices::of_entry(content_type);
        let mut kind = KeyKind::Opaque;
        let mut is_many = false;
        let mut hops = Hops::default();
        let mut steps = name.split('.').peekable();
        while let Some(step) = steps.next() {
            if hops.are_too_many() {
                return Err(too_far(name));
            }
            if choices.built_in.contains(&step) {
                kind = match step {
                    PUBLISHED_AT => KeyKind::Time,
                    _ => KeyKind::Name,
                };
                choices = Choices::default();
                continue;
            }
            let Some(outer) = choices.field(site, step, steps.peek().copied()) else {
                return Err(choices.unknown(step, name));
            };
            let (field, is_list) = standing_for(site, outer);
            kind = KeyKind::of(field);
            is_many |= is_list;
            hops.is_in_list |= is_list;
            let targets = field
                .targets()
                .iter()
                .filter_map(|slug| site.content_type(slug));
            choices = match targets
                .map(|target| Choices::through_reference(target))
                .reduce(Choices::or)
            {
                Some(of_targets) => {
                    hops.follow();
                    of_targets
                }
                None => Choices::inside(field),
            };
        }
        Ok(Self {
            name: name.to_owned(),
            kind,
            is_many,
        })
    }

    pub fn sortable(self) -> Result<Self, Fault> {
        if self.is_many || self.kind == KeyKind::Opaque {
            let name = &self.name;
            let message = format!("`{name}` is not a single value. Sort by one that is.");
            return Err(Fault::of(Code::ArgumentInvalid, message));
        }
        Ok(self)
    }
}

/// The references that a path has followed.
#[derive(Default)]
struct Hops {
    all: usize,
    from_lists: usize,
    /// The path has entered a list since the last of them.
    is_in_list: bool,
}

impl Hops {
    fn follow(&mut self) {
        self.all += 1;
        if self.is_in_list {
            self.from_lists += 1;
        }
        self.is_in_list = false;
    }

    fn are_too_many(&self) -> bool {
        self.all > HOPS || self.from_lists > 1
    }
}

fn too_far(path: &str) -> Fault {
    let message = format!(
        "`{}` goes too far. Follow {HOPS} references at most, only one of them in a list.",
        clip(path, 200)
    );
    Fault::of(Code::LimitExceeded, message)
}

/// What the next step of a path may name.
#[derive(Default)]
struct Choices<'a> {
    fields: Vec<&'a Field>,
    built_in: &'static [&'static str],
}

impl<'a> Choices<'a> {
    fn new(mut fields: Vec<&'a Field>, built_in: &'static [&'static str]) -> Self {
        fields.retain(|field| !field.private);
        Self { fields, built_in }
    }

    fn of_entry(content_type: &'a ContentType) -> Self {
        Self::new(content_type.fields.iter().collect(), &[KEY, PUBLISHED_AT])
    }

    fn through_reference(target: &'a ContentType) -> Self {
        if &*target.slug != MEDIA {
            return Self::of_entry(target);
        }
        let delivered = DELIVERED_FIELDS
            .iter()
            .filter_map(|name| target.field(name));
        Self::new(delivered.collect(), &[KEY])
    }

    fn or(mut self, other: Self) -> Self {
        self.fields.extend(other.fields);
        self
    }

    fn inside(field: &'a Field) -> Self {
        match &field.shape {
            Shape::Blocks(blocks) => {
                let members = blocks.iter().flat_map(Field::children);
                Self::new(members.collect(), &[BLOCK_KEY])
            }
            _ => Self::new(field.children().iter().collect(), &[]),
        }
    }

    /// Kinds of block can share a field's name. The first counts, unless it holds a file, and
    /// files do not give what the path asks for `next`.
    fn field(&self, site: &Snapshot, name: &str, next: Option<&str>) -> Option<&'a Field> {
        let mut dead_end = None;
        for &field in self.fields.iter().filter(|field| field.name == name) {
            if next.is_none_or(is_delivered_of_file) || !holds_file(site, field) {
                return Some(field);
            }
            dead_end = Some(field);
        }
        dead_end
    }

    fn unknown(&self, step: &str, path: &str) -> Fault {
        let names = self.fields.iter().map(|field| field.name.as_str());
        let mut seen = HashSet::new();
        let names = names.chain(self.built_in.iter().copied());
        let advice = suggest(step, names.filter(|name| seen.insert(*name)));
        let message = format!("There is no public field `{}`. {advice}", clip(path, 200));
        Fault::of(Code::FieldUnknown, message)
    }
}

pub fn is_delivered_of_file(step: &str) -> bool {
    step == KEY || DELIVERED_FIELDS.contains(&step)
}

fn holds_file(site: &Snapshot, field: &Field) -> bool {
    let (field, _) = standing_for(site, field);
    field
        .reference()
        .is_some_and(|reference| reference.target == MEDIA)
}

/// The field whose values this one delivers, past lists and references to one field, and whether
/// there are many.
fn standing_for<'a>(site: &'a Snapshot, mut field: &'a Field) -> (&'a Field, bool) {
    let mut is_many = false;
    for _ in 0..=QUOTES {
        is_many |= matches!(field.shape, Shape::List { .. } | Shape::Blocks(_));
        field = field.innermost();
        let Some(quoted) = site.quoted_field(field) else {
            break;
        };
        field = quoted;
    }
    (field, is_many)
}

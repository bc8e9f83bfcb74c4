//! A dotted path to values of an entry, through objects, lists, blocks and references. It reaches
//! only what is delivered: no private field, and no more of a file than a `media` field gives.

use std::borrow::Cow;
use std::collections::HashSet;

use serde_json::{Value, json};

use super::key::{KeyKind, SIGNIFICANT, start};
use crate::entry::{BLOCK_KEY, Entry, Fallback};
use crate::fault::{clip, suggest};
use crate::field_types::{Reference, ValueType};
use crate::item::EntryId;
use crate::links::{Prose, Resolver, may_link};
use crate::media::{DELIVERED_FIELDS, MEDIA};
use crate::schema::{ContentType, Field, Shape};
use crate::snapshot::Snapshot;
use crate::{Code, Fault};

const KEY: &str = "_key";
const PUBLISHED_AT: &str = "_published_at";
const HOPS: usize = 3;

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

    pub fn find<'a>(&self, site: &'a Snapshot, entry: &'a Entry) -> Found<'a> {
        let mut found = Found::new(site);
        found.in_entry(entry, &self.name);
        found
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

fn is_delivered_of_file(step: &str) -> bool {
    step == KEY || DELIVERED_FIELDS.contains(&step)
}

fn holds_file(site: &Snapshot, field: &Field) -> bool {
    let (field, _) = standing_for(site, field);
    field
        .reference()
        .is_some_and(|reference| reference.target == MEDIA)
}

fn target_of<'a>(site: &'a Snapshot, field: &Field) -> Option<&'a ContentType> {
    let target = site.content_type(&field.reference()?.target)?;
    Some(target)
}

/// The name of the one field that a reference stands for. A file is always delivered whole.
fn quoted_name(reference: &Reference) -> Option<&str> {
    if reference.target == MEDIA {
        return None;
    }
    reference.field.as_deref()
}

fn quoted_field<'a>(site: &'a Snapshot, field: &Field) -> Option<&'a Field> {
    let name = quoted_name(field.reference()?)?;
    let quoted = target_of(site, field)?.field(name);
    quoted.filter(|quoted| !quoted.private)
}

/// The field whose values this one delivers, past lists and references to one field, and whether
/// there are many.
fn standing_for<'a>(site: &'a Snapshot, mut field: &'a Field) -> (&'a Field, bool) {
    let mut is_many = false;
    for _ in 0..HOPS {
        is_many |= matches!(field.shape, Shape::List { .. } | Shape::Blocks(_));
        field = field.innermost();
        let Some(quoted) = quoted_field(site, field) else {
            break;
        };
        field = quoted;
    }
    (field, is_many)
}

fn first_step(path: &str) -> (&str, &str) {
    path.split_once('.').unwrap_or((path, ""))
}

/// What finding values has read.
#[derive(Default)]
pub struct Trail {
    /// The other entries that had a part in them.
    pub lenders: Vec<EntryId>,
    /// Roughly.
    pub bytes: usize,
}

impl Trail {
    pub fn add(&mut self, found: &mut Found) {
        const VALUE_BYTES: usize = 100;
        let texts = found.values.iter().filter_map(|value| value.as_str());
        self.bytes += texts.map(str::len).sum::<usize>();
        self.bytes += (found.values.len() + found.lenders.len()) * VALUE_BYTES;
        self.lenders.append(&mut found.lenders);
    }
}

/// The values at a path, and the other entries that had a part in them.
///
/// A path is read against one kind of block and then tried on every kind, so whatever is not
/// delivered is left out here too.
pub struct Found<'a> {
    site: &'a Snapshot,
    pub values: Vec<Cow<'a, Value>>,
    /// Also those that were looked for and are not there.
    lenders: Vec<EntryId>,
}

impl<'a> Found<'a> {
    fn new(site: &'a Snapshot) -> Self {
        Self {
            site,
            values: Vec::new(),
            lenders: Vec::new(),
        }
    }

    /// The value that places an entry in an order.
    pub fn sort_value(&self) -> Value {
        match self.values.first().map(Cow::as_ref) {
            Some(Value::String(text)) => start(text, SIGNIFICANT).into(),
            Some(value) => value.clone(),
            None => Value::Null,
        }
    }

    fn in_entry(&mut self, entry: &'a Entry, path: &str) {
        match first_step(path) {
            (KEY, _) => self.values.push(Cow::Owned(json!(entry.id.key))),
            (PUBLISHED_AT, _) => {
                if let Some(at) = entry.published.provenance.published_at {
                    self.values.push(Cow::Owned(json!(at)));
                }
            }
            (name, rest) => self.in_field(entry, name, rest, 0),
        }
    }

    fn in_field(&mut self, entry: &'a Entry, name: &str, rest: &str, quotes: usize) {
        let Some(field) = entry.content_type.field(name) else {
            return;
        };
        // As in delivery, a quote always falls back.
        let fallback = if quotes > 0 {
            Fallback::Used
        } else {
            self.site.fallback()
        };
        match self.site.value_with(entry, field, fallback) {
            Some(Cow::Borrowed(value)) => self.in_value(field, value, rest, quotes),
            Some(Cow::Owned(translated)) => {
                let mut found = Found::new(self.site);
                found.in_value(field, &translated, rest, quotes);
                let values = found.values.into_iter();
                self.values
                    .extend(values.map(|value| Cow::Owned(value.into_owned())));
                self.lenders.append(&mut found.lenders);
            }
            None => {}
        }
    }

    fn in_value(&mut self, field: &'a Field, value: &'a Value, rest: &str, quotes: usize) {
        if field.private {
            return;
        }
        match &field.shape {
            Shape::List { .. } | Shape::Blocks(_) => {
                for item in value.as_array().into_iter().flatten() {
                    if !item.is_null()
                        && let Some(item_field) = field.item_field(item)
                    {
                        self.in_value(item_field, item, rest, quotes);
                    }
                }
            }
            Shape::Object(fields) => self.in_object(fields, value, rest, quotes),
            Shape::Leaf(leaf) => self.in_leaf(leaf.as_ref(), value, rest, quotes),
        }
    }

    fn in_object(&mut self, fields: &'a [Field], object: &'a Value, path: &str, quotes: usize) {
        let (name, rest) = first_step(path);
        if name.is_empty() {
            self.values.push(Cow::Borrowed(object));
            return;
        }
        let Some(member) = object.get(name) else {
            return;
        };
        if name == BLOCK_KEY {
            self.values.push(Cow::Borrowed(member));
        } else if let Some(field) = fields.iter().find(|field| field.name == name) {
            self.in_value(field, member, rest, quotes);
        }
    }

    fn in_leaf(&mut self, leaf: &dyn ValueType, value: &'a Value, rest: &str, quotes: usize) {
        if let Some(reference) = leaf.reference()
            && let Some(key) = value.as_str()
            && (quoted_name(reference).is_some() || !rest.is_empty())
        {
            self.in_target(reference, key, rest, quotes);
            return;
        }
        if !rest.is_empty() {
            // Only a reference to several types leads further.
            if let Some(id) = value.as_str().and_then(|text| leaf.referred(text)) {
                if let Some(target) = self.site.entry(&id) {
                    self.in_entry(target, rest);
                }
                self.lenders.push(id);
            }
            return;
        }
        if let Some(prose) = leaf.prose()
            && let Some(text) = value.as_str()
            && (text.contains("{{") || (prose == Prose::Markdown && may_link(text)))
        {
            let mut resolver = Resolver::new(self.site);
            if let Ok(read) = resolver.text(text, prose) {
                self.values.push(Cow::Owned(read.into()));
            }
            self.lenders.extend(resolver.looked_up());
            return;
        }
        self.values.push(Cow::Borrowed(value));
    }

    fn in_target(&mut self, reference: &Reference, key: &str, rest: &str, quotes: usize) {
        if reference.target == MEDIA && !is_delivered_of_file(first_step(rest).0) {
            return;
        }
        let id = EntryId::new(&reference.target, key);
        let target = self.site.stored_entry(&id);
        self.lenders.push(id);
        let Some(target) = target else {
            return;
        };
        match quoted_name(reference) {
            None if self.site.shows(target) => self.in_entry(target, rest),
            Some(name) if quotes < HOPS => self.in_field(target, name, rest, quotes + 1),
            _ => {}
        }
    }
}

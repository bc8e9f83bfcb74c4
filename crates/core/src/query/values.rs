//! Reads the values at a path, one at a time, so that a path through many long texts never holds
//! them all.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::key::{SIGNIFICANT, start};
use super::path::{KEY, PUBLISHED_AT, Path, is_delivered_of_file};
use crate::entry::{BLOCK_KEY, Entry, Fallback};
use crate::field_types::{Reference, ValueType};
use crate::interrupt::checkpoint;
use crate::item::EntryId;
use crate::links::{Prose, QUOTES, Resolver, may_link};
use crate::media::MEDIA;
use crate::schema::{Field, Shape};
use crate::snapshot::Snapshot;

/// What a value is charged besides its text.
const VALUE_BYTES: usize = 100;

/// What has been read so far.
pub struct Trail {
    /// The other entries that had a part in the values, or were looked for and are not there.
    pub lenders: Vec<EntryId>,
    /// `None` once it has run out, and values have been passed over.
    bytes_left: Option<usize>,
}

impl Trail {
    pub fn within(bytes: usize) -> Self {
        Self {
            lenders: Vec::new(),
            bytes_left: Some(bytes),
        }
    }

    pub fn unlimited() -> Self {
        Self::within(usize::MAX)
    }

    pub fn has_run_out(&self) -> bool {
        self.bytes_left.is_none()
    }

    /// Gives what is left.
    fn spend(&mut self, bytes: usize) -> Option<usize> {
        self.bytes_left = self.bytes_left?.checked_sub(bytes);
        self.bytes_left
    }
}

impl Path {
    /// A value that is quoted several times may be given only once.
    pub fn visit(
        &self,
        site: &Snapshot,
        entry: &Entry,
        trail: &mut Trail,
        mut take: impl FnMut(&Value),
    ) {
        Walk::new(site, trail, &mut take).in_entry(entry, &self.name);
    }

    /// The value that places an entry in an order.
    pub fn sort_value(&self, site: &Snapshot, entry: &Entry, trail: &mut Trail) -> Value {
        let mut first = None;
        self.visit(site, entry, trail, |value| {
            first.get_or_insert_with(|| match value {
                Value::String(text) => start(text, SIGNIFICANT).into(),
                other => other.clone(),
            });
        });
        first.unwrap_or_default()
    }
}

fn first_step(path: &str) -> (&str, &str) {
    path.split_once('.').unwrap_or((path, ""))
}

/// A path is read against one kind of block and then tried on every kind, so whatever is not
/// delivered is left out here too.
struct Walk<'a> {
    site: &'a Snapshot,
    trail: &'a mut Trail,
    take: &'a mut dyn FnMut(&Value),
    /// Each is read once. In a draft, lists can quote one another in a circle.
    followed: BTreeSet<Quote>,
}

/// All that decides which values a quote leads to.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Quote {
    target: EntryId,
    field: String,
    /// The length of what is left of the path.
    rest: usize,
    depth: usize,
}

impl<'a> Walk<'a> {
    fn new(site: &'a Snapshot, trail: &'a mut Trail, take: &'a mut dyn FnMut(&Value)) -> Self {
        Self {
            site,
            trail,
            take,
            followed: BTreeSet::new(),
        }
    }

    fn in_entry(&mut self, entry: &Entry, path: &str) {
        match first_step(path) {
            (KEY, _) => (self.take)(&json!(entry.id.key)),
            (PUBLISHED_AT, _) => {
                if let Some(at) = entry.published.provenance.published_at {
                    (self.take)(&json!(at));
                }
            }
            (name, rest) => self.in_field(entry, name, rest, 0),
        }
    }

    fn in_field(&mut self, entry: &Entry, name: &str, rest: &str, quotes: usize) {
        checkpoint();
        let Some(field) = entry.content_type.field(name) else {
            return;
        };
        // As in delivery, a quote always falls back.
        let fallback = if quotes > 0 {
            Fallback::Used
        } else {
            self.site.fallback()
        };
        if let Some(value) = self.site.value_with(entry, field, fallback) {
            self.in_value(field, &value, rest, quotes);
        }
    }

    fn in_value(&mut self, field: &Field, value: &Value, rest: &str, quotes: usize) {
        let bytes = VALUE_BYTES + value.as_str().map_or(0, str::len);
        if field.private || self.trail.spend(bytes).is_none() {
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

    fn in_object(&mut self, fields: &[Field], object: &Value, path: &str, quotes: usize) {
        let (name, rest) = first_step(path);
        if name.is_empty() {
            (self.take)(object);
            return;
        }
        let Some(member) = object.get(name) else {
            return;
        };
        if name == BLOCK_KEY {
            (self.take)(member);
        } else if let Some(field) = fields.iter().find(|field| field.name == name) {
            self.in_value(field, member, rest, quotes);
        }
    }

    fn in_leaf(&mut self, leaf: &dyn ValueType, value: &Value, rest: &str, quotes: usize) {
        if let Some(reference) = leaf.reference()
            && let Some(key) = value.as_str()
            && (reference.quoted_name().is_some() || !rest.is_empty())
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
                self.trail.lenders.push(id);
            }
            return;
        }
        if let Some(prose) = leaf.prose()
            && let Some(text) = value.as_str()
            && (text.contains("{{") || (prose == Prose::Markdown && may_link(text)))
        {
            self.in_prose(text, prose);
            return;
        }
        (self.take)(value);
    }

    fn in_prose(&mut self, text: &str, prose: Prose) {
        let allowance = self.trail.bytes_left.unwrap_or(0);
        let mut resolver = Resolver::new(self.site).within(allowance);
        let before = resolver.bytes_left();
        let read = resolver.text(text, prose);
        self.trail.spend(before - resolver.bytes_left());
        self.trail.lenders.extend(resolver.looked_up());
        match read {
            Ok(read) => (self.take)(&read.into()),
            // With no such allowance, it might not have failed.
            Err(_) if before == allowance => self.trail.bytes_left = None,
            Err(_) => {}
        }
    }

    fn in_target(&mut self, reference: &Reference, key: &str, rest: &str, quotes: usize) {
        if reference.target == MEDIA && !is_delivered_of_file(first_step(rest).0) {
            return;
        }
        let id = EntryId::new(&reference.target, key);
        if let Some(name) = reference.quoted_name() {
            let quote = Quote {
                target: id.clone(),
                field: name.to_owned(),
                rest: rest.len(),
                depth: quotes,
            };
            if quotes >= QUOTES || !self.followed.insert(quote) {
                return;
            }
        }
        let target = self.site.stored_entry(&id);
        self.trail.lenders.push(id);
        let Some(target) = target.filter(|target| !crate::media::is_private(target)) else {
            return;
        };
        match reference.quoted_name() {
            Some(name) => self.in_field(target, name, rest, quotes + 1),
            None if self.site.shows(target) => self.in_entry(target, rest),
            None => {}
        }
    }
}

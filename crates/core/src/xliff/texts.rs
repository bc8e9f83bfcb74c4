//! Finds the texts in a field's value, each beside its translation, and puts others in their place.

use std::collections::{HashMap, HashSet, VecDeque};

use serde_json::{Map, Value};

use super::id::digest;
use super::pieces::{Protected, has_words};
use crate::entry::BLOCK_KEY;
use crate::fault::child_path;
use crate::schema::{Field, Shape};

/// One field, or one part of it, in the form that clients see.
#[derive(Clone, Copy)]
#[non_exhaustive]
pub struct Sides<'a> {
    pub source: &'a Value,
    pub translation: Option<&'a Value>,
    /// The source that the translation was made from, where that is known.
    pub earlier: Option<&'a Value>,
}

/// Something for a translator to read: not private, and more than tokens and addresses.
pub(super) struct Text<'a> {
    pub field: &'a Field,
    /// Such as `sections[2].heading`.
    pub path: &'a str,
    /// The same under any names of the fields.
    pub place: String,
    /// Its field's, or that of the nearest one around it.
    pub description: Option<&'a str>,
    pub source: Protected<'a>,
    pub sides: Sides<'a>,
}

#[derive(Clone)]
struct Position<'a> {
    path: String,
    ids: String,
    description: Option<&'a str>,
}

type Replace<'r> = &'r mut dyn FnMut(Text) -> Option<String>;

impl<'a> Sides<'a> {
    pub fn new(
        source: &'a Value,
        translation: Option<&'a Value>,
        earlier: Option<&'a Value>,
    ) -> Self {
        Self {
            source,
            translation,
            earlier,
        }
    }

    /// Whether `new` lacks an item, or a value that no agency is sent, which only the translation
    /// has.
    pub fn loses_own_values(&self, field: &Field, new: &Value) -> bool {
        let made_from = self.earlier.unwrap_or(self.source);
        let has_own_items =
            item_count(field, self.translation) > item_count(field, Some(made_from));
        if has_own_items && self.translation != Some(new) {
            return true;
        }
        let mut own = unsent_values(field, self.translation);
        for other in [Some(new), Some(self.source), self.earlier] {
            for value in unsent_values(field, other) {
                own.remove(&value);
            }
        }
        !own.is_empty()
    }
}

fn item_count(field: &Field, value: Option<&Value>) -> usize {
    let mut count = 0;
    if let Some(value) = value {
        field.walk(value, "", &mut |field, value, _| {
            if field.leaf().is_none() {
                count += items(Some(value)).len();
            }
            true
        });
    }
    count
}

/// The private members, and the pictures, numbers and addresses inside a field.
fn unsent_values(top: &Field, value: Option<&Value>) -> HashSet<String> {
    let mut found = HashSet::new();
    if let Some(value) = value.filter(|_| top.leaf().is_none()) {
        top.walk(value, "", &mut |field, value, _| {
            if field.private || (field.leaf().is_some() && words_of(field, value).is_none()) {
                found.insert(format!("{}={value}", field.id));
            }
            !field.private
        });
    }
    found
}

pub(super) fn is_slug(field: &Field) -> bool {
    field.type_name == "slug"
}

/// The source, with what `replace` gives for each text, and the translation's own other
/// members.
pub(super) fn with_texts(field: &Field, sides: Sides, replace: Replace) -> Value {
    let position = Position {
        path: field.name.clone(),
        ids: String::new(),
        description: None,
    };
    rebuild(field, sides, position, replace)
}

fn rebuild<'a>(field: &'a Field, sides: Sides, mut at: Position<'a>, replace: Replace) -> Value {
    if field.private {
        return sides.translation.unwrap_or(sides.source).clone();
    }
    at.description = field.description.as_deref().or(at.description);
    match &field.shape {
        Shape::Leaf(_) => match replaced(field, sides, &at, replace) {
            Some(text) => text.into(),
            // The locale's own picture or number stands until the source's changes.
            None => match sides.translation {
                Some(own) if sides.earlier == Some(sides.source) => own.clone(),
                _ => sides.source.clone(),
            },
        },
        Shape::Object(fields) => rebuild_members(fields, sides, &at, replace),
        Shape::List { .. } | Shape::Blocks(_) => {
            let mut items = Vec::new();
            for (index, item) in paired_items(sides).into_iter().enumerate() {
                let inner = Position {
                    path: format!("{}[{index}]", at.path),
                    ids: format!("{}[{index}]", at.ids),
                    description: at.description,
                };
                items.push(match field.item_field(item.source) {
                    Some(field) => rebuild(field, item, inner, replace),
                    None => item.source.clone(),
                });
            }
            items.into()
        }
    }
}

/// `None` for a value in which a translator has nothing to read.
fn words_of<'a>(field: &Field, value: &'a Value) -> Option<Protected<'a>> {
    let prose = field.leaf()?.prose();
    if prose.is_none() && !is_slug(field) {
        return None;
    }
    let text = Protected::new(value.as_str()?, prose);
    has_words(&text.pieces()).then_some(text)
}

fn replaced(field: &Field, sides: Sides, at: &Position, replace: Replace) -> Option<String> {
    let source = words_of(field, sides.source)?;
    replace(Text {
        field,
        path: &at.path,
        place: digest(&at.ids),
        description: at.description,
        source,
        sides,
    })
}

fn rebuild_members(fields: &[Field], sides: Sides, at: &Position, replace: Replace) -> Value {
    let mut members = Map::new();
    if let Some(kind) = sides.source.get(BLOCK_KEY) {
        members.insert(BLOCK_KEY.to_owned(), kind.clone());
    }
    for field in fields {
        let name = &field.name;
        let translation = sides.translation.and_then(|value| value.get(name));
        let is_filled = field.leaf().and_then(|leaf| leaf.slug_source()).is_some();
        let is_own = field.private && sides.translation.is_some() && !field.required;
        let is_added = sides.earlier.is_some_and(|value| value.get(name).is_none());
        let member = match sides.source.get(name) {
            Some(source) if !is_filled && !is_own => {
                let earlier = sides.earlier.and_then(|value| value.get(name));
                let inner = Position {
                    path: child_path(&at.path, name),
                    ids: child_path(&at.ids, &field.id),
                    description: at.description,
                };
                let member = Sides::new(source, translation, earlier);
                rebuild(field, member, inner, replace)
            }
            _ if is_filled || field.private || is_added => translation.cloned().unwrap_or_default(),
            // Left out, it would take its default.
            _ => Value::Null,
        };
        members.insert(name.clone(), member);
    }
    members.into()
}

/// Each item of the source, with the item that it was earlier and that one's translation.
fn paired_items(sides: Sides) -> Vec<Sides> {
    let source = items(Some(sides.source));
    let earlier = items(sides.earlier);
    let translation = items(sides.translation);
    let follows_earlier = lines_up(translation, earlier);
    // Beside a known earlier source, a likeness to the new one is chance.
    let follows_source = sides.earlier.is_none() && lines_up(translation, source);
    let mut paired = Vec::new();
    for (index, origin) in origins(source, earlier).into_iter().enumerate() {
        let translated = if follows_earlier {
            origin
        } else {
            follows_source.then_some(index)
        };
        paired.push(Sides {
            source: &source[index],
            translation: translated.and_then(|index| translation.get(index)),
            earlier: origin.and_then(|index| earlier.get(index)),
        });
    }
    paired
}

fn items(value: Option<&Value>) -> &[Value] {
    value.and_then(Value::as_array).map_or(&[], Vec::as_slice)
}

fn kind(item: &Value) -> Option<&str> {
    item.get(BLOCK_KEY)?.as_str()
}

fn lines_up(these: &[Value], those: &[Value]) -> bool {
    these.iter().map(kind).eq(those.iter().map(kind))
}

/// Where each item stood earlier. An unchanged one is followed wherever it has moved. Edited ones
/// are paired in order, if as many of their kind have gone as have come.
fn origins(source: &[Value], earlier: &[Value]) -> Vec<Option<usize>> {
    let mut unclaimed: HashMap<String, VecDeque<usize>> = HashMap::new();
    for (index, item) in earlier.iter().enumerate() {
        let same = unclaimed.entry(item.to_string()).or_default();
        same.push_back(index);
    }
    let mut origins = Vec::new();
    let mut come: HashMap<Option<&str>, Vec<usize>> = HashMap::new();
    for (index, item) in source.iter().enumerate() {
        let same = unclaimed.get_mut(&item.to_string());
        let origin = same.and_then(VecDeque::pop_front);
        if origin.is_none() {
            come.entry(kind(item)).or_default().push(index);
        }
        origins.push(origin);
    }
    let mut gone: HashMap<Option<&str>, Vec<usize>> = HashMap::new();
    for index in unclaimed.into_values().flatten() {
        gone.entry(kind(&earlier[index])).or_default().push(index);
    }
    for (kind, mut gone) in gone {
        if let Some(come) = come.get(&kind).filter(|come| come.len() == gone.len()) {
            gone.sort_unstable();
            for (index, origin) in come.iter().zip(gone) {
                origins[*index] = Some(origin);
            }
        }
    }
    origins
}

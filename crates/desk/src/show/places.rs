//! A path into an entry, such as `sections[1].title`, as a person reads it.

use fluentcms_core::entry::{BLOCK_KEY, Entry};
use fluentcms_core::schema::{ContentType, Field, Shape};
use serde_json::Value;

use super::text;
use super::values::spelled;

pub struct Place<'a> {
    /// Such as "Sections 2 (Hero) › Title".
    pub name: String,
    /// Absent where the path leaves the type, as it does inside an embedded entry.
    pub field: Option<&'a Field>,
    pub value: &'a Value,
}

/// `entry` tells which kind of block stands at each index. `removed` is an item that it has lost,
/// and at which the path ends.
pub fn locate<'a>(
    content_type: &'a ContentType,
    entry: Option<&'a Entry>,
    path: &str,
    removed: Option<&'a Value>,
) -> Place<'a> {
    let mut steps = path.split(['.', '[']).peekable();
    let top = steps.next().unwrap_or_default();
    let field = content_type.field(top);
    let value = entry.and_then(|entry| entry.values.get(top));
    let mut place = Place {
        name: member_name(field, top),
        field,
        value: value.unwrap_or(&Value::Null),
    };
    while let Some(step) = steps.next() {
        match step.strip_suffix(']').and_then(|index| index.parse().ok()) {
            Some(index) => place.enter_item(index, removed.filter(|_| steps.peek().is_none())),
            None => place.enter_member(step),
        }
    }
    place
}

impl<'a> Place<'a> {
    fn enter_item(&mut self, index: usize, removed: Option<&'a Value>) {
        self.value = removed.unwrap_or(&self.value[index]);
        self.field = self.field.and_then(|list| list.item_field(self.value));
        self.name += &format!(" {}", index + 1);
        if let Some(kind) = block_name(self.field, self.value) {
            self.name += &format!(" ({kind})");
        }
    }

    fn enter_member(&mut self, name: &str) {
        self.field = member(self.field, name);
        self.value = &self.value[name];
        self.name += &format!(" › {}", member_name(self.field, name));
    }
}

pub fn member<'a>(object: Option<&'a Field>, name: &str) -> Option<&'a Field> {
    match &object?.shape {
        Shape::Object(fields) => fields.iter().find(|field| field.name == name),
        _ => None,
    }
}

pub fn member_name(field: Option<&Field>, name: &str) -> String {
    match field {
        Some(field) => text::field_label(field),
        None if name == "_url" => "Address".to_owned(),
        None if name == "_exists" => "The page".to_owned(),
        None => text::label(name),
    }
}

/// Which kind of block the item is, if it is one.
pub fn block_name(field: Option<&Field>, item: &Value) -> Option<String> {
    Some(member_name(field, item[BLOCK_KEY].as_str()?))
}

/// The words by which an item of a list is known: its title, or else its first text.
pub fn item_words(item: &Value) -> Option<String> {
    match item {
        Value::Null => None,
        Value::Array(items) => items.iter().find_map(item_words),
        Value::Object(members) => {
            let titles = ["title", "name", "label", "heading"].map(|name| &item[name]);
            let own = members.iter().filter(|(name, _)| *name != BLOCK_KEY);
            let values: Vec<&Value> = own.map(|(_, value)| value).collect();
            let texts = values.iter().copied().filter(|value| value.is_string());
            let mut candidates = titles
                .into_iter()
                .chain(texts)
                .chain(values.iter().copied());
            candidates.find_map(item_words)
        }
        _ => Some(spelled(item)),
    }
}

pub fn is_at_or_under(path: &str, parent: &str) -> bool {
    path.strip_prefix(parent)
        .is_some_and(|rest| rest.is_empty() || rest.starts_with(['.', '[']))
}

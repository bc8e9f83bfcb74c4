//! What changes in a type's definition.

use serde_json::{Map, Value, json};

use super::Change;
use super::diff::{diff_members, members, push};
use crate::fault::child_path;
use crate::schema::{ContentType, Field, Shape};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Depth {
    Everything,
    /// Not what changes inside the copy of a component.
    OwnFields,
}

pub(super) fn diff_type(
    before: Option<&ContentType>,
    after: Option<&ContentType>,
    depth: Depth,
) -> Vec<Change> {
    let mut changes = Vec::new();
    diff_members("", &heading(before), &heading(after), &mut changes);
    changes.extend(diff_fields(fields_of(before), fields_of(after), depth));
    changes
}

pub(super) fn diff_fields(before: &[Field], after: &[Field], depth: Depth) -> Vec<Change> {
    let mut diff = FieldsDiff {
        depth,
        changes: Vec::new(),
    };
    diff.fields("fields", before, after);
    diff.changes
}

struct FieldsDiff {
    depth: Depth,
    changes: Vec<Change>,
}

impl FieldsDiff {
    fn fields(&mut self, parent: &str, before: &[Field], after: &[Field]) {
        for field in before {
            if position(after, field).is_none() {
                let path = child_path(parent, &field.name);
                push(
                    &path,
                    &field.to_json(false),
                    &Value::Null,
                    &mut self.changes,
                );
            }
        }
        let mut old_positions = Vec::new();
        for field in after {
            let path = child_path(parent, &field.name);
            if let Some(index) = position(before, field) {
                self.field(&path, &before[index], field);
                old_positions.push(index);
            } else {
                push(
                    &path,
                    &Value::Null,
                    &field.to_json(false),
                    &mut self.changes,
                );
            }
        }
        if !old_positions.is_sorted() {
            push(parent, &names(before), &names(after), &mut self.changes);
        }
    }

    fn field(&mut self, path: &str, before: &Field, after: &Field) {
        self.members(path, &before.attributes(false), &after.attributes(false));
        let settings = child_path(path, "settings");
        let is_copy = after.component().is_some() && before.component() == after.component();
        if is_copy && self.depth == Depth::OwnFields {
            return;
        }
        match (&before.shape, &after.shape) {
            (Shape::List { of: old, .. }, Shape::List { of: new, .. }) => {
                self.members(&settings, &before.own_settings(), &after.own_settings());
                self.field(&child_path(&settings, "of"), old, new);
            }
            (Shape::Object(old), Shape::Object(new)) => {
                self.members(&settings, &before.own_settings(), &after.own_settings());
                self.fields(&child_path(&settings, "fields"), old, new);
            }
            (Shape::Blocks(old), Shape::Blocks(new)) => {
                self.fields(&child_path(&settings, "blocks"), old, new);
            }
            _ => {
                let old = members(&before.to_json(false)["settings"]);
                let new = members(&after.to_json(false)["settings"]);
                self.members(&settings, &old, &new);
            }
        }
    }

    fn members(&mut self, path: &str, before: &Map<String, Value>, after: &Map<String, Value>) {
        diff_members(path, before, after, &mut self.changes);
    }
}

/// Everything about a type but its fields.
fn heading(content_type: Option<&ContentType>) -> Map<String, Value> {
    let Some(content_type) = content_type else {
        return Map::new();
    };
    members(&json!({
        "name": content_type.name,
        "entity": content_type.entity,
        "description": content_type.description,
        "preview_url": content_type.preview_url,
    }))
}

fn fields_of(content_type: Option<&ContentType>) -> &[Field] {
    content_type.map_or(&[], |content_type| &content_type.fields)
}

fn position(fields: &[Field], wanted: &Field) -> Option<usize> {
    fields.iter().position(|field| field.id == wanted.id)
}

fn names(fields: &[Field]) -> Value {
    fields.iter().map(|field| field.name.as_str()).collect()
}

//! The settings of fields that name other fields: a reference's `field`, and a slug's `from`.
//!
//! These work on definitions as a client sends them, which are then proposed as any is.

use std::collections::HashMap;

use serde_json::Value;

use super::Renames;
use crate::schema::{ContentType, Field};

impl Renames {
    /// Whether one of these fields, or one inside them, refers to a renamed field.
    pub fn are_referred_to_in(&self, fields: &[Field]) -> bool {
        fields.iter().any(|field| {
            let reference = field.innermost().reference();
            let refers = reference.is_some_and(|reference| {
                let name = reference.field.as_deref().unwrap_or_default();
                self.new_name(&reference.target, name).is_some()
            });
            refers || self.are_referred_to_in(field.children())
        })
    }

    /// Rewrites the references in a list of fields.
    pub fn in_fields(&self, fields: &mut Value) {
        each_reference(fields, &mut |slug, name| {
            self.new_name(slug, name).map(str::to_owned)
        });
    }
}

/// In a list of fields that has `renamed_from`, rewrites what still has a name that is gone. `slug`
/// is their type's; a component has none.
pub fn follow_own_renames(slug: Option<&str>, fields: &mut Value) {
    let top_level = renames_among(fields);
    each_reference(fields, &mut |target, name| {
        top_level
            .get(name)
            .filter(|_| Some(target) == slug)
            .cloned()
    });
    each_level(fields, &mut |level| {
        let renames = renames_among(level);
        for field in level.as_array_mut().into_iter().flatten() {
            if field["type"] == "slug"
                && let Some(from) = field.pointer_mut("/settings/from")
                && let Some(name) = from.as_str().and_then(|old| renames.get(old))
            {
                *from = name.as_str().into();
            }
        }
    });
}

/// Whether the two differ, and in nothing but the fields that their references stand for.
pub fn only_follows_renames(base: &ContentType, proposed: &ContentType) -> bool {
    let blanked = |content_type: &ContentType| {
        let mut definition = content_type.definition();
        each_reference(&mut definition["fields"], &mut |_, _| Some(String::new()));
        definition
    };
    base.name == proposed.name
        && base.definition() != proposed.definition()
        && blanked(base) == blanked(proposed)
}

/// By old name, without those that another field has taken.
fn renames_among(fields: &Value) -> HashMap<String, String> {
    let fields = fields.as_array().map_or(&[][..], Vec::as_slice);
    let mut renames = HashMap::new();
    for field in fields {
        if let (Some(old), Some(new)) = (field["renamed_from"].as_str(), field["name"].as_str()) {
            renames.insert(old.to_owned(), new.to_owned());
        }
    }
    for name in fields.iter().filter_map(|field| field["name"].as_str()) {
        renames.remove(name);
    }
    renames
}

/// `new_name` is given each reference's target and field.
fn each_reference(fields: &mut Value, new_name: &mut dyn FnMut(&str, &str) -> Option<String>) {
    each_level(fields, &mut |level| {
        for field in level.as_array_mut().into_iter().flatten() {
            let field = innermost(field);
            if field["type"] == "reference"
                && let Some(target) = field["settings"]["target"].as_str()
                && let Some(old) = field["settings"]["field"].as_str()
                && let Some(new) = new_name(target, old)
            {
                field["settings"]["field"] = new.into();
            }
        }
    });
}

/// Visits a list of fields, and every such list inside it.
fn each_level(fields: &mut Value, visit: &mut dyn FnMut(&mut Value)) {
    visit(fields);
    for field in fields.as_array_mut().into_iter().flatten() {
        let field = innermost(field);
        if let Some(members) = field.pointer_mut("/settings/fields") {
            each_level(members, visit);
        }
        if let Some(Value::Array(kinds)) = field.pointer_mut("/settings/blocks") {
            for members in kinds.iter_mut().filter_map(|kind| kind.get_mut("fields")) {
                each_level(members, visit);
            }
        }
    }
}

fn innermost(mut field: &mut Value) -> &mut Value {
    while field["settings"]["of"].is_object() {
        field = &mut field["settings"]["of"];
    }
    field
}

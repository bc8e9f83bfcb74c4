//! A type holds its own copy of each component that it uses, so that it can be read by itself.

use serde_json::Value;

use super::definition::Object;
use super::{ContentType, Field, Nested};
use crate::Code;
use crate::fault::child_path;

impl Nested<'_> {
    /// Takes the copy out of a stored field's settings. A client cannot give one.
    pub(crate) fn take_copy(&self, settings: &mut Value) -> Vec<Object> {
        if self.is_stored()
            && let Some(settings) = settings.as_object_mut()
            && let Some(copy) = settings.shift_remove("fields")
        {
            return serde_json::from_value(copy).unwrap_or_default();
        }
        Vec::new()
    }

    /// The fields of a component: the stored `copy`, or a new one for a type that is proposed.
    pub(crate) fn component(&mut self, name: &str, copy: Vec<Object>, path: &str) -> Vec<Field> {
        let definitions = self
            .new_copy(name, &child_path(path, "use"))
            .unwrap_or(copy);
        self.copying.push(name.to_owned());
        let fields = self.fields_at(definitions, &child_path(path, "fields"));
        self.last_copied = self.copying.pop();
        fields
    }

    fn new_copy(&mut self, name: &str, path: &str) -> Option<Vec<Object>> {
        let components = self.components?;
        if let Some(start) = self.copying.iter().position(|outer| outer == name) {
            let circle = self.copying[start..].join(" → ");
            let message = format!(
                "A component cannot hold itself: {circle} → {name}. Break the circle, or use a \
                 reference."
            );
            self.report(Code::ComponentCycle, path, &message);
            return None;
        }
        match components.usable(name) {
            Ok(component) => serde_json::from_value(component.fields.clone()).ok(),
            Err(fault) => {
                self.report(Code::ComponentNotFound, path, &fault.message);
                None
            }
        }
    }
}

/// A field that is a copy of a component.
#[non_exhaustive]
pub struct ComponentCopy<'a> {
    pub component: &'a str,
    pub field: &'a Field,
    /// The names that lead to it, with dots between.
    pub path: String,
}

impl ContentType {
    /// Its copies of components, those inside other copies too.
    pub fn copies(&self) -> Vec<ComponentCopy<'_>> {
        copies_in(&self.fields)
    }

    pub fn uses_component(&self, name: &str) -> bool {
        self.fields.iter().any(|field| field.uses_component(name))
    }
}

impl Field {
    /// At any depth.
    pub(crate) fn uses_component(&self, name: &str) -> bool {
        self.innermost().component() == Some(name)
            || self
                .children()
                .iter()
                .any(|child| child.uses_component(name))
    }
}

pub(crate) fn copies_in(fields: &[Field]) -> Vec<ComponentCopy<'_>> {
    let mut copies = Vec::new();
    add_copies(fields, "", &mut copies);
    copies
}

fn add_copies<'a>(fields: &'a [Field], parent: &str, copies: &mut Vec<ComponentCopy<'a>>) {
    for outer in fields {
        let path = child_path(parent, &outer.name);
        let field = outer.innermost();
        if let Some(component) = field.component() {
            copies.push(ComponentCopy {
                component,
                field,
                path: path.clone(),
            });
        }
        add_copies(field.children(), &path, copies);
    }
}

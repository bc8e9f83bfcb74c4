//! For a form, in which emptying a slug asks for it to be made again.

use serde_json::Value;

use crate::schema::Field;

impl Field {
    /// What this slug is filled with, if it is empty among the `values` of `fields` and its source
    /// is not.
    pub fn filled_slug(&self, fields: &[Field], values: &Value) -> Option<Value> {
        self.slug_among(fields, values.as_object()?)
    }
}

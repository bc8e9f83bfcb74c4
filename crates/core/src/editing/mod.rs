//! Works out new values from those that an entry has. What comes out is an ordinary patch.

mod conversion;
mod guarded;
mod json_patch;
mod matcher;
mod search;
#[cfg(test)]
mod tests;
mod update;

use serde_json::Value;

pub use self::conversion::{Conversion, Origin};
pub use self::json_patch::JsonPatch;
pub use self::search::{Finder, Occurrence, Replacer, TextSearch};
pub use self::update::Update;
use crate::schema::{Field, Shape};

/// Writes out the empty members of every object in a value. One that is left out would take its
/// default when the value is written back.
fn spell_out_empties(field: &Field, value: &mut Value) {
    match (&field.shape, value) {
        (Shape::Object(fields), Value::Object(members)) => {
            for field in fields {
                spell_out_empties(field, members.entry(&field.name).or_insert(Value::Null));
            }
        }
        (_, Value::Array(items)) => {
            for item in items {
                if let Some(item_field) = field.item_field(item) {
                    spell_out_empties(item_field, item);
                }
            }
        }
        _ => {}
    }
}

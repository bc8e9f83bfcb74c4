//! The stated limits on what can be stored.

use serde_json::Value;

pub const OPERATIONS_PER_SET: usize = 100_000;
/// For one entry, or one content type, as JSON.
pub const ITEM_BYTES: usize = 1024 * 1024;
/// For the new values of all the entries that one call rewrites.
pub const REWRITTEN_BYTES: usize = 200 << 20;
pub const RULE_BYTES: usize = 100 * 1024;
pub const NESTING: usize = 32;
/// For one content type, nested fields included.
pub const FIELDS: usize = 1_000;

/// How many lists and objects lie inside one another; 0 for a plain value.
pub fn depth(value: &Value) -> usize {
    match value {
        Value::Array(items) => 1 + items.iter().map(depth).max().unwrap_or(0),
        Value::Object(members) => 1 + members.values().map(depth).max().unwrap_or(0),
        _ => 0,
    }
}

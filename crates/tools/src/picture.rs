//! A picture in a tool's result. Each transport takes it out, and shows it to the model as one.

use serde::{Deserialize, Serialize};
use serde_json::Value;

const KEY: &str = "_picture";

#[derive(Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Picture {
    pub media_type: String,
    pub base64: String,
}

impl Picture {
    pub(crate) fn put_in(self, result: &mut Value) {
        result[KEY] = serde_json::json!(self);
    }

    pub fn take_from(result: &mut Value) -> Option<Self> {
        let picture = Self::deserialize(result.get(KEY)?).ok()?;
        result.as_object_mut()?.shift_remove(KEY);
        Some(picture)
    }
}

//! Media files. Each is an entry of one built-in type, so that it is diffed, checked, published and
//! reverted as any is.

use std::sync::{Arc, LazyLock};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::entry::Entry;
use crate::field_types::FieldTypes;
use crate::schema::ContentType;

/// No type of a user's can have this slug.
pub const MEDIA: &str = "_media";
pub const FILE_BYTES: usize = 50 << 20;
/// The fields of a file that a `media` field delivers as they are. Its tags are not public.
pub(crate) const DELIVERED_FIELDS: [&str; 2] = ["alt", "caption"];

const ESCAPED_IN_KEYS: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'/')
    .remove(b'-')
    .remove(b'.')
    .remove(b'_');

/// What the bytes themselves say.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct File {
    pub sha256: String,
    pub content_type: String,
    pub size: u64,
    pub width: Option<u32>,
    pub height: Option<u32>,
}

impl File {
    pub fn of(entry: &Entry) -> Option<Self> {
        if !entry.id.is_media() {
            return None;
        }
        Self::deserialize(entry.values.get("file")?).ok()
    }

    pub fn is_image(&self) -> bool {
        self.content_type.starts_with("image/")
    }

    /// Whether one of the patterns, such as `image/*` or `application/pdf`, lets it in. With none,
    /// all are let in.
    pub fn is_among(&self, accept: &[String]) -> bool {
        let family = self.content_type.split('/').next().unwrap_or_default();
        accept.is_empty()
            || accept
                .iter()
                .any(|kind| *kind == self.content_type || kind.trim_end_matches("/*") == family)
    }
}

pub fn content_type() -> Arc<ContentType> {
    static TYPE: LazyLock<Arc<ContentType>> = LazyLock::new(|| {
        let text = |most: usize| json!({"max_length": most});
        let stored = json!({"id": MEDIA, "name": "Media", "definition": {"fields": [
            {"id": "file", "name": "file", "type": "json", "required": true},
            {"id": "alt", "name": "alt", "type": "text", "settings": text(1_000),
             "localized": true,
             "description": "What it shows, for someone who cannot see it."},
            {"id": "caption", "name": "caption", "type": "text", "settings": text(2_000),
             "localized": true},
            {"id": "tags", "name": "tags", "type": "list",
             "settings": {"max_items": 50, "of": {"type": "text", "settings": text(100)}}},
        ]}});
        Arc::new(ContentType::from_stored(
            MEDIA,
            stored,
            &FieldTypes::default(),
        ))
    });
    TYPE.clone()
}

/// A key as it stands in the path of a URL.
pub fn key_in_url(key: &str) -> String {
    utf8_percent_encode(key, ESCAPED_IN_KEYS).to_string()
}

/// The address changes with the bytes, so that it can be cached for good.
pub fn url(public_url: &str, key: &str, file: &File) -> String {
    format!(
        "{public_url}/media/{}?v={}",
        key_in_url(key),
        file.sha256.get(..16).unwrap_or_default()
    )
}

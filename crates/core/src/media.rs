//! Media files. Each is an entry of one built-in type, so that it is diffed, checked, published and
//! reverted as any is.

mod focus;

use std::sync::{Arc, LazyLock};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

pub use self::focus::Focus;
use self::focus::FocusType;
use crate::entry::Entry;
use crate::field_types::FieldTypes;
use crate::schema::ContentType;

/// No type of a user's can have this slug.
pub const MEDIA: &str = "_media";
pub const FILE_BYTES: usize = 50 << 20;
/// The fields of a file that a `media` field delivers as they are. Its tags are not public.
pub(crate) const DELIVERED_FIELDS: [&str; 2] = ["alt", "caption"];
pub const PRIVATE: &str = "private";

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

    pub fn is_resizable(&self) -> bool {
        ["image/jpeg", "image/png", "image/gif", "image/webp"].contains(&self.content_type.as_str())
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
            {"id": "focus", "name": "focus", "type": "focus",
             "description": "The point that crops keep in view."},
            {"id": PRIVATE, "name": PRIVATE, "type": "boolean",
             "description": "Whether it is kept from delivery."},
        ]}});
        let mut field_types = FieldTypes::default();
        // No built-in type has its name.
        field_types.add(Arc::new(FocusType)).ok();
        Arc::new(ContentType::from_stored(MEDIA, stored, &field_types))
    });
    TYPE.clone()
}

/// A key as it stands in the path of a URL.
pub fn key_in_url(key: &str) -> String {
    utf8_percent_encode(key, ESCAPED_IN_KEYS).to_string()
}

/// Whether the entry is a file that is neither served nor delivered.
pub fn is_private(entry: &Entry) -> bool {
    entry.id.is_media() && entry.values.get(PRIVATE) == Some(&Value::Bool(true))
}

/// The address of a file that has no focus.
pub fn url(public_url: &str, key: &str, file: &File) -> String {
    focused_url(public_url, key, file, None)
}

/// The address changes with the bytes and the focus, so that it can be cached for good.
pub fn focused_url(public_url: &str, key: &str, file: &File, focus: Option<Focus>) -> String {
    let version = version(file, focus);
    format!("{public_url}/media/{}?v={version}", key_in_url(key))
}

/// The `v` of its address: 16 hexadecimal digits.
pub fn version(file: &File, focus: Option<Focus>) -> String {
    match focus {
        Some(focus) => hex::encode(&Sha256::digest(format!("{} {focus}", file.sha256))[..8]),
        None => file.sha256.get(..16).unwrap_or_default().to_owned(),
    }
}

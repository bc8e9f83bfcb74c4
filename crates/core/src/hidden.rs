//! What is reviewed but is no user's content. Each is stored as an entry of a hidden type, so that
//! it is proposed, published, reverted and backed up as any entry is.

use std::sync::{Arc, LazyLock};

use serde_json::{Value, json};

use crate::address::redirect;
use crate::field_types::FieldTypes;
use crate::item::{EntryId, ItemId};
use crate::media::{self, MEDIA};
use crate::schema::ContentType;

pub const REDIRECT: &str = "_redirect";
pub const SETTINGS: &str = "_settings";
pub const COMPONENT: &str = "_component";

/// What a type's entries are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Class {
    /// Those of a user's type. Only these are listed, searched and delivered.
    Content,
    Media,
    Redirect,
    Settings,
    Component,
}

impl Class {
    pub fn of(slug: &str) -> Self {
        match slug {
            MEDIA => Self::Media,
            REDIRECT => Self::Redirect,
            SETTINGS => Self::Settings,
            COMPONENT => Self::Component,
            _ => Self::Content,
        }
    }

    /// Whether it is governed as a type is, and so out of reach of content rules and entry tools.
    pub fn is_structure(self) -> bool {
        matches!(self, Self::Settings | Self::Component)
    }
}

impl EntryId {
    pub fn class(&self) -> Class {
        Class::of(&self.content_type)
    }

    pub fn is_content(&self) -> bool {
        self.class() == Class::Content
    }
}

impl ItemId {
    /// The entry, unless it only stands for the settings or a component.
    pub fn plain_entry(&self) -> Option<&EntryId> {
        self.entry().filter(|id| !id.class().is_structure())
    }

    /// Whether it is a type, a component or the settings.
    pub fn is_structure(&self) -> bool {
        match self {
            Self::Schema(_) => true,
            Self::Entry(id) => id.class().is_structure(),
            Self::Rule(_) => false,
        }
    }
}

pub(crate) fn content_types() -> &'static [Arc<ContentType>] {
    static TYPES: LazyLock<[Arc<ContentType>; 4]> = LazyLock::new(|| {
        let component = json!([
            {"name": "fields", "type": "json", "required": true},
            {"name": "retired", "type": "boolean"},
        ]);
        [
            media::content_type(),
            Arc::new(redirect::content_type()),
            // Its values are keyed by each setting's path, which no fixed fields could list.
            Arc::new(built_in(SETTINGS, "Site settings", json!([]))),
            Arc::new(built_in(COMPONENT, "Component", component)),
        ]
    });
    &*TYPES
}

/// Its fields' names are their ids.
pub(crate) fn built_in(slug: &str, name: &str, fields: Value) -> ContentType {
    let stored = json!({"id": slug, "name": name, "definition": {"fields": fields}});
    ContentType::from_stored(slug, stored, &FieldTypes::default())
}

//! Items, their addresses and their immutable versions.

use std::collections::BTreeSet;
use std::fmt;
use std::str::FromStr;
use std::sync::Arc;

use jiff::Timestamp;
use serde::{Deserialize, Serialize, Serializer};
use unicode_normalization::UnicodeNormalization;

use crate::Code;
use crate::check_types::CheckTypes;
use crate::entry::EntryDoc;
use crate::fault::{Fault, clip};
use crate::field_types::FieldTypes;
use crate::hidden::{COMPONENT, Class, SETTINGS};
use crate::media::MEDIA;
use crate::rules::Rule;
use crate::schema::{ContentType, FieldId};

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct EntryId {
    pub content_type: Arc<str>,
    pub key: Arc<str>,
}

impl EntryId {
    pub fn new(content_type: &str, key: &str) -> Self {
        Self {
            content_type: content_type.into(),
            key: key.into(),
        }
    }

    pub fn is_media(&self) -> bool {
        *self.content_type == *MEDIA
    }
}

impl fmt::Display for EntryId {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let prefix = match self.class() {
            Class::Media => "media",
            Class::Settings => "settings",
            Class::Component => "components",
            Class::Content | Class::Redirect => &self.content_type,
        };
        write!(f, "{prefix}/{}", self.key)
    }
}

/// An address, such as `schema/product` or `entries/product/belt`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum ItemId {
    Schema(Arc<str>),
    Entry(EntryId),
    Rule(Arc<str>),
}

impl ItemId {
    pub fn entry(&self) -> Option<&EntryId> {
        if let Self::Entry(id) = self {
            Some(id)
        } else {
            None
        }
    }
}

impl fmt::Display for ItemId {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Schema(slug) => write!(f, "schema/{slug}"),
            Self::Entry(id) if id.is_media() || self.is_structure() => write!(f, "{id}"),
            Self::Entry(id) => write!(f, "entries/{id}"),
            Self::Rule(key) => write!(f, "rules/{key}"),
        }
    }
}

impl FromStr for ItemId {
    type Err = Fault;

    fn from_str(address: &str) -> Result<Self, Fault> {
        if let Some(item) = parse_address(address) {
            return Ok(item);
        }
        let message = format!(
            "`{}` is not an item's address. Write schema/SLUG, entries/TYPE/KEY, rules/KEY, \
             media/KEY, components/NAME or settings/site.",
            clip(address, 80)
        );
        Err(Fault::of(Code::ArgumentInvalid, message).at("item"))
    }
}

fn parse_address(address: &str) -> Option<ItemId> {
    let (prefix, rest) = address.split_once('/')?;
    match prefix {
        "schema" => Some(ItemId::Schema(rest.into())),
        "rules" => Some(ItemId::Rule(normal_key(rest).into())),
        "media" => Some(ItemId::Entry(EntryId::new(MEDIA, &normal_key(rest)))),
        "settings" => Some(ItemId::Entry(EntryId::new(SETTINGS, rest))),
        "components" => Some(ItemId::Entry(EntryId::new(COMPONENT, rest))),
        "entries" => {
            let (slug, key) = rest.split_once('/')?;
            Some(ItemId::Entry(EntryId::new(slug, &normal_key(key))))
        }
        _ => None,
    }
}

impl Serialize for ItemId {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

/// A key as it is stored and looked up.
pub fn normal_key(key: &str) -> String {
    if key.is_ascii() {
        key.to_owned()
    } else {
        key.nfc().collect()
    }
}

/// The normal form of a key that a new item may take.
pub fn valid_key(key: &str) -> Result<String, Fault> {
    let key = normal_key(key);
    let is_reserved = |c: char| c.is_control() || matches!(c, '{' | '}' | '#');
    let is_unnamed = |segment: &str| matches!(segment, "" | "." | "..");
    let advice = if key.is_empty() || key.chars().count() > 200 {
        "Use 1 to 200 characters."
    } else if key.contains(is_reserved) {
        "Remove control characters, `{`, `}` and `#`."
    } else if key.trim() != key {
        "Remove the space at its start or end."
    } else if key.split('/').any(is_unnamed) {
        "No part between slashes may be empty, `.` or `..`."
    } else {
        return Ok(key);
    };
    let message = format!("{:?} cannot be a key. {advice}", clip(&key, 80));
    Err(Fault::of(Code::KeyInvalid, message).at("key"))
}

/// What one version of an item holds.
#[derive(Clone)]
pub enum Doc {
    Schema(Arc<ContentType>),
    Entry(Arc<EntryDoc>),
    Rule(Arc<Rule>),
}

impl PartialEq for Doc {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Schema(a), Self::Schema(b)) => a.to_stored() == b.to_stored(),
            (Self::Entry(a), Self::Entry(b)) => a == b,
            (Self::Rule(a), Self::Rule(b)) => a.to_json() == b.to_json(),
            _ => false,
        }
    }
}

impl Doc {
    pub fn decode(
        item: &ItemId,
        stored: &str,
        field_types: &FieldTypes,
        check_types: &CheckTypes,
    ) -> serde_json::Result<Self> {
        match item {
            ItemId::Schema(slug) => {
                let stored = serde_json::from_str(stored)?;
                let content_type = ContentType::from_stored(slug, stored, field_types);
                Ok(Self::Schema(Arc::new(content_type)))
            }
            ItemId::Entry(_) => Ok(Self::Entry(serde_json::from_str(stored)?)),
            ItemId::Rule(key) => {
                let rule = Rule::decode(key, serde_json::from_str(stored)?, check_types)?;
                Ok(Self::Rule(Arc::new(rule)))
            }
        }
    }

    pub fn encode(&self) -> serde_json::Result<String> {
        match self {
            Self::Schema(content_type) => serde_json::to_string(&content_type.to_stored()),
            Self::Entry(entry) => serde_json::to_string(entry),
            Self::Rule(rule) => serde_json::to_string(&rule.to_json()),
        }
    }
}

#[derive(Clone)]
pub struct Version {
    pub number: i64,
    /// The set that stored it.
    pub change_set: Arc<str>,
    pub doc: Doc,
}

impl Version {
    pub fn rule(&self) -> Option<&Arc<Rule>> {
        if let Doc::Rule(rule) = &self.doc {
            Some(rule)
        } else {
            None
        }
    }

    pub fn schema(&self) -> Option<&Arc<ContentType>> {
        if let Doc::Schema(content_type) = &self.doc {
            Some(content_type)
        } else {
            None
        }
    }

    pub fn entry(&self) -> Option<&Arc<EntryDoc>> {
        if let Doc::Entry(entry) = &self.doc {
            Some(entry)
        } else {
            None
        }
    }
}

pub(crate) fn doc_of(version: Option<&Version>) -> Option<&EntryDoc> {
    version?.entry().map(Arc::as_ref)
}

/// How a version came to be live.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Provenance {
    /// An agent wrote this version or one that it grew from.
    pub ai_involved: bool,
    /// The fields whose present values no person approved.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub unreviewed: BTreeSet<FieldId>,
    /// Absent while the version is only proposed.
    pub published_at: Option<Timestamp>,
}

#[derive(Clone)]
pub struct Published {
    pub version: Version,
    pub provenance: Provenance,
}

impl Published {
    /// Stands in for a version that is not stored, so that it can be read and checked like one.
    pub fn draft(doc: Doc) -> Self {
        Self {
            version: Version {
                number: 0,
                change_set: Arc::default(),
                doc,
            },
            provenance: Provenance::default(),
        }
    }
}

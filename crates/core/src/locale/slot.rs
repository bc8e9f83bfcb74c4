//! How a translation is stored.

use serde_json::Value;
use sha2::{Digest, Sha256};

use super::{Locale, Locales};
use crate::schema::{ContentType, Field, FieldId};

/// A key of an entry's stored values: `ID` for the base locale, and `ID@fr` for another.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Slot<'a> {
    pub field: &'a str,
    /// The locale's code, unless it is the base.
    pub tag: Option<&'a str>,
}

/// What a slot of another locale than the base holds. It changes, merges and reverts as one.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Translation<'a> {
    /// In stored form.
    pub value: &'a Value,
    /// The [`source_hash`] of what it was made from.
    pub source: &'a str,
    /// An agent wrote it, or one that it grew from.
    pub by_agent: bool,
}

impl<'a> Slot<'a> {
    pub fn parse(key: &'a str) -> Self {
        match key.split_once('@') {
            Some((field, tag)) => Self {
                field,
                tag: Some(tag),
            },
            None => Self {
                field: key,
                tag: None,
            },
        }
    }

    pub fn key(field: &Field, locale: &Locale) -> FieldId {
        Self::key_of(&field.id, locale)
    }

    pub fn key_of(id: &FieldId, locale: &Locale) -> FieldId {
        match locale.tag() {
            Some(tag) => format!("{id}@{tag}").into(),
            None => id.clone(),
        }
    }

    /// The field whose value it holds, unless the type or the site no longer reads it.
    pub fn field_in<'t>(
        self,
        content_type: &'t ContentType,
        locales: &Locales,
    ) -> Option<&'t Field> {
        let field = content_type.field_by_id(self.field)?;
        let Some(tag) = self.tag else {
            return Some(field);
        };
        let is_read = locales.others().iter().any(|locale| locale.code() == tag);
        (is_read && field.is_localized()).then_some(field)
    }
}

impl<'a> Translation<'a> {
    pub(crate) fn read(stored: &'a Value) -> Option<Self> {
        Some(Self {
            value: stored.get(0)?,
            source: stored.get(1)?.as_str()?,
            by_agent: stored[2] == true,
        })
    }

    /// A list, since every live translation is in memory, and an object takes twice the room.
    pub(crate) fn to_stored(self) -> Value {
        let mut stored = vec![self.value.clone(), self.source.into()];
        if self.by_agent {
            stored.push(true.into());
        }
        stored.into()
    }
}

/// Names a base value as it is stored, with its tokens. So a changed fact outdates nothing.
pub fn source_hash(stored: Option<&Value>) -> String {
    let mut source = stored.cloned().unwrap_or_default();
    source.sort_all_objects();
    hex::encode(&Sha256::digest(source.to_string())[..8])
}

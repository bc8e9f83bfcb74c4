//! The stored form of the note on an operation.

use fluentcms_core::item::ItemId;
use fluentcms_core::proposal::{Note, Notes};
use fluentcms_store::{Db, OperationRow};
use serde::{Deserialize, Serialize};

use crate::{Engine, Result};

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum StoredNote {
    MovedFrom(String),
    ReplacedBy(String),
    /// The number of the version.
    Returns(i64),
}

impl StoredNote {
    pub fn of(row: &OperationRow) -> Result<Option<Self>> {
        Ok(row.note.as_deref().map(serde_json::from_str).transpose()?)
    }

    pub fn from_note(note: &Note) -> Option<Self> {
        match note {
            Note::MovedFrom(key) => Some(Self::MovedFrom(key.to_string())),
            Note::ReplacedBy(key) => Some(Self::ReplacedBy(key.to_string())),
            Note::Returns(version) => Some(Self::Returns(version.number)),
            _ => None,
        }
    }

    pub fn is_for_delete(&self) -> bool {
        matches!(self, Self::ReplacedBy(_))
    }

    pub fn moved_from(&self) -> Option<&str> {
        match self {
            Self::MovedFrom(key) => Some(key),
            _ => None,
        }
    }
}

impl Engine {
    /// The notes of those operations that have one.
    pub(crate) async fn notes(&self, db: &mut Db, rows: Vec<&OperationRow>) -> Result<Notes> {
        let mut notes = Notes::new();
        for row in rows {
            let Some(stored) = StoredNote::of(row)? else {
                continue;
            };
            let item: ItemId = row.item.parse()?;
            let note = match stored {
                StoredNote::MovedFrom(key) => Some(Note::MovedFrom(key.into())),
                StoredNote::ReplacedBy(key) => Some(Note::ReplacedBy(key.into())),
                StoredNote::Returns(number) => self
                    .stored_version(db, &item, number)
                    .await?
                    .map(Note::Returns),
            };
            if let ItemId::Entry(id) = item
                && let Some(note) = note
            {
                notes.insert(id, note);
            }
        }
        Ok(notes)
    }
}

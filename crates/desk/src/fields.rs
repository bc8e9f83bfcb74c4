//! What a browser sent: a query string, a form, or a form with a file.

use std::collections::{BTreeMap, HashMap};

use axum::body::Bytes;
use jiff::{SignedDuration, Timestamp};

/// Where a name comes twice, the last stands. A pressed button therefore overrides a hidden input
/// before it.
#[derive(Clone, Default)]
pub struct Fields(HashMap<String, String>);

impl Fields {
    pub fn parse(encoded: &[u8]) -> Self {
        let mut fields = Self::default();
        for (name, value) in url::form_urlencoded::parse(encoded) {
            fields.insert(&name, &value);
        }
        fields
    }

    /// Browsers send every line break as CRLF.
    pub fn insert(&mut self, name: &str, value: &str) {
        self.0.insert(name.to_owned(), value.replace("\r\n", "\n"));
    }

    /// Empty if it is absent.
    pub fn raw(&self, name: &str) -> &str {
        self.0.get(name).map_or("", String::as_str)
    }

    /// Trimmed, and absent if it is blank.
    pub fn get(&self, name: &str) -> Option<&str> {
        let text = self.raw(name).trim();
        if text.is_empty() { None } else { Some(text) }
    }

    /// Whether it is there and not blank, as a ticked box is.
    pub fn has(&self, name: &str) -> bool {
        self.get(name).is_some()
    }

    pub fn number(&self, name: &str) -> Option<u32> {
        self.get(name)?.parse().ok()
    }

    /// The number of a version, a set or an event.
    pub fn serial(&self, name: &str) -> Option<i64> {
        self.number(name).map(i64::from)
    }

    /// Those whose names start so and that are not blank, by the rest of their names.
    pub fn under(&self, prefix: &str) -> BTreeMap<&str, &str> {
        let mut found = BTreeMap::new();
        for name in self.0.keys() {
            if let Some(rest) = name.strip_prefix(prefix)
                && let Some(value) = self.get(name)
            {
                found.insert(rest, value);
            }
        }
        found
    }

    /// Of a date input, in UTC.
    pub fn start_of_day(&self, name: &str) -> Option<Timestamp> {
        format!("{}T00:00Z", self.raw(name)).parse().ok()
    }

    /// The first moment of the next day.
    pub fn end_of_day(&self, name: &str) -> Option<Timestamp> {
        let start = self.start_of_day(name)?;
        start.checked_add(SignedDuration::from_hours(24)).ok()
    }

    pub fn count(&self) -> usize {
        self.0.len()
    }
}

pub struct Upload {
    pub fields: Fields,
    pub file: Option<UploadedFile>,
}

pub struct UploadedFile {
    pub name: String,
    pub bytes: Bytes,
}

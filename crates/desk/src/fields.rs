//! What a browser sent: a query string, a form, or a form with a file.

use std::collections::BTreeMap;

use axum::body::Bytes;
use sha2::{Digest, Sha256};

/// Where a name comes twice, the last stands. A pressed button therefore overrides a hidden input
/// before it.
#[derive(Clone, Default)]
pub struct Fields(BTreeMap<String, String>);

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

    /// In the order of their names.
    pub fn all(&self) -> impl Iterator<Item = (&str, &str)> {
        let pairs = self.0.iter();
        pairs.map(|(name, value)| (name.as_str(), value.as_str()))
    }

    pub fn encode(&self) -> String {
        url::form_urlencoded::Serializer::new(String::new())
            .extend_pairs(self.all())
            .finish()
    }

    /// It is the same only for the same fields, with the same `others`.
    pub fn digest(&self, others: &[&[u8]]) -> String {
        let mut hash = Sha256::new();
        let pairs = self.0.iter();
        let texts = pairs.flat_map(|(name, value)| [name.as_bytes(), value.as_bytes()]);
        for part in texts.chain(others.iter().copied()) {
            hash.update(part.len().to_le_bytes());
            hash.update(part);
        }
        hex::encode(&hash.finalize()[..16])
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

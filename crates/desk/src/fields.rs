//! What a browser sent: a query string, a form, or a form with a file.

use std::collections::{BTreeMap, HashMap};

use axum::body::Bytes;

/// Where a name comes twice, the last stands. A pressed button therefore overrides a hidden input before it.
#[derive(Clone, Default)]
pub struct Fields(HashMap<String, String>);

impl Fields {
    pub fn parse(encoded: &[u8]) -> Self {
        url::form_urlencoded::parse(encoded)
            .map(|(name, value)| (name.into_owned(), value.into_owned()))
            .collect()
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
        Some(self.raw(name).trim()).filter(|text| !text.is_empty())
    }

    pub fn number(&self, name: &str) -> Option<usize> {
        self.get(name)?
            .parse::<u32>()
            .ok()
            .map(|number| number as usize)
    }

    /// Those whose names start so and that are not blank, by the rest of their names.
    pub fn under(&self, prefix: &str) -> BTreeMap<&str, &str> {
        self.0
            .keys()
            .filter_map(|name| Some((name.strip_prefix(prefix)?, self.get(name)?)))
            .collect()
    }

    pub fn count(&self) -> usize {
        self.0.len()
    }
}

impl<Name: Into<String>> FromIterator<(Name, String)> for Fields {
    /// Browsers send every line break as CRLF.
    fn from_iter<T: IntoIterator<Item = (Name, String)>>(pairs: T) -> Self {
        Self(
            pairs
                .into_iter()
                .map(|(name, value)| (name.into(), value.replace("\r\n", "\n")))
                .collect(),
        )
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

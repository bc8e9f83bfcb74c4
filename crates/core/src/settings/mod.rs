//! The site's settings: its address and, for each type, how its entries stand in the site.
//!
//! Each setting is stored under its own path, such as `types.article.url`. Sets that change
//! different settings therefore merge, and revert apart.

mod faults;
mod write;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, LazyLock};

use serde_json::{Value, json};

pub use self::write::SettingsWrite;
pub(crate) use self::write::conflict;
use crate::address::Pattern;
use crate::entry::EntryDoc;
use crate::hidden::SETTINGS;
use crate::item::{EntryId, ItemId, Version};

/// The address `settings/site`.
pub fn item() -> ItemId {
    ItemId::Entry(EntryId::new(SETTINGS, "site"))
}

#[derive(Default)]
pub struct SiteSettings {
    site_url: Option<String>,
    types: BTreeMap<Arc<str>, Arc<TypeSettings>>,
}

#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct TypeSettings {
    pub url: Option<Pattern>,
    /// The name of the field that stands for an entry.
    pub title: Option<String>,
    pub singleton: bool,
    /// Its entries are in search, the sitemap and `llms.txt`.
    pub listed: bool,
}

impl Default for TypeSettings {
    fn default() -> Self {
        Self {
            url: None,
            title: None,
            singleton: false,
            listed: true,
        }
    }
}

impl TypeSettings {
    pub(crate) fn unset() -> &'static Arc<Self> {
        static UNSET: LazyLock<Arc<TypeSettings>> = LazyLock::new(Arc::default);
        &UNSET
    }

    fn set(&mut self, name: &str, value: &Value) {
        match name {
            "url" => self.url = value.as_str().and_then(|text| Pattern::read(text).ok()),
            "title" => self.title = value.as_str().map(str::to_owned),
            "singleton" => self.singleton = *value == true,
            "listed" => self.listed = *value != false,
            _ => {}
        }
    }
}

impl SiteSettings {
    pub fn of(version: Option<&Version>) -> Self {
        match version.and_then(Version::entry) {
            Some(doc) => Self::read(doc),
            None => Self::default(),
        }
    }

    pub fn read(doc: &EntryDoc) -> Self {
        let mut settings = Self::default();
        for (path, value) in &doc.values {
            if let Some((slug, name)) = type_setting(path) {
                let own = settings.types.entry(slug.into()).or_default();
                Arc::make_mut(own).set(name, value);
            } else if &**path == "site_url" {
                settings.site_url = value.as_str().map(str::to_owned);
            }
        }
        settings
    }

    /// Where the public reads the site, without a slash at the end.
    pub fn site_url(&self) -> Option<&str> {
        Some(self.site_url.as_ref()?.trim_end_matches('/'))
    }

    pub fn of_type(&self, slug: &str) -> &Arc<TypeSettings> {
        self.types.get(slug).unwrap_or(TypeSettings::unset())
    }

    pub fn names_type(&self, slug: &str) -> bool {
        self.types.contains_key(slug)
    }

    /// The slugs of the types that the two treat differently.
    pub(crate) fn differing_types(&self, other: &Self) -> BTreeSet<Arc<str>> {
        let slugs = self.types.keys().chain(other.types.keys());
        slugs
            .filter(|slug| self.of_type(slug) != other.of_type(slug))
            .cloned()
            .collect()
    }
}

/// The type and the setting that a path such as `types.article.url` names.
pub(crate) fn type_setting(path: &str) -> Option<(&str, &str)> {
    path.strip_prefix("types.")?.split_once('.')
}

/// Stored settings as a client reads and patches them.
pub fn to_json(doc: &EntryDoc) -> Value {
    let mut settings = json!({});
    for (path, value) in &doc.values {
        match type_setting(path) {
            Some((slug, name)) => settings["types"][slug][name] = value.clone(),
            None => settings[&**path] = value.clone(),
        }
    }
    settings
}

/// `doc`, with what `source` sets for one type.
pub fn with_type_from(doc: &EntryDoc, source: &EntryDoc, slug: &str) -> EntryDoc {
    let mut doc = doc.clone();
    for (path, value) in &source.values {
        if type_setting(path).is_some_and(|(owner, _)| owner == slug) {
            doc.values.insert(path.clone(), value.clone());
        }
    }
    doc
}

/// The slugs of the types for which two versions have different settings.
pub fn types_concerned(a: &EntryDoc, b: &EntryDoc) -> BTreeSet<String> {
    let paths = a.changed_fields(b);
    let concerned = paths.iter().filter_map(|path| type_setting(path));
    concerned.map(|(slug, _)| slug.to_owned()).collect()
}

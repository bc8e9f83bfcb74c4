//! The site's settings: its address, its locales and, for each type, how its entries stand in the site.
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
use crate::locale::{Locale, Locales};
use crate::{Code, Fault};

/// The path of the setting.
pub const LOCALES: &str = "locales";

/// The address `settings/site`.
pub fn item() -> ItemId {
    ItemId::Entry(EntryId::new(SETTINGS, "site"))
}

#[derive(Default)]
pub struct SiteSettings {
    site_url: Option<String>,
    types: BTreeMap<Arc<str>, Arc<TypeSettings>>,
    /// For the types that they do not name.
    others: Arc<TypeSettings>,
}

#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct TypeSettings {
    /// The base locale's.
    pub url: Option<Pattern>,
    /// By locale, where `url` is an object.
    urls: BTreeMap<String, Pattern>,
    /// The site's.
    pub locales: Arc<Locales>,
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
            urls: BTreeMap::new(),
            locales: Arc::default(),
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

    /// For reading an entry's translations, where its paths do not matter.
    pub fn with_locales(locales: Arc<Locales>) -> Arc<Self> {
        Arc::new(Self {
            locales,
            ..Self::default()
        })
    }

    /// A locale with no pattern of its own takes that of one that it falls back to, or the base's.
    pub fn url_in(&self, locale: &Locale) -> Option<&Pattern> {
        let mut chain = self.locales.chain(locale);
        let own = chain.find_map(|candidate| self.urls.get(candidate.code()));
        own.or(self.url.as_ref())
    }

    /// By locale; empty where one pattern serves them all.
    pub fn urls(&self) -> &BTreeMap<String, Pattern> {
        &self.urls
    }

    /// Those of every locale.
    pub fn patterns(&self) -> impl Iterator<Item = &Pattern> {
        let shared = self.url.iter().filter(|_| self.urls.is_empty());
        shared.chain(self.urls.values())
    }

    pub fn has_urls(&self) -> bool {
        self.patterns().next().is_some()
    }

    fn set_url(&mut self, value: &Value) {
        let read = |value: &Value| Pattern::read(value.as_str()?).ok();
        for (code, text) in value.as_object().into_iter().flatten() {
            self.urls
                .extend(read(text).map(|pattern| (code.clone(), pattern)));
        }
        let base = self
            .locales
            .base()
            .and_then(|base| self.urls.get(base.code()));
        self.url = base.cloned().or_else(|| read(value));
    }

    fn set(&mut self, name: &str, value: &Value) {
        match name {
            "url" => self.set_url(value),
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
        if let Some(locales) = doc.values.get(LOCALES) {
            Arc::make_mut(&mut settings.others).locales = Arc::new(Locales::from_stored(locales));
        }
        for (path, value) in &doc.values {
            if let Some((slug, name)) = type_setting(path) {
                let own = settings.types.entry(slug.into());
                let own = own.or_insert_with(|| settings.others.clone());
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
        self.types.get(slug).unwrap_or(&self.others)
    }

    pub fn locales(&self) -> &Arc<Locales> {
        &self.others.locales
    }

    pub fn names_type(&self, slug: &str) -> bool {
        self.types.contains_key(slug)
    }

    /// The slugs of the types that either names, and that the two treat differently.
    pub(crate) fn differing_types(&self, other: &Self) -> BTreeSet<Arc<str>> {
        let slugs = self.types.keys().chain(other.types.keys());
        slugs
            .filter(|slug| self.of_type(slug) != other.of_type(slug))
            .cloned()
            .collect()
    }
}

pub(crate) fn invalid_setting(path: &str, wanted: &str) -> Fault {
    Fault::of(Code::SettingInvalid, format!("`{path}` must be {wanted}.")).at(path)
}

/// The type and the setting that a path such as `types.article.url` names.
pub fn type_setting(path: &str) -> Option<(&str, &str)> {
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

//! An entry in each of its site's locales. Translations are read from the stored version when they
//! are asked for, so that a snapshot holds each text once.

use std::borrow::Cow;
use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::{Entry, EntryDoc};
use crate::links::{self, Link};
use crate::locale::{Locale, LocaleSet, Locales, Slot};
use crate::schema::{ContentType, Field};

/// Whether a locale's missing value is taken from another.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Fallback {
    Used,
    None,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum TranslationStatus {
    Missing,
    Outdated,
    Current,
}

/// What is worked out once, as an entry is read under its site's settings.
#[derive(Clone, Default)]
pub(super) struct Localization {
    absent: LocaleSet,
    /// Where it would be absent but for fallbacks, or is anyway.
    partial: LocaleSet,
    /// For each locale after the base.
    urls: Box<[Option<Arc<str>>]>,
    /// The locale whose values `Entry::values` holds.
    shown: usize,
    has_fallbacks: bool,
}

impl TranslationStatus {
    pub fn name(self) -> &'static str {
        match self {
            Self::Missing => "missing",
            Self::Outdated => "outdated",
            Self::Current => "current",
        }
    }
}

impl Entry {
    pub fn locales(&self) -> &Locales {
        &self.settings.locales
    }

    /// The locale of its `values`: the base, unless it comes from [`Self::in_locale`].
    pub fn locale(&self) -> Option<&Locale> {
        self.locales().all().get(self.localization.shown)
    }

    /// The code of that locale, unless it is the base.
    pub fn tag(&self) -> Option<&str> {
        self.locale()?.tag()
    }

    /// The locale as this entry's own settings have it. It may be another revision's.
    fn own_locale(&self, locale: &Locale) -> Option<&Locale> {
        match self.locales().all().get(locale.index()) {
            Some(own) if own.code() == locale.code() => Some(own),
            _ => self.locales().find(locale.code()),
        }
    }

    pub fn doc(&self) -> Option<&EntryDoc> {
        self.published.version.entry().map(Arc::as_ref)
    }

    /// Whether its required fields resolve there.
    pub fn exists_in(&self, locale: &Locale) -> bool {
        match self.own_locale(locale) {
            Some(own) => self.exists_at(own.index(), Fallback::Used),
            None => locale.is_base(),
        }
    }

    pub(crate) fn exists_at(&self, index: usize, fallback: Fallback) -> bool {
        let lacking = match fallback {
            Fallback::Used => self.localization.absent,
            Fallback::None => self.localization.partial,
        };
        !lacking.has_index(index)
    }

    pub fn url_in(&self, locale: &Locale) -> Option<&str> {
        self.shared_url_in(locale).map(Arc::as_ref)
    }

    pub(crate) fn shared_url_in(&self, locale: &Locale) -> Option<&Arc<str>> {
        if locale.is_base() {
            return self.url.as_ref();
        }
        let index = self.own_locale(locale)?.index();
        self.localization.urls.get(index.checked_sub(1)?)?.as_ref()
    }

    pub(super) fn shown_url(&self) -> Option<&str> {
        match self.locale() {
            Some(locale) => self.url_in(locale),
            None => self.url.as_deref(),
        }
    }

    /// The locale from which a reader of `locale` gets the field's value, unless it is empty.
    pub fn origin(&self, field: &Field, locale: &Locale) -> Option<&Locale> {
        let locale = self.own_locale(locale).or(self.locales().base())?;
        self.doc()?.origin(field, self.locales(), locale)
    }

    /// Whether it has a value of that locale's own in some localised field.
    pub fn is_written_in(&self, locale: &Locale) -> bool {
        let Some(doc) = self.own_locale(locale).and(self.doc()) else {
            return false;
        };
        let mut fields = self.content_type.localized_fields();
        fields.any(|field| doc.own(field, locale).is_some())
    }

    /// The base locale's value, which is a shared field's only one.
    pub fn source(&self, field: &Field) -> Option<Cow<'_, Value>> {
        if self.localization.shown == 0 || !field.is_localized() {
            return self.values.get(&field.name).map(Cow::Borrowed);
        }
        self.doc()?.value(field).map(Cow::Owned)
    }

    /// A shared field reads the same in every locale.
    pub fn value_in(
        &self,
        field: &Field,
        locale: &Locale,
        fallback: Fallback,
    ) -> Option<Cow<'_, Value>> {
        if locale.is_base() || !field.is_localized() {
            return self.source(field);
        }
        let origin = match fallback {
            Fallback::Used if self.locales().is_empty() => return self.source(field),
            Fallback::Used => self.origin(field, locale)?,
            Fallback::None => self.own_locale(locale)?,
        };
        if origin.is_base() {
            return self.source(field);
        }
        let stored = self.doc()?.translation(field, origin)?.value;
        field.load(stored, "", &mut Vec::new()).map(Cow::Owned)
    }

    /// `None` where there is nothing to translate: a shared field, or one that is empty in both.
    pub fn translation_status(&self, field: &Field, locale: &Locale) -> Option<TranslationStatus> {
        let doc = self.doc()?;
        self.own_locale(locale)?.tag()?;
        match doc.translation(field, locale) {
            Some(own) if own.source == doc.source_hash(field) => Some(TranslationStatus::Current),
            Some(_) => Some(TranslationStatus::Outdated),
            None if field.is_localized() => doc.source(field).and(Some(TranslationStatus::Missing)),
            None => None,
        }
    }

    /// Whether an agent had a part in what a reader of `locale` gets, and whether no person has
    /// approved it.
    pub(crate) fn trust_in(
        &self,
        field: &Field,
        locale: Option<&Locale>,
        fallback: Fallback,
    ) -> (bool, bool) {
        let provenance = &self.published.provenance;
        let origin = locale
            .filter(|locale| !locale.is_base() && field.is_localized())
            .map(|locale| match fallback {
                Fallback::Used => self.origin(field, locale).unwrap_or(locale),
                Fallback::None => locale,
            });
        let Some(origin) = origin else {
            return (
                provenance.ai_involved,
                provenance.unreviewed.contains(&field.id),
            );
        };
        let translation = self.doc().and_then(|doc| doc.translation(field, origin));
        (
            provenance.ai_involved || translation.is_some_and(|own| own.by_agent),
            provenance.unreviewed.contains(&Slot::key(field, origin)),
        )
    }

    /// Whether a reader of `locale` gets the value that holds this link of the entry's.
    pub fn shows_link(&self, link: &Link, locale: &Locale) -> bool {
        let field = self.content_type.field_by_id(&link.holder);
        match field.and_then(|field| self.origin(field, locale)) {
            Some(origin) => link.locales.has(origin),
            None => self.locales().is_empty(),
        }
    }

    /// The locales whose own values hold this link of the entry's.
    pub fn locales_of<'a>(&'a self, link: &Link) -> impl Iterator<Item = &'a Locale> + use<'a> {
        let holding = link.locales;
        self.locales()
            .all()
            .iter()
            .filter(move |locale| holding.has(locale))
    }

    /// A copy whose `values`, `links` and `url` are one locale's.
    pub fn in_locale(&self, locale: &Locale, fallback: Fallback) -> Self {
        let mut values = Map::new();
        for field in &self.content_type.fields {
            if let Some(value) = self.value_in(field, locale, fallback) {
                values.insert(field.name.clone(), value.into_owned());
            }
        }
        let mut links = self.links.clone();
        links.retain(|link| {
            let holder = self.content_type.field_by_id(&link.holder);
            holder.is_some_and(|holder| values.contains_key(&holder.name))
                && self.shows_link(link, locale)
        });
        Self {
            id: self.id.clone(),
            content_type: self.content_type.clone(),
            published: self.published.clone(),
            values,
            links,
            url: self.url.clone(),
            settings: self.settings.clone(),
            unconverted: self.unconverted.clone(),
            localization: Localization {
                shown: self.own_locale(locale).map_or(0, Locale::index),
                has_fallbacks: fallback == Fallback::Used,
                ..self.localization.clone()
            },
            serial: crate::next_serial(),
        }
    }

    /// The same version and locale under another definition of its type.
    pub fn retyped(&self, content_type: Arc<ContentType>) -> Self {
        let entry = Self::new(self.id.key.clone(), content_type, self.published.clone());
        let entry = entry.under(&self.settings);
        match self.locale().filter(|locale| !locale.is_base()) {
            Some(locale) if self.localization.has_fallbacks => {
                entry.in_locale(locale, Fallback::Used)
            }
            Some(locale) => entry.in_locale(locale, Fallback::None),
            None => entry,
        }
    }

    /// Works out where it exists, its paths and its translations' links.
    pub(super) fn localize(&mut self, public_url: &str) {
        let settings = self.settings.clone();
        let locales = &settings.locales;
        let Some(doc) = self.published.version.entry().cloned() else {
            return;
        };
        let mut localization = Localization::default();
        for locale in locales.all() {
            if !doc.is_whole_in(&self.content_type, locales, locale) {
                localization.absent.add(LocaleSet::of(locale));
            }
            let mut needed = self
                .content_type
                .localized_fields()
                .filter(|field| field.required);
            if needed.any(|field| doc.own(field, locale).is_none()) {
                localization.partial.add(LocaleSet::of(locale));
            }
        }
        if localization.absent.has_index(0) {
            self.url = None;
        }
        if settings.has_urls() {
            let others = locales.others().iter();
            localization.urls = others
                .map(|locale| {
                    self.fill_url(locale)
                        .filter(|_| !localization.absent.has(locale))
                })
                .collect();
        }
        self.localization = localization;
        self.add_translated_links(public_url);
    }

    fn fill_url(&self, locale: &Locale) -> Option<Arc<str>> {
        let pattern = self.settings.url_in(locale)?;
        let mut values = Map::new();
        for name in pattern.fields() {
            let field = self.content_type.field(name)?;
            let value = self.value_in(field, locale, Fallback::Used)?;
            values.insert(name.to_owned(), value.into_owned());
        }
        let url = pattern.fill(&self.content_type, &self.id.key, &values)?;
        let same = self.url.clone().filter(|base| **base == *url);
        Some(same.unwrap_or_else(|| url.into()))
    }

    fn add_translated_links(&mut self, public_url: &str) {
        let mut translated = Vec::new();
        for locale in self.locales().others() {
            let mut values = Map::new();
            for field in self.content_type.localized_fields() {
                if let Some(value) = self.value_in(field, locale, Fallback::None) {
                    values.insert(field.name.clone(), value.into_owned());
                }
            }
            for mut link in links::find(&self.content_type, &values, public_url) {
                link.locales = LocaleSet::of(locale);
                translated.push(link);
            }
        }
        if !translated.is_empty() {
            self.links = links::merged(std::mem::take(&mut self.links), translated);
        }
    }
}

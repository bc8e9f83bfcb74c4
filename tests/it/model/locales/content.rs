//! The site's types, locales, paths and rules.

use super::site::Site;
use crate::support::*;

pub type Code = &'static str;

pub const BASE: Code = "en";
pub const CODES: &[Code] = &[BASE, "fr", "fr-CA", "de", "es"];
pub const PREFIXES: &[(Code, &str)] = &[(BASE, "/s/"), ("fr", "/fr/"), ("de", "/de/")];

/// A code, with its `fallback` if it states one.
pub type Locale = (Code, Option<&'static [Code]>);

const EN: Locale = (BASE, None);
const FR: Locale = ("fr", None);
const CA: Locale = ("fr-CA", Some(&["fr", BASE]));
const DE: Locale = ("de", None);

/// The site starts with the first.
pub const LOCALE_LISTS: &[&[Locale]] = &[
    &[EN, FR, CA, DE],
    &[EN, DE, CA, FR],
    &[EN, FR, ("fr-CA", Some(&["fr"])), ("de", Some(&[]))],
    &[
        EN,
        FR,
        ("fr-CA", Some(&["de", BASE])),
        ("de", Some(&["fr"])),
    ],
    &[EN, FR, CA],
    &[EN, DE, ("fr-CA", None)],
    &[EN, FR, CA, DE, ("es", Some(&[BASE, "fr-CA"]))],
];

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Field {
    Name,
    Price,
    Title,
    Slug,
    Body,
    Seo,
    Next,
    Note,
}

impl Field {
    /// Of a type's slug, or of an id such as `tea/k1`.
    pub fn all_of(id: &str) -> &'static [Self] {
        use Field::*;
        if id.starts_with("tea") {
            &[Name, Price]
        } else {
            &[Title, Slug, Body, Seo, Next, Note]
        }
    }

    pub fn type_slug(self) -> &'static str {
        match self {
            Self::Name | Self::Price => "tea",
            _ => "story",
        }
    }

    pub fn is_required(self) -> bool {
        matches!(self, Self::Name | Self::Title)
    }

    fn shape(self) -> Value {
        let reference = |slug| json!({"type": "reference", "settings": {"target": slug}});
        match self {
            Self::Name | Self::Title | Self::Note => json!({"type": "text"}),
            Self::Price => json!({"type": "number"}),
            Self::Slug => json!({"type": "slug", "unique": true}),
            Self::Body => json!({"type": "markdown"}),
            Self::Next => reference("story"),
            Self::Seo => {
                let summary = json!({"name": "summary", "type": "text"});
                let tea = merged(json!({"name": "tea"}), reference("tea"));
                json!({"type": "object", "settings": {"fields": [summary, tea]}})
            }
        }
    }
}

pub fn definition(site: &Site, slug: &str) -> Value {
    let mut fields = Vec::new();
    for &field in Field::all_of(slug) {
        let attributes = json!({
            "name": site.name_of(field),
            "required": field.is_required(),
            "localized": site.localized.contains(&field),
        });
        fields.push(merged(field.shape(), attributes));
    }
    json!({"entity": slug == "tea", "fields": fields})
}

pub fn locales_setting(locales: &[Locale]) -> Value {
    let setting = |(code, fallback): &Locale| match fallback {
        Some(fallback) => json!({"code": code, "fallback": fallback}),
        None => json!({"code": code}),
    };
    locales.iter().map(setting).collect()
}

pub fn first_settings() -> Value {
    let mut url = json!({});
    for (code, prefix) in PREFIXES {
        url[code] = json!(format!("{prefix}{{slug}}"));
    }
    json!({"locales": locales_setting(LOCALE_LISTS[0]), "types": {"story": {"url": url}}})
}

/// Only the last names `locales`, so the others must match no translation.
pub fn rules() -> [(&'static str, Value); 3] {
    let titles = auto_publishing("kind == 'update' && fields == ['title']");
    let mut canadian = auto_publishing("kind == 'update'");
    canadian["scope"] = json!({"locales": ["fr-CA"]});
    let german = auto_publishing("kind == 'update' && locales == ['de']");
    [
        ("titles", titles),
        ("canadian", canadian),
        ("german", german),
    ]
}

/// The type's slug and the key.
pub fn parts(id: &str) -> (&str, &str) {
    id.split_once('/').unwrap()
}

pub fn address(id: &str) -> Value {
    let (slug, key) = parts(id);
    json!({"type": slug, "key": key})
}

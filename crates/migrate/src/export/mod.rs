//! An export in this product's terms, whichever system it is from. Its links still name what they
//! named there.

mod field;
mod homes;
mod inclusions;
pub mod names;
mod patterns;

use serde_json::{Map, Value};

pub use self::field::{Component, Field, Kind, Type};
pub use self::homes::{Homes, spelled_path, unescaped};
pub use self::inclusions::{Inclusions, is_named_for_visitors};
use crate::report::{Cause, Skipped};

#[derive(Default)]
pub struct Export {
    pub homes: Homes,
    /// The base first.
    pub locales: Vec<Locale>,
    /// Each after those that it uses.
    pub components: Vec<Component>,
    pub types: Vec<Type>,
    /// Its types are guessed from its values, so fewer entries may give narrower ones.
    pub infers_types: bool,
    pub records: Vec<Record>,
    /// The origins of what is in the trash or archived there.
    pub discarded: Vec<String>,
    pub assets: Vec<Asset>,
    pub redirects: Vec<Redirect>,
    pub skipped: Vec<Skipped>,
}

pub struct Locale {
    pub code: String,
    /// `None` is the base.
    pub fallback: Option<Vec<String>>,
}

/// An entry. One that is published may have a second record, with its unpublished state.
pub struct Record {
    pub slug: String,
    pub key: String,
    /// What stays the same there when its key does not: one for each thing that it is made of.
    pub origins: Vec<String>,
    pub standing: Standing,
    pub renditions: Vec<Rendition>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Standing {
    Published,
    Unpublished,
    /// Changes to something that is published there, in whatever state.
    Revised,
}

/// A record's or a file's values in one locale.
///
/// A reference is `TYPE/KEY` and a file its asset's key. Markdown may link to either with `entry:`
/// or `media:`.
#[derive(Clone, Default, PartialEq)]
pub struct Rendition {
    /// `None` is the export's base.
    pub locale: Option<String>,
    pub values: Map<String, Value>,
    /// Fields whose values the export does not give, though they are not empty.
    pub unknown: Vec<String>,
    /// The path at which it was public, not percent-encoded.
    pub permalink: Option<String>,
    /// Other addresses that led to it.
    pub aliases: Vec<String>,
}

pub struct Asset {
    pub key: String,
    /// Whole, or a path if the export names no host.
    pub address: String,
    /// Other addresses of it, such as those of smaller copies.
    pub aliases: Vec<String>,
    pub audience: Audience,
    pub renditions: Vec<Rendition>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Audience {
    Public,
    /// It goes live only with a published entry that uses it.
    WhereUsed,
    Unpublished,
}

pub struct Redirect {
    /// A path that is not percent-encoded.
    pub from: String,
    pub to: Destination,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Destination {
    Entry {
        name: String,
        locale: Option<String>,
    },
    File(String),
}

impl Export {
    pub fn published(&self) -> impl Iterator<Item = &Record> {
        self.records.iter().filter(|record| record.is_published())
    }

    pub fn drafts(&self) -> impl Iterator<Item = &Record> {
        self.records.iter().filter(|record| !record.is_published())
    }

    /// The base first.
    pub fn locale_codes(&self) -> Vec<String> {
        let codes = self.locales.iter().map(|locale| locale.code.clone());
        codes.collect()
    }

    pub fn skip(&mut self, item: &str, cause: Cause, message: impl AsRef<str>) {
        self.skipped.push(Skipped::new(item, cause, message));
    }
}

impl Record {
    pub fn name(&self) -> String {
        format!("{}/{}", self.slug, self.key)
    }

    pub fn is_published(&self) -> bool {
        self.standing == Standing::Published
    }
}

impl Asset {
    pub fn name(&self) -> String {
        format!("media/{}", self.key)
    }
}

impl Rendition {
    pub fn in_locale(locale: Option<&str>) -> Self {
        Self {
            locale: locale.map(str::to_owned),
            ..Self::default()
        }
    }

    /// An empty value is left out.
    pub fn put(&mut self, name: &str, value: impl Into<Value>) {
        let value = value.into();
        let is_empty = match &value {
            Value::Null => true,
            Value::String(text) => text.is_empty(),
            Value::Array(items) => items.is_empty(),
            _ => false,
        };
        if !is_empty {
            self.values.insert(name.to_owned(), value);
        }
    }
}

//! A unit's id, which is the one thing that every translation tool gives back unchanged.

use std::fmt;

use serde_json::json;
use sha2::{Digest, Sha256};

use crate::entry::Entry;
use crate::item::EntryId;
use crate::locale::Locale;
use crate::schema::Field;

/// Stands for a part that there is none of.
pub(super) const NONE: &str = "0";

/// One field of one entry, as an export found it.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Origin {
    pub locale: String,
    /// The site's, from which later moves are followed.
    pub revision: i64,
    pub entry: EntryId,
    /// A [`field_digest`].
    pub field: String,
    pub source_hash: String,
    /// A [`translation_digest`].
    pub translation: String,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct UnitId {
    pub origin: Origin,
    /// Which of the field's texts it is.
    pub place: String,
    /// The target that it was sent with, and that one's digest.
    pub offer: Option<(Offer, String)>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Offer {
    Current,
    /// The field is outdated, but not by this text.
    Unaffected,
    Outdated,
}

impl Offer {
    const ALL: [Self; 3] = [Self::Current, Self::Unaffected, Self::Outdated];

    fn letter(self) -> char {
        match self {
            Self::Current => 'c',
            Self::Unaffected => 'u',
            Self::Outdated => 'o',
        }
    }

    fn parse(text: &str) -> Option<(Self, String)> {
        for offer in Self::ALL {
            if let Some(digest) = text.strip_prefix(offer.letter()) {
                return Some((offer, digest.to_owned()));
            }
        }
        None
    }
}

impl UnitId {
    pub fn parse(id: &str) -> Option<Self> {
        let mut parts = id.split('.');
        let origin = Origin {
            locale: parts.next()?.to_owned(),
            revision: parts.next()?.parse::<u32>().ok()?.into(),
            entry: EntryId::new(parts.next()?, &unescaped(parts.next()?)?),
            field: parts.next()?.to_owned(),
            source_hash: parts.next()?.to_owned(),
            translation: parts.next()?.to_owned(),
        };
        let place = parts.next()?.to_owned();
        let offer = match parts.next()? {
            NONE => None,
            offer => Some(Offer::parse(offer)?),
        };
        // The database takes no NUL, and no key has one.
        let is_sound = parts.next().is_none() && !origin.entry.key.contains(char::is_control);
        is_sound.then_some(Self {
            origin,
            place,
            offer,
        })
    }
}

impl fmt::Display for UnitId {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Origin {
            locale,
            revision,
            entry,
            field,
            source_hash,
            translation,
        } = &self.origin;
        write!(f, "{locale}.{revision}.{}.", entry.content_type)?;
        for byte in entry.key.bytes() {
            if byte.is_ascii_alphanumeric() || byte == b'-' {
                write!(f, "{}", char::from(byte))?;
            } else {
                write!(f, "_{byte:02x}")?;
            }
        }
        write!(f, ".{field}.{source_hash}.{translation}.{}.", self.place)?;
        match &self.offer {
            Some((offer, digest)) => write!(f, "{}{digest}", offer.letter()),
            None => f.write_str(NONE),
        }
    }
}

fn unescaped(key: &str) -> Option<String> {
    let mut parts = key.split('_');
    let mut bytes = parts.next()?.as_bytes().to_vec();
    for part in parts {
        let (code, rest) = part.split_at_checked(2)?;
        bytes.push(u8::from_str_radix(code, 16).ok()?);
        bytes.extend(rest.as_bytes());
    }
    String::from_utf8(bytes).ok()
}

pub(super) fn digest(text: &str) -> String {
    hex::encode(&Sha256::digest(text)[..6])
}

/// It outlasts a rename, and keeps the field's id hidden.
pub(super) fn field_digest(field: &Field) -> String {
    digest(&field.id)
}

/// It changes when the translation is written, confirmed or taken away.
pub(super) fn translation_digest(entry: &Entry, field: &Field, locale: &Locale) -> String {
    let Some(translation) = entry.doc().and_then(|doc| doc.translation(field, locale)) else {
        return NONE.to_owned();
    };
    let mut both = json!([translation.value, translation.source]);
    both.sort_all_objects();
    digest(&both.to_string())
}

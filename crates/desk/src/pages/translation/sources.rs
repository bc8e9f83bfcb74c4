//! Which source each translation in a form was made from.
//!
//! A form names the hash of each source that it showed, and a save records that one. So words that
//! were typed while the source changed arrive outdated.

use std::collections::HashMap;
use std::sync::Arc;

use fluentcms_core::entry::{Entry, Fallback, TranslationStatus};
use fluentcms_core::locale::{Locale, source_hash};
use fluentcms_core::schema::{Field, FieldId};
use fluentcms_core::{Code, Fault};
use fluentcms_engine::{Engine, Error};
use serde_json::Value;

use crate::fields::Fields;

/// Each is followed by a field's id, in the name of an input.
pub const SHOWN: &str = "made-from.";
pub const STILL_RIGHT: &str = "still-right.";

pub struct Sources {
    /// With the base locale's values.
    pub entry: Arc<Entry>,
    pub locale: Locale,
    /// By field and hash, those of its earlier sources that matter and are on record.
    earlier: HashMap<(FieldId, String), Value>,
}

impl Sources {
    pub fn new(entry: Arc<Entry>, locale: Locale) -> Self {
        Self {
            entry,
            locale,
            earlier: HashMap::new(),
        }
    }

    /// Finds what the stored translations were made from, and what the form has shown.
    pub async fn recall(&mut self, engine: &Engine, sent: &Fields) -> Result<(), Error> {
        let entry = self.entry.clone();
        for field in entry.content_type.localized_fields() {
            let present = self.present(field);
            let hashes = [self.recorded(field), shown(sent, field)].map(|it| it.map(str::to_owned));
            for hash in hashes.into_iter().flatten().filter(|hash| *hash != present) {
                let source = if hash == source_hash(None) {
                    Some(Value::Null)
                } else {
                    engine.source_by_hash(&entry.id, field, &hash).await?
                };
                self.earlier
                    .extend(source.map(|source| ((field.id.clone(), hash), source)));
            }
        }
        Ok(())
    }

    pub fn earlier(&self, field: &Field, hash: &str) -> Option<&Value> {
        self.earlier.get(&(field.id.clone(), hash.to_owned()))
    }

    /// The hash of the source as it is now.
    pub fn present(&self, field: &Field) -> String {
        self.entry
            .doc()
            .map(|doc| doc.source_hash(field))
            .unwrap_or_default()
    }

    /// The hash that the stored translation has.
    pub fn recorded(&self, field: &Field) -> Option<&str> {
        Some(self.entry.doc()?.translation(field, &self.locale)?.source)
    }

    pub fn status(&self, field: &Field) -> Option<TranslationStatus> {
        self.entry.translation_status(field, &self.locale)
    }

    /// What a tick vouches for: this source, and this translation.
    pub fn tick(&self, field: &Field) -> String {
        let translation = self.entry.value_in(field, &self.locale, Fallback::None);
        format!(
            "{} {}",
            self.present(field),
            source_hash(translation.as_deref())
        )
    }

    /// The engine for saving `value` over `stored`, and whether that confirms anything.
    pub fn engine_for(
        &self,
        engine: &Engine,
        sent: &Fields,
        [stored, value]: [&Value; 2],
    ) -> Result<(Engine, bool), Fault> {
        let mut hashes = Vec::new();
        let mut confirmed = Vec::new();
        for field in self.entry.content_type.localized_fields() {
            let name = &field.name;
            let mut hash = shown(sent, field).map_or_else(|| source_hash(None), str::to_owned);
            let is_rewritten = value[name] != stored[name];
            let needs_a_tick =
                is_rewritten || self.status(field) == Some(TranslationStatus::Outdated);
            if let Some(tick) = ticked(sent, field)
                && needs_a_tick
                && !value[name].is_null()
            {
                hash = self.present(field);
                let holds = tick == self.tick(field) || (is_rewritten && tick.starts_with(&hash));
                if !holds {
                    return Err(unseen(field));
                }
                confirmed.push(name.clone());
            }
            hashes.push((field.id.clone(), hash));
        }
        let confirms = !confirmed.is_empty();
        let engine = engine.in_locale(Some(self.locale.code()));
        Ok((
            engine.translating_from(hashes).confirming(confirmed),
            confirms,
        ))
    }
}

/// Only what could be a hash, since it is stored.
pub fn shown<'a>(sent: &'a Fields, field: &Field) -> Option<&'a str> {
    let hash = sent.get(&format!("{SHOWN}{}", field.id))?;
    let is_hash = hash.len() == source_hash(None).len() && hex::decode(hash).is_ok();
    is_hash.then_some(hash)
}

pub fn ticked<'a>(sent: &'a Fields, field: &Field) -> Option<&'a str> {
    sent.get(&format!("{STILL_RIGHT}{}", field.id))
}

fn unseen(field: &Field) -> Fault {
    let message = format!(
        "Nothing is saved yet: `{}` or its source has changed since you called it still right. \
         Read both, then tick it again.",
        field.name
    );
    Fault::of(Code::VersionConflict, message).at(&field.name)
}

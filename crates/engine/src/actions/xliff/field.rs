//! Decides whether one returned field is written, and against which source.

use std::sync::Arc;

use fluentcms_core::entry::{Entry, EntryDoc, Fallback};
use fluentcms_core::item::{Doc, ItemId, Published};
use fluentcms_core::schema::{Field, FieldId};
use fluentcms_core::xliff::{ReturnedField, Sides};
use serde_json::Value;

use super::{FieldPlace, Intake, SkipReason};
use crate::Result;
use crate::moves::{Moves, renamed};

pub(super) struct Accepted {
    pub id: FieldId,
    pub name: String,
    pub value: Value,
    pub source_hash: String,
}

/// The source that the agency was sent.
struct Sent {
    value: Value,
    hash: String,
}

impl Intake {
    /// `sent_as` is where the file says that the field is. What is not accepted is reported.
    pub(super) async fn take_field(
        &mut self,
        returned: &ReturnedField,
        sent_as: FieldPlace,
        entry: &Entry,
        moves: &Moves,
    ) -> Result<Option<Accepted>> {
        let field = returned.field_in(&entry.content_type);
        let Some(field) = field.filter(|field| !field.private) else {
            self.report.skip(sent_as, SkipReason::FieldGone);
            return Ok(None);
        };
        let place = FieldPlace::new(&entry.id, &field.name);
        if !field.is_localized() {
            self.report.skip(place, SkipReason::FieldShared);
            return Ok(None);
        }
        let hash = returned.source_hash();
        let Some(sent) = self.sent_source(entry, field, hash, moves).await? else {
            self.report.skip(place, SkipReason::SourceUnknown);
            return Ok(None);
        };
        let present = entry.value_in(field, &self.locale, Fallback::None);
        let earlier = self.earlier_source(entry, field).await?;
        let sides = Sides::new(&sent.value, present.as_deref(), earlier.as_ref());
        let (value, lacking) = returned.translation(field, sides, &self.locale)?;
        if !lacking.is_empty() {
            self.report.skip_incomplete(place, &lacking);
            return Ok(None);
        }

        let is_overtaken = returned.is_overtaken(entry, field, &self.locale);
        let has_same_words = sides
            .translation
            .is_some_and(|present| reads_as(field, &value, present));
        let recorded = self.recorded_hash(entry, field);
        if has_same_words && (is_overtaken || recorded == Some(&sent.hash)) {
            self.report.unchanged += 1;
            return Ok(None);
        }
        let obstacle = if is_overtaken {
            Some(SkipReason::TranslationChanged)
        } else {
            let loses = sides.loses_own_values(field, &value);
            loses.then_some(SkipReason::OwnValues)
        };
        match obstacle {
            Some(_) if self.overwrite => self.report.overwritten.push(place.clone()),
            Some(reason) => {
                self.report.skip(place, reason);
                return Ok(None);
            }
            None => {}
        }

        if has_same_words {
            self.report.confirmed += 1;
        } else {
            self.report.translated += 1;
        }
        if sent_as.key != place.key || returned.is_renamed(field) {
            self.report.followed.push(place.clone());
        }
        if present_hash(entry, field) != sent.hash {
            self.report.outdated.push(place);
        }
        Ok(Some(Accepted {
            id: field.id.clone(),
            name: field.name.clone(),
            value,
            source_hash: sent.hash,
        }))
    }

    fn recorded_hash<'a>(&self, entry: &'a Entry, field: &Field) -> Option<&'a str> {
        Some(entry.doc()?.translation(field, &self.locale)?.source)
    }

    async fn source(&mut self, entry: &Entry, field: &Field, hash: &str) -> Result<Option<Value>> {
        if present_hash(entry, field) == hash {
            return Ok(entry.source(field).map(|source| source.into_owned()));
        }
        let writer = &mut self.draft.writer;
        let engine = &writer.engine;
        engine
            .source_with_hash(&mut writer.tx, &entry.id, field, hash)
            .await
    }

    /// What the present translation was made from, by which its items are paired with the source's.
    async fn earlier_source(&mut self, entry: &Entry, field: &Field) -> Result<Option<Value>> {
        match self.recorded_hash(entry, field) {
            Some(hash) if field.leaf().is_none() => self.source(entry, field, hash).await,
            _ => Ok(None),
        }
    }

    /// Its links follow the entries that have moved since, and such a move alone outdates nothing.
    async fn sent_source(
        &mut self,
        entry: &Entry,
        field: &Field,
        hash: &str,
        moves: &Moves,
    ) -> Result<Option<Sent>> {
        let Some(mut value) = self.source(entry, field, hash).await? else {
            return Ok(None);
        };
        let mut hash = hash.to_owned();
        let present = present_hash(entry, field);
        if hash != present
            && let Some(relinked) = self.relinked(entry, field, &value, moves)
        {
            value = relinked;
            if entry.source(field).as_deref() == Some(&value) {
                hash = present;
            }
        }
        Ok(Some(Sent { value, hash }))
    }

    fn relinked(
        &self,
        entry: &Entry,
        field: &Field,
        value: &Value,
        moves: &Moves,
    ) -> Option<Value> {
        if moves.0.is_empty() {
            return None;
        }
        let mut doc = EntryDoc::default();
        let stored = field.store(value, "", &mut Vec::new())?;
        doc.values.insert(field.id.clone(), stored);
        let state = Published::draft(Doc::Entry(Arc::new(doc)));
        let item = ItemId::Entry(entry.id.clone());
        match renamed(&self.site, &item, &state, &moves.renames()) {
            Doc::Entry(doc) => doc.value(field),
            Doc::Schema(_) | Doc::Rule(_) => None,
        }
    }
}

fn present_hash(entry: &Entry, field: &Field) -> String {
    let hash = entry.doc().map(|doc| doc.source_hash(field));
    hash.unwrap_or_default()
}

/// Whether `given` would mean the same as `present` once it is stored.
fn reads_as(field: &Field, given: &Value, present: &Value) -> bool {
    let mut faults = Vec::new();
    let stored = field.store(given, "", &mut faults);
    let read = stored.and_then(|stored| field.load(&stored, "", &mut faults));
    faults.is_empty()
        && read.is_some_and(|read| field.comparable(&read) == field.comparable(present))
}

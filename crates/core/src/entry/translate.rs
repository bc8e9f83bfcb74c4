//! Applies what a client wrote to one locale of a stored entry.

use std::collections::BTreeSet;
use std::sync::Arc;

use serde_json::Value;

use super::{EntryDoc, Patch, Stamp};
use crate::locale::{Locale, Locales, Slot, Translation};
use crate::schema::{ContentType, Field, FieldId};
use crate::{Code, Fault};

/// The locale that a write is in, and what its translations record.
#[derive(Clone, Default)]
#[non_exhaustive]
pub struct Writing {
    /// The site's, as the set leaves them.
    pub locales: Arc<Locales>,
    /// `None` where the writer names none, which writes the base.
    pub locale: Option<Locale>,
    pub by_agent: bool,
    /// The names of fields whose translations the writer has held against their sources.
    pub still_right: Vec<String>,
    /// The writer has not read the sources, as in a replacement. What is outdated then stays so.
    pub is_mechanical: bool,
    /// By field id, the hash of the source that was translated, where that is not the entry's.
    pub sources: Vec<(FieldId, String)>,
}

/// The versions that one write builds on.
#[derive(Clone, Copy)]
pub(crate) struct Footing<'a> {
    /// `None` for a new entry.
    pub start: Option<&'a EntryDoc>,
    pub base: Option<&'a EntryDoc>,
    /// The one whose sources the writer has read, if it is not `start`.
    pub read: Option<&'a EntryDoc>,
    /// The write creates the entry, and so gives its shared values too.
    pub creates: bool,
}

impl<'a> Footing<'a> {
    /// For a write to no set.
    fn on(start: Option<&'a EntryDoc>) -> Self {
        Self {
            start,
            base: None,
            read: None,
            creates: start.is_none(),
        }
    }
}

impl Writing {
    pub fn new(locales: Arc<Locales>, locale: Option<Locale>) -> Self {
        Self {
            locales,
            locale,
            ..Self::default()
        }
    }

    /// The locale, unless it is the base.
    pub fn target(&self) -> Option<&Locale> {
        self.locale.as_ref().filter(|locale| !locale.is_base())
    }

    /// The stored keys that the patch names.
    pub(crate) fn slots(&self, content_type: &ContentType, patch: &Patch) -> BTreeSet<FieldId> {
        let Some(locale) = self.target() else {
            return patch.fields(content_type);
        };
        let names = patch.names().chain(&self.still_right);
        let fields = names.filter_map(|name| content_type.field(name));
        fields
            .filter(|field| field.is_localized())
            .map(|field| Slot::key(field, locale))
            .collect()
    }

    /// The version that results from a patch of `start`, or a new one, with all that is wrong with
    /// it in this locale.
    pub fn try_patch(
        &self,
        patch: &Patch,
        content_type: &ContentType,
        start: Option<&EntryDoc>,
        stamp: &Stamp,
    ) -> (EntryDoc, Vec<Fault>) {
        let (doc, faults) = self.attempt(patch, content_type, Footing::on(start), stamp);
        let faults = self.validate(&doc, content_type, faults);
        (doc, faults)
    }

    /// The same without holding the result to the fields' constraints.
    pub(crate) fn attempt_on(
        &self,
        patch: &Patch,
        content_type: &ContentType,
        start: &EntryDoc,
        stamp: &Stamp,
    ) -> (EntryDoc, Vec<Fault>) {
        self.attempt(patch, content_type, Footing::on(Some(start)), stamp)
    }

    pub(crate) fn validate(
        &self,
        doc: &EntryDoc,
        content_type: &ContentType,
        faults: Vec<Fault>,
    ) -> Vec<Fault> {
        doc.validate_in(content_type, &self.locales, self.locale.as_ref(), faults)
    }

    /// [`Patch::attempt`], in this locale.
    pub(crate) fn attempt(
        &self,
        patch: &Patch,
        content_type: &ContentType,
        footing: Footing,
        stamp: &Stamp,
    ) -> (EntryDoc, Vec<Fault>) {
        let Footing { start, base, .. } = footing;
        let Some(locale) = self.target() else {
            let (doc, mut faults) = patch.attempt(content_type, start, base, stamp);
            if !self.still_right.is_empty() {
                let message = "Only a translation can be confirmed. Name its locale.";
                faults.push(Fault::of(Code::ArgumentInvalid, message).at("still_right"));
            }
            return (doc, faults);
        };
        let own_start = start.map(|start| start.projected(content_type, locale));
        let own_base = base.map(|base| base.projected(content_type, locale));
        let (written, mut faults) =
            patch.attempt(content_type, own_start.as_ref(), own_base.as_ref(), stamp);
        // A default is in the base locale's words, so it is no translation.
        let mut doc = match start {
            Some(start) => start.clone(),
            None => Patch::default().attempt(content_type, None, base, stamp).0,
        };
        for field in &content_type.fields {
            let is_named = patch.names().any(|name| *name == field.name);
            if field.is_localized() {
                if patch.facts.contains_key(&field.name) {
                    faults.push(record_in_translation(field));
                }
                if is_named || fills_slug(patch, field) {
                    let value = written
                        .source(field)
                        .filter(|_| written.values.contains_key(&field.id))
                        .filter(|_| !clears_slug(patch, field));
                    self.translate(&mut doc, field, locale, value, footing);
                }
            } else if footing.creates {
                doc.take_field(&written, &field.id);
            } else if is_named && !written.agrees_on(&doc, &field.id) {
                faults.push(not_localized(field, locale));
            }
        }
        for name in &self.still_right {
            let field = content_type.known_field(name);
            let confirmed = field.and_then(|field| self.confirm(&mut doc, field, locale, footing));
            faults.extend(confirmed.err().map(|fault| fault.at("still_right")));
        }
        (doc, faults)
    }

    /// The same text again is no new translation, so it leaves an outdated one outdated.
    fn translate(
        &self,
        doc: &mut EntryDoc,
        field: &Field,
        locale: &Locale,
        value: Option<&Value>,
        footing: Footing,
    ) {
        let key = Slot::key(field, locale);
        let Some(value) = value else {
            doc.put_translation(key, None);
            return;
        };
        let standing = footing
            .start
            .and_then(|start| start.translation(field, locale));
        let published = footing
            .base
            .and_then(|base| base.translation(field, locale));
        let mut earlier = standing.into_iter().chain(published);
        if let Some(same) = earlier.find(|earlier| earlier.value == value) {
            doc.put_translation(key, Some(same));
            return;
        }
        let source = match standing {
            Some(standing) if self.is_mechanical => standing.source.to_owned(),
            _ => self.source_read(doc, field, footing),
        };
        let translation = Translation {
            value,
            source: &source,
            by_agent: self.by_agent || standing.is_some_and(|standing| standing.by_agent),
        };
        doc.put_translation(key, Some(translation));
    }

    fn confirm(
        &self,
        doc: &mut EntryDoc,
        field: &Field,
        locale: &Locale,
        footing: Footing,
    ) -> Result<(), Fault> {
        if !field.is_localized() {
            return Err(not_localized(field, locale));
        }
        let source = self.source_read(doc, field, footing);
        let Some(translation) = doc.translation(field, locale) else {
            let message = format!(
                "`{}` has no translation into {} to confirm. Write one.",
                field.name,
                locale.code()
            );
            return Err(Fault::of(Code::ArgumentInvalid, message));
        };
        let confirmed = Translation {
            source: &source,
            ..translation
        };
        let stored = confirmed.to_stored();
        doc.values.insert(Slot::key(field, locale), stored);
        Ok(())
    }

    /// The hash of the source as the writer has seen it. One that was published while it worked
    /// leaves the translation outdated.
    fn source_read(&self, doc: &EntryDoc, field: &Field, footing: Footing) -> String {
        if let Some((_, hash)) = self.sources.iter().find(|(id, _)| *id == field.id) {
            return hash.clone();
        }
        let is_sets_own = footing
            .base
            .is_none_or(|base| base.source(field) != doc.source(field));
        match footing.read {
            Some(read) if !is_sets_own => read.source_hash(field),
            _ => doc.source_hash(field),
        }
    }
}

fn fills_slug(patch: &Patch, field: &Field) -> bool {
    let source = field.leaf().and_then(|leaf| leaf.slug_source());
    source.is_some_and(|name| patch.values.contains_key(name))
}

/// A null beside its source keeps a slug, but not once the source falls back too.
fn clears_slug(patch: &Patch, field: &Field) -> bool {
    let is_null = |name: &str| patch.values.get(name).is_some_and(Value::is_null);
    let source = field.leaf().and_then(|leaf| leaf.slug_source());
    is_null(&field.name) && source.is_some_and(is_null)
}

fn not_localized(field: &Field, locale: &Locale) -> Fault {
    let message = format!(
        "`{}` is shared by every locale, so it cannot change in {} alone. Change it in the base \
         locale, or make the field `localized`.",
        field.name,
        locale.code()
    );
    Fault::of(Code::FieldNotLocalized, message).at(&field.name)
}

fn record_in_translation(field: &Field) -> Fault {
    let message = "A fact's record is shared by every locale. Change it in the base locale.";
    Fault::of(Code::FieldNotLocalized, message).at(format!("facts.{}", field.name))
}

//! A stored version's translations.

use serde_json::Value;

use super::{EntryDoc, inspect};
use crate::Code;
use crate::fault::Fault;
use crate::locale::{Locale, Locales, Slot, Translation, source_hash};
use crate::schema::{ContentType, Field, FieldId};

impl EntryDoc {
    pub fn translation(&self, field: &Field, locale: &Locale) -> Option<Translation<'_>> {
        if locale.is_base() || !field.is_localized() {
            return None;
        }
        Translation::read(self.values.get(&Slot::key(field, locale))?)
    }

    /// The value in a slot, without what a translation records beside it.
    pub(crate) fn value_at(&self, key: &str) -> Option<&Value> {
        let stored = self.values.get(key)?;
        match Slot::parse(key).tag {
            Some(_) => Some(Translation::read(stored)?.value),
            None => Some(stored),
        }
    }

    /// The value in a slot as it reads, or `None` if it is empty or does not convert.
    pub(crate) fn value_in_slot(&self, field: &Field, key: &str) -> Option<Value> {
        match Slot::parse(key).tag {
            Some(_) => field.load(self.value_at(key)?, "", &mut Vec::new()),
            None => self.value(field),
        }
    }

    pub(super) fn value_at_mut(&mut self, key: &str) -> Option<&mut Value> {
        let stored = self.values.get_mut(key)?;
        match Slot::parse(key).tag {
            Some(_) => stored.get_mut(0),
            None => Some(stored),
        }
    }

    /// The base locale's value in stored form, unless it is empty.
    pub(crate) fn source<'a>(&'a self, field: &'a Field) -> Option<&'a Value> {
        let stored = self.values.get(&field.id).or(field.backfill.as_ref());
        stored.filter(|stored| !stored.is_null())
    }

    /// What a translation of the field records, if it is made from this version.
    pub fn source_hash(&self, field: &Field) -> String {
        source_hash(self.source(field))
    }

    /// The stored value of just this locale. A shared field has one only in the base.
    pub(crate) fn own<'a>(&'a self, field: &'a Field, locale: &Locale) -> Option<&'a Value> {
        if locale.is_base() {
            return self.source(field);
        }
        Some(self.translation(field, locale)?.value)
    }

    /// The locale from which a reader of `locale` gets the field's value, unless it is empty.
    pub(crate) fn origin<'a>(
        &self,
        field: &Field,
        locales: &'a Locales,
        locale: &'a Locale,
    ) -> Option<&'a Locale> {
        if !field.is_localized() {
            return self.source(field).and(locales.base());
        }
        let mut chain = locales.chain(locale);
        chain.find(|candidate| self.own(field, candidate).is_some())
    }

    /// Whether every required field that is localised resolves there.
    pub(crate) fn is_whole_in(
        &self,
        content_type: &ContentType,
        locales: &Locales,
        locale: &Locale,
    ) -> bool {
        let mut needed = content_type
            .localized_fields()
            .filter(|field| field.required);
        needed.all(|field| self.origin(field, locales, locale).is_some())
    }

    pub(crate) fn is_whole_somewhere(&self, content_type: &ContentType, locales: &Locales) -> bool {
        let mut all = locales.all().iter();
        all.any(|locale| self.is_whole_in(content_type, locales, locale))
    }

    /// The version as one who edits `locale` sees it: each localised field holds that locale's own
    /// value, or nothing.
    pub(crate) fn projected(&self, content_type: &ContentType, locale: &Locale) -> Self {
        let mut projected = Self::default();
        for field in &content_type.fields {
            if locale.is_base() || !field.is_localized() {
                projected.take_field(self, &field.id);
                continue;
            }
            // A null keeps it from reading the backfill, which is the base locale's.
            let own = self.own(field, locale).cloned().unwrap_or_default();
            projected.values.insert(field.id.clone(), own);
        }
        projected
    }

    /// Makes one field as it is in `source`, in every locale.
    pub fn take_slots(&mut self, source: &Self, field: &Field) {
        self.take_where(source, |slot| slot.field == &*field.id);
    }

    /// Makes every translation as it is in `source`.
    pub(crate) fn take_translations(&mut self, source: &Self) {
        self.take_where(source, |slot| slot.tag.is_some());
    }

    /// Makes one locale as it is in `source`. The shared values are the base's.
    pub(crate) fn take_locale(&mut self, source: &Self, locale: &Locale) {
        self.take_where(source, |slot| slot.tag == locale.tag());
    }

    fn take_where(&mut self, source: &Self, is_taken: impl Fn(Slot) -> bool) {
        for key in self.changed_fields(source) {
            if is_taken(Slot::parse(&key)) {
                self.take_field(source, &key);
            }
        }
    }

    /// Words that were just written over `start`, and that are published already, are that
    /// translation with its source. Otherwise a writer could not give way to it.
    pub(crate) fn adopt_same_translations(&mut self, start: &Self, published: &Self) {
        for key in self.changed_fields(start) {
            let words = self.value_at(&key);
            if Slot::parse(&key).tag.is_some()
                && words != start.value_at(&key)
                && words == published.value_at(&key)
            {
                self.take_field(published, &key);
            }
        }
    }

    pub(crate) fn put_translation(&mut self, key: FieldId, translation: Option<Translation>) {
        match translation {
            Some(translation) => self.values.insert(key, translation.to_stored()),
            None => self.values.remove(&key),
        };
    }

    /// After a rewrite of `earlier` that changed its sources and their translations alike: what was
    /// current there is current here.
    pub(crate) fn keep_current(&mut self, earlier: &Self, field: &Field, locales: &Locales) {
        if !field.is_localized() || earlier.source(field) == self.source(field) {
            return;
        }
        let old_source = earlier.source_hash(field);
        let new_source = self.source_hash(field);
        for locale in locales.others() {
            if let Some(translation) = self.translation(field, locale)
                && translation.source == old_source
            {
                let renewed = Translation {
                    source: &new_source,
                    ..translation
                };
                let stored = renewed.to_stored();
                self.values.insert(Slot::key(field, locale), stored);
            }
        }
    }

    /// [`Self::validate`] for one locale. A required field may be empty there, as long as the entry
    /// is whole in some locale.
    pub fn validate_in(
        &self,
        content_type: &ContentType,
        locales: &Locales,
        locale: Option<&Locale>,
        faults: Vec<Fault>,
    ) -> Vec<Fault> {
        let Some(locale) = locale.or(locales.base()) else {
            return self.validate(content_type, faults);
        };
        let is_whole = self.is_whole_somewhere(content_type, locales);
        let is_excused = |fault: &Fault| {
            lacking_field(content_type, fault)
                .is_some_and(|field| is_whole || self.origin(field, locales, locale).is_some())
        };
        let projected = self.projected(content_type, locale);
        projected.validate_unless(content_type, faults, &is_excused)
    }

    /// What is wrong with the translations into one locale.
    pub(crate) fn translation_faults(
        &self,
        content_type: &ContentType,
        locale: &Locale,
    ) -> Vec<Fault> {
        let mut faults = Vec::new();
        for field in content_type.localized_fields() {
            if let Some(translation) = self.translation(field, locale)
                && let Some(value) = field.load(translation.value, &field.name, &mut faults)
            {
                inspect::check(field, &value, &mut faults);
            }
        }
        faults
    }
}

/// The localised field of which the fault only says that it is empty.
pub(super) fn lacking_field<'a>(content_type: &'a ContentType, fault: &Fault) -> Option<&'a Field> {
    let field = content_type.field(fault.path.as_deref()?)?;
    (fault.is(Code::ValueMissing) && field.is_localized()).then_some(field)
}

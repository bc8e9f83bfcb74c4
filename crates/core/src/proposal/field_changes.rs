//! Which of an entry's slots differ between two versions.

use std::borrow::Cow;
use std::collections::BTreeSet;

use serde_json::Value;

use crate::entry::{Entry, Fact, Fallback};
use crate::locale::{Locale, Slot, path_in};
use crate::schema::{Field, FieldId};

/// One changed field of an entry in one locale, read on each side under that side's schema.
pub(crate) struct FieldChange<'a> {
    pub field: &'a Field,
    /// `None` for the base.
    pub locale: Option<&'a Locale>,
    pub before: Cow<'a, Value>,
    pub after: Cow<'a, Value>,
    pub facts: [Option<&'a Fact>; 2],
    /// For a translation, the hash of the source that it then has.
    pub source: Option<&'a str>,
}

impl FieldChange<'_> {
    pub fn slot(&self) -> FieldId {
        match self.locale {
            Some(locale) => Slot::key(self.field, locale),
            None => self.field.id.clone(),
        }
    }

    pub fn path(&self) -> String {
        path_in(&self.field.name, self.locale.map(Locale::code))
    }
}

/// Those of the base locale, and then those of each other.
pub(crate) fn field_changes<'a>(
    before: Option<&'a Entry>,
    after: Option<&'a Entry>,
) -> Vec<FieldChange<'a>> {
    let Some(entry) = after.or(before) else {
        return Vec::new();
    };
    let rewritten = rewritten_slots(before, after);
    let mut changes = Vec::new();
    let mut consider = |field: &'a Field, locale: Option<&'a Locale>| {
        if let Some(rewritten) = &rewritten {
            let slot = locale.map(|locale| Slot::key(field, locale));
            if rewritten.contains(slot.as_ref().unwrap_or(&field.id)) {
                changes.push(change_of(field, locale, before, after));
            }
            return;
        }
        // A new or deleted entry is shown whole, with what it reads from defaults.
        let change = change_of(field, locale, before, after);
        if change.before != change.after || change.facts[0] != change.facts[1] {
            changes.push(change);
        }
    };
    for field in &entry.content_type.fields {
        consider(field, None);
    }
    if rewritten.as_ref().is_none_or(|slots| !slots.is_empty()) {
        for locale in entry.locales().others() {
            for field in entry.content_type.localized_fields() {
                consider(field, Some(locale));
            }
        }
    }
    changes
}

fn change_of<'a>(
    field: &'a Field,
    locale: Option<&'a Locale>,
    before: Option<&'a Entry>,
    after: Option<&'a Entry>,
) -> FieldChange<'a> {
    let fact = |side: Option<&'a Entry>| side.filter(|_| locale.is_none())?.fact(field);
    let value = |side| value_of(side, &field.id, locale).unwrap_or(Cow::Owned(Value::Null));
    let translation = locale.and_then(|locale| after?.doc()?.translation(field, locale));
    FieldChange {
        field,
        locale,
        before: value(before),
        after: value(after),
        facts: [fact(before), fact(after)],
        source: translation.map(|translation| translation.source),
    }
}

/// The slots that are stored differently; `None` for a new or deleted entry.
fn rewritten_slots(before: Option<&Entry>, after: Option<&Entry>) -> Option<BTreeSet<FieldId>> {
    Some(before?.doc()?.changed_fields(after?.doc()?))
}

fn value_of<'a>(
    entry: Option<&'a Entry>,
    id: &FieldId,
    locale: Option<&Locale>,
) -> Option<Cow<'a, Value>> {
    let entry = entry?;
    let field = entry.content_type.field_by_id(id)?;
    match locale {
        Some(locale) if field.is_localized() => entry.value_in(field, locale, Fallback::None),
        Some(_) => None,
        None => entry.source(field),
    }
}

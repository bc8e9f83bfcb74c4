//! An entry's change, as a rule's check reads it.

use std::sync::Arc;

use serde_json::Value;

use super::Rule;
use crate::check_types::{Edit, Violation};
use crate::entry::Entry;
use crate::fault::top_field;
use crate::locale::{Locale, Slot};
use crate::proposal::{Kind, field_changes};
use crate::renames::{Renames, under_old_names};
use crate::snapshot::Snapshot;

pub(super) fn edit_between<'a>(
    before: Option<&'a Entry>,
    after: &'a Entry,
    initiator: &'a Value,
) -> Edit<'a> {
    Edit {
        kind: Kind::between(before, Some(after)),
        content_type: &after.id.content_type,
        key: &after.id.key,
        fields: changed_names(before, Some(after)),
        before,
        after: Some(after),
        initiator,
        blast_radius: &|| 0,
        set_size: 1,
    }
}

/// In the locale in which the two are read.
pub(super) fn changed_names(before: Option<&Entry>, after: Option<&Entry>) -> Vec<String> {
    let tag = after.or(before).and_then(Entry::tag);
    let mut names: Vec<String> = field_changes(before, after)
        .iter()
        .filter(|change| change.locale.map(Locale::code) == tag)
        .map(|change| change.field.name.clone())
        .collect();
    names.sort();
    names
}

/// The entry under its fields' published names, if its set renames one that the rule names. A
/// rename then neither trips the published rule nor escapes it.
pub(super) fn as_the_rule_knows(rule: &Rule, published: &Snapshot, entry: &Entry) -> Option<Entry> {
    let old = published.content_type(&entry.id.content_type)?;
    if Arc::ptr_eq(old, &entry.content_type) {
        return None;
    }
    let renames = Renames::of(old, &entry.content_type);
    if renames.is_empty() {
        return None;
    }
    let names = rule.names();
    let is_concerned = renames.old_names().iter().any(|name| names.contains(*name));
    is_concerned.then(|| entry.retyped(Arc::new(under_old_names(old, &entry.content_type))))
}

pub(super) fn ending_in<'a>(edit: &Edit<'a>, after: &'a Entry) -> Edit<'a> {
    between_sides(edit, edit.before, Some(after))
}

/// The same operation, with other readings of its entry.
pub(super) fn between_sides<'a>(
    edit: &Edit<'a>,
    before: Option<&'a Entry>,
    after: Option<&'a Entry>,
) -> Edit<'a> {
    Edit {
        fields: changed_names(before, after),
        before,
        after,
        ..*edit
    }
}

/// Whether the two versions store anything differently for the locale of `after`.
pub(super) fn is_rewritten(before: &Entry, after: &Entry) -> bool {
    let (Some(old), Some(new)) = (before.doc(), after.doc()) else {
        return true;
    };
    let changed = old.changed_fields(new);
    changed
        .iter()
        .any(|key| Slot::parse(key).tag == after.tag())
}

/// Whether it lies in a field that the edit leaves as it is.
pub(super) fn is_untouched(violation: &Violation, edit: &Edit) -> bool {
    let field = top_field(&violation.path);
    !violation.path.is_empty() && edit.fields.iter().all(|changed| changed != field)
}

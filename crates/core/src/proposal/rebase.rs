//! Carries an operation from its base to what is published now.

use std::sync::Arc;

use super::checks::block;
use super::{Effect, Kind, Operation};
use crate::Code;
use crate::entry::EntryDoc;
use crate::fault::{Fault, quote};
use crate::finding::Finding;
use crate::hidden::Class;
use crate::item::{Doc, EntryId, ItemId, Version};
use crate::locale::Slot;
use crate::schema::ContentType;
use crate::snapshot::Snapshot;

pub(super) fn effect(
    site: &Snapshot,
    operation: &Operation,
    conflicts: &mut Vec<Finding>,
) -> Effect {
    let base = operation.base.as_ref();
    let published = site.item(&operation.item);
    let current = published.map(|published| &published.version);
    let mut effect = Effect {
        item: operation.item.clone(),
        kind: Kind::between(base, operation.proposed.as_ref()),
        current: published.cloned(),
        result: operation.proposed.clone(),
        merged: false,
        ai_involved: operation.ai_involved,
    };
    if current.map(|current| current.number) == base.map(|base| base.number) {
        return effect;
    }
    let faults = match &operation.item {
        ItemId::Entry(id) if id.class() == Class::Settings => {
            merge_settings(base, current, &mut effect)
        }
        ItemId::Entry(id) if id.class() == Class::Component => {
            let message = "Another set has changed this component since. Propose it again on the \
                           published version.";
            vec![Fault::of(Code::BaseVersionStale, message)]
        }
        ItemId::Entry(id) => merge_entry(site, id, base, current, &mut effect),
        ItemId::Schema(slug) => vec![moved_type(slug, base, current)],
        ItemId::Rule(_) => {
            let message = "Another set has changed this rule since. Propose it again on the \
                           published version.";
            vec![Fault::of(Code::BaseVersionStale, message)]
        }
    };
    block(&operation.item, faults, conflicts);
    effect
}

fn moved_type(slug: &str, base: Option<&Version>, current: Option<&Version>) -> Fault {
    let Some(base) = base else {
        let number = current.map_or(0, |current| current.number);
        let message = format!(
            "Another set has published a type `{slug}`. Rebase it, with base_version: {number}."
        );
        return Fault::of(Code::SlugTaken, message);
    };
    let old = base.number;
    let message = match current.map(|current| current.number) {
        Some(new) if new > old => format!(
            "This builds on version {old}, but version {new} is published. Rebase it, with \
             base_version: {new}."
        ),
        _ => format!(
            "This builds on version {old} from change set {}, which is not published. Submit \
             again once it is, or rebase it on the published version.",
            base.change_set
        ),
    };
    Fault::of(Code::BaseVersionStale, message)
}

/// A site always has settings: with no version, they are empty.
fn merge_settings(
    base: Option<&Version>,
    current: Option<&Version>,
    effect: &mut Effect,
) -> Vec<Fault> {
    let doc_of = |version: Option<&Version>| {
        version
            .and_then(Version::entry)
            .cloned()
            .unwrap_or_default()
    };
    let now = doc_of(current);
    let (merged, contested) = doc_of(effect.result.as_ref()).merged(&doc_of(base), &now);
    let mut faults = Vec::new();
    for path in contested {
        faults.push(crate::settings::conflict(
            Code::BaseVersionStale,
            &path,
            current,
        ));
    }
    // A revert that takes the settings away leaves those that have been added since.
    let Some(mut result) = effect.result.clone().or(current.cloned()) else {
        return faults;
    };
    result.doc = Doc::Entry(Arc::new(merged));
    effect.kind = Kind::between(current, Some(&result));
    effect.result = Some(result);
    effect.merged = true;
    faults
}

fn merge_entry(
    site: &Snapshot,
    id: &EntryId,
    base: Option<&Version>,
    current: Option<&Version>,
    effect: &mut Effect,
) -> Vec<Fault> {
    let (Some(current), Some(content_type)) = (current, site.content_type(&id.content_type)) else {
        if effect.result.is_none() {
            return Vec::new();
        }
        let message = "The entry has been deleted since. Take it out of the set, and create it \
                       again if it is wanted.";
        return vec![Fault::of(Code::BaseVersionStale, message)];
    };
    let (Some(base), Some(now)) = (base.and_then(Version::entry), current.entry()) else {
        let message = format!(
            "Another set has published an entry with this key. Choose another key, or \
             change that entry with base_version: {}.",
            current.number
        );
        return vec![Fault::of(Code::KeyTaken, message).at("key")];
    };
    let ours = effect.result.as_ref().and_then(Version::entry).cloned();
    let contested = if let Some(ours) = &ours
        && let Some(result) = &mut effect.result
    {
        let (merged, contested) = ours.merged(base, now);
        result.doc = Doc::Entry(Arc::new(merged));
        effect.merged = true;
        contested
    } else {
        base.changed_fields(now).into_iter().collect()
    };
    let code = Code::BaseVersionStale.name();
    let published = (current.number, &**now);
    contested
        .iter()
        .map(|id| describe_conflict(code, content_type, id, published, base, ours.as_deref()))
        .collect()
}

/// Says that a field has changed under a write, with both values. `ours` is absent for a delete.
pub fn describe_conflict(
    code: &str,
    content_type: &ContentType,
    field_id: &str,
    (version, current): (i64, &EntryDoc),
    base: &EntryDoc,
    ours: Option<&EntryDoc>,
) -> Fault {
    let slot = Slot::parse(field_id);
    let Some(field) = content_type.field_by_id(slot.field) else {
        let message =
            format!("The entry has changed since. Write again with base_version: {version}.");
        return Fault::new(code, message);
    };
    let show = |doc: &EntryDoc| match doc.value_in_slot(field, field_id) {
        Some(value) => quote(&value),
        None => "empty".to_owned(),
    };
    let intent = match ours {
        Some(ours) if show(ours) == show(current) && slot.tag.is_some() => {
            "this change holds it against another source".to_owned()
        }
        Some(ours) if show(ours) == show(current) => {
            "this change gives it another fact record".to_owned()
        }
        Some(ours) => format!("this change makes it {}", show(ours)),
        None => format!("it was {} in the version being deleted", show(base)),
    };
    let message = format!(
        "`{}` is {} in published version {version}, and {intent}. Read the entry, then write \
         again with base_version: {version}, naming the value that should stand.",
        field.name,
        show(current)
    );
    Fault::new(code, message)
        .at(&field.name)
        .in_locale(slot.tag)
}

//! Carries an operation from its base to what is published now.

use std::sync::Arc;

use super::{Effect, Kind, Operation};
use crate::Code;
use crate::entry::EntryDoc;
use crate::fault::{Fault, quote};
use crate::finding::Finding;
use crate::item::{Doc, EntryId, ItemId, Version};
use crate::schema::ContentType;
use crate::snapshot::Snapshot;

pub(super) fn effect(
    site: &Snapshot,
    operation: Operation,
    conflicts: &mut Vec<Finding>,
) -> Effect {
    let Operation {
        item,
        base,
        proposed,
        ai_involved,
    } = operation;
    let current = site.item(&item).cloned();
    let kind = Kind::between(base.as_ref(), proposed.as_ref());
    let mut effect = Effect {
        item,
        kind,
        current,
        result: proposed,
        merged: false,
        ai_involved,
    };
    let current = effect
        .current
        .as_ref()
        .map(|current| current.version.clone());
    if current.as_ref().map(|current| current.number) == base.as_ref().map(|base| base.number) {
        return effect;
    }
    let faults = match effect.item.clone() {
        ItemId::Entry(id) => merge_entry(site, &id, base, current, &mut effect),
        ItemId::Schema(slug) => vec![moved_type(&slug, base, current)],
        ItemId::Rule(_) => {
            let message = "Another set has changed this rule since. Propose it again on the published version.";
            vec![Fault::of(Code::BaseVersionStale, message)]
        }
    };
    conflicts.extend(
        faults
            .into_iter()
            .map(|fault| Finding::blocking(&effect.item, fault)),
    );
    effect
}

fn moved_type(slug: &str, base: Option<Version>, current: Option<Version>) -> Fault {
    let rebase = |number| format!("Rebase it, with base_version: {number}.");
    match (base, current) {
        (None, current) => {
            let advice = rebase(current.map_or(0, |current| current.number));
            Fault::of(
                Code::SlugTaken,
                format!("Another set has published a type `{slug}`. {advice}"),
            )
        }
        (Some(base), Some(current)) if current.number > base.number => {
            let (old, new) = (base.number, current.number);
            Fault::of(
                Code::BaseVersionStale,
                format!(
                    "This builds on version {old}, but version {new} is published. {}",
                    rebase(new)
                ),
            )
        }
        (Some(base), _) => Fault::of(
            Code::BaseVersionStale,
            format!(
                "This builds on version {} from change set {}, which is not published. Submit again once it is, or \
                 rebase it on the published version.",
                base.number, base.change_set
            ),
        ),
    }
}

fn merge_entry(
    site: &Snapshot,
    id: &EntryId,
    base: Option<Version>,
    current: Option<Version>,
    effect: &mut Effect,
) -> Vec<Fault> {
    let (Some(current), Some(content_type)) = (current, site.content_type(&id.content_type)) else {
        let message = "The entry has been deleted since. Take it out of the set, and create it again if it is wanted.";
        return effect
            .result
            .iter()
            .map(|_| Fault::of(Code::BaseVersionStale, message))
            .collect();
    };
    let (Some(base), Some(now)) = (base.as_ref().and_then(Version::entry), current.entry()) else {
        let message = format!(
            "Another set has published an entry with this key. Choose another key, or \
             change that entry with base_version: {}.",
            current.number
        );
        return vec![Fault::of(Code::KeyTaken, message).at("key")];
    };
    let ours = effect.result.as_ref().and_then(Version::entry).cloned();
    let conflicts = match (&ours, &mut effect.result) {
        (Some(ours), Some(result)) => {
            let (merged, conflicts) = ours.merged(base, now);
            result.doc = Doc::Entry(Arc::new(merged));
            effect.merged = true;
            conflicts
        }
        _ => base.changed_fields(now).into_iter().collect(),
    };
    let describe = |id: &Arc<str>| {
        describe_conflict(
            Code::BaseVersionStale.name(),
            content_type,
            id,
            (current.number, now),
            base,
            ours.as_deref(),
        )
    };
    conflicts.iter().map(describe).collect()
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
    let Some(field) = content_type.field_by_id(field_id) else {
        return Fault::new(
            code,
            format!("The entry has changed since. Write again with base_version: {version}."),
        );
    };
    let show = |doc: &EntryDoc| {
        doc.value(field)
            .map_or_else(|| "empty".to_owned(), |value| quote(&value))
    };
    let intent = match ours {
        Some(ours) if show(ours) == show(current) => {
            "this change gives it another fact record".to_owned()
        }
        Some(ours) => format!("this change makes it {}", show(ours)),
        None => format!("it was {} in the version being deleted", show(base)),
    };
    let message = format!(
        "`{}` is {} in published version {version}, and {intent}. Read the entry, then write again with \
         base_version: {version}, naming the value that should stand.",
        field.name,
        show(current)
    );
    Fault::new(code, message).at(&field.name)
}

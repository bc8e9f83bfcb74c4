//! The fingerprint of a set's diff. It leaves out what the set does not change, so that an approval
//! survives other sets' changes to other fields.

use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::{Effect, Kind, Note, Proposal, field_changes, settings};
use crate::hidden::Class;
use crate::item::{EntryId, ItemId};
use crate::schema::{Field, Shape};
use crate::snapshot::Snapshot;

pub(super) fn of(proposal: &Proposal) -> String {
    let mut hasher = Sha256::new();
    for effect in &proposal.effects {
        // Whether a set is the first to store settings depends on other sets.
        let is_settings = effect.item == crate::settings::item();
        let kind = if is_settings {
            Kind::Update
        } else {
            effect.kind
        };
        let mut line = json!([effect.item, kind, changes(proposal, effect)]);
        line.sort_all_objects();
        hasher.update(line.to_string());
    }
    for (id, note) in proposal.notes() {
        let (relation, key) = match note {
            Note::MovedFrom(key) => ("moved_from", key),
            Note::ReplacedBy(key) => ("replaced_by", key),
            Note::Returns(_) => continue,
        };
        hasher.update(json!([id.to_string(), relation, key]).to_string());
    }
    hex::encode(hasher.finalize())
}

fn changes(proposal: &Proposal, effect: &Effect) -> Value {
    match &effect.item {
        ItemId::Schema(slug) => {
            let before = stored_type(&proposal.before, slug);
            let after = stored_type(&proposal.after, slug);
            Value::from(vec![before, after])
        }
        ItemId::Rule(_) => Value::from(proposal.rule_sides(effect)),
        ItemId::Entry(id) if id.class() == Class::Settings => json!(settings::changes(effect)),
        ItemId::Entry(id) => changed_fields(proposal, id),
    }
}

fn stored_type(site: &Snapshot, slug: &str) -> Option<Value> {
    Some(site.content_type(slug)?.to_stored())
}

fn changed_fields(proposal: &Proposal, id: &EntryId) -> Value {
    let [before, after] = proposal.sides(id);
    let mut changes = field_changes(before, after);
    changes.sort_by_cached_key(|change| change.slot());
    let mut rows = Vec::new();
    for change in changes {
        let field = signature(change.field);
        let recorded = match change.locale {
            Some(locale) => json!([locale.code(), change.source]),
            None => json!(change.facts),
        };
        rows.push(json!([field, change.before, change.after, recorded]));
    }
    rows.into()
}

fn signature(field: &Field) -> Value {
    let inner: Value = match &field.shape {
        Shape::List { of, .. } => signature(of),
        _ => field.children().iter().map(signature).collect(),
    };
    let target = match field.reference() {
        Some(reference) => json!([reference.target, reference.field]),
        None if field.targets().is_empty() => Value::Null,
        None => json!([field.targets()]),
    };
    json!([field.id, field.type_name, field.private, target, inner])
}

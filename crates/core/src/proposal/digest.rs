//! The fingerprint of a set's diff. It leaves out what the set does not change, so that an approval
//! survives other sets' changes to other fields.

use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::{Effect, Proposal, field_changes};
use crate::item::{EntryId, ItemId};
use crate::schema::{Field, Shape};
use crate::snapshot::Snapshot;

pub(super) fn of(proposal: &Proposal) -> String {
    let mut hasher = Sha256::new();
    for effect in &proposal.effects {
        let mut line = json!([effect.item, effect.kind, changes(proposal, effect)]);
        line.sort_all_objects();
        hasher.update(line.to_string());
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
        ItemId::Entry(id) => changed_fields(proposal, id),
    }
}

fn stored_type(site: &Snapshot, slug: &str) -> Option<Value> {
    Some(site.content_type(slug)?.to_stored())
}

fn changed_fields(proposal: &Proposal, id: &EntryId) -> Value {
    let [before, after] = proposal.sides(id);
    let mut changes = field_changes(before, after);
    changes.sort_by_key(|change| &change.field.id);
    let mut rows = Vec::new();
    for change in changes {
        let field = signature(change.field);
        rows.push(json!([field, change.before, change.after, change.facts]));
    }
    rows.into()
}

fn signature(field: &Field) -> Value {
    let inner: Value = match &field.shape {
        Shape::List { of, .. } => signature(of),
        _ => field.children().iter().map(signature).collect(),
    };
    let target = field
        .reference()
        .map(|reference| (&reference.target, &reference.field));
    json!([field.id, field.type_name, field.private, target, inner])
}

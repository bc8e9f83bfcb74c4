//! The fingerprint of a set's diff. It leaves out what the set does not change, so that an approval survives
//! other sets' changes to other fields.

use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::Proposal;
use crate::item::ItemId;
use crate::schema::Field;

pub(super) fn of(proposal: &Proposal) -> String {
    let mut hasher = Sha256::new();
    for effect in &proposal.effects {
        let changes: Value = match &effect.item {
            ItemId::Schema(slug) => {
                let sides = [&proposal.before, &proposal.after];
                sides
                    .iter()
                    .map(|side| side.content_type(slug).map(|each| each.to_stored()))
                    .collect()
            }
            ItemId::Rule(_) => proposal.rule_sides(effect).into_iter().collect(),
            ItemId::Entry(id) => {
                let [before, after] = proposal.sides(id);
                let mut changes = super::diff::field_changes(before, after);
                changes.sort_by_key(|change| &change.field.id);
                changes
                    .iter()
                    .map(|change| {
                        json!([
                            signature(change.field),
                            change.before,
                            change.after,
                            change.facts
                        ])
                    })
                    .collect()
            }
        };
        let mut line = json!([effect.item, effect.kind, changes]);
        line.sort_all_objects();
        hasher.update(line.to_string());
    }
    hex::encode(hasher.finalize())
}

fn signature(field: &Field) -> Value {
    let inner: Value = match &field.shape {
        crate::schema::Shape::List { of, .. } => signature(of),
        _ => field.children().iter().map(signature).collect(),
    };
    let target = field
        .reference()
        .map(|reference| (&reference.target, &reference.field));
    json!([field.id, field.type_name, field.private, target, inner])
}

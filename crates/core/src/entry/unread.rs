//! What an entry stores that its type does not read, and so no diff shows.
//!
//! A removed field's value stays in storage, so that a revert finds it. A set may keep such a value
//! or drop it. It may not write one: a later type could bring it to light, unreviewed.

use std::collections::HashSet;

use serde_json::Value;

use super::EntryDoc;
use crate::locale::{Locales, Slot};
use crate::schema::{ContentType, Field, FieldId, Shape};

/// The slot and the ids that lead from there to a value. A place in a list is no step, since an
/// item takes its unread values along when it moves.
pub(crate) type Trail = Vec<FieldId>;

impl EntryDoc {
    /// Where this holds something that the type does not read, and that is not so in `published`.
    pub(crate) fn unread_changes(
        &self,
        content_type: &ContentType,
        locales: &Locales,
        published: &Self,
    ) -> Vec<Trail> {
        let mut trails = Vec::new();
        for id in self.changed_fields(published) {
            let slot = Slot::parse(&id);
            let field = slot.field_in(content_type, locales);
            let fact_is_unread = field.is_none() || !content_type.entity || slot.tag.is_some();
            let writes_unread_fact =
                fact_is_unread && is_new(self.facts.get(&id), published.facts.get(&id));
            let writes_unread_value =
                field.is_none() && is_new(self.values.get(&id), published.values.get(&id));
            if writes_unread_fact || writes_unread_value {
                trails.push(vec![id.clone()]);
            }
            if let Some(field) = field
                && field.holds_members()
                && let Some(stored) = self.value_at(&id)
            {
                let earlier = published.value_at(&id);
                trails.extend(take_unread_changes(
                    field,
                    &id,
                    &mut stored.clone(),
                    earlier,
                ));
            }
        }
        trails.sort();
        trails.dedup();
        trails
    }

    /// Leaves whatever the type does not read as it is in `published`.
    pub(crate) fn undo_unread_changes(
        &mut self,
        content_type: &ContentType,
        locales: &Locales,
        published: &Self,
    ) {
        for id in self.changed_fields(published) {
            let Some(field) = Slot::parse(&id).field_in(content_type, locales) else {
                self.take_field(published, &id);
                continue;
            };
            if !content_type.entity && is_new(self.facts.get(&id), published.facts.get(&id)) {
                self.facts.remove(&id);
            }
            let Some(stored) = self.value_at_mut(&id) else {
                continue;
            };
            let earlier = published.value_at(&id);
            let taken = take_unread_changes(field, &id, stored, earlier);
            if !taken.is_empty()
                && let Some(earlier) = earlier
            {
                field.keep_removed(earlier, stored);
            }
        }
    }
}

fn is_new<T: PartialEq>(stored: Option<&T>, published: Option<&T>) -> bool {
    stored.is_some() && stored != published
}

/// Takes the unread members that `published` lacks out of `stored`, and says where they were.
fn take_unread_changes(
    field: &Field,
    slot: &FieldId,
    stored: &mut Value,
    published: Option<&Value>,
) -> Vec<Trail> {
    if !field.holds_members() {
        return Vec::new();
    }
    let mut start = vec![slot.clone()];
    let mut known = HashSet::new();
    if let Some(published) = published {
        let mut published = published.clone();
        retain_unread(field, &mut published, &mut start, &mut |trail, value| {
            known.insert((trail.clone(), value.clone()));
            true
        });
    }
    let mut taken = Vec::new();
    retain_unread(field, stored, &mut start, &mut |trail, value| {
        let is_known = known.contains(&(trail.clone(), value.clone()));
        if !is_known {
            taken.push(trail.clone());
        }
        is_known
    });
    taken
}

/// Asks `keep` about each member inside `stored` that `field` has no field for.
fn retain_unread(
    field: &Field,
    stored: &mut Value,
    trail: &mut Trail,
    keep: &mut dyn FnMut(&Trail, &Value) -> bool,
) {
    // A value is read in a list or out of one, whichever way it was stored.
    if let Value::Array(items) = stored {
        for item in items {
            retain_unread(field, item, trail, keep);
        }
        return;
    }
    let depth = trail.len();
    let mut holder = field.innermost();
    if let Shape::Blocks(kinds) = &holder.shape {
        // A block of an unknown kind is a fault of the entry already.
        let Some(kind) = kinds.iter().find(|kind| stored["block"] == *kind.id) else {
            return;
        };
        trail.push(kind.id.clone());
        holder = kind;
    }
    if let Some(Value::Object(members)) = stored.get_mut("fields") {
        members.retain(|id, member| {
            trail.push(id.as_str().into());
            let stays = match holder.children().iter().find(|child| *child.id == **id) {
                Some(child) => {
                    if child.holds_members() {
                        retain_unread(child, member, trail, keep);
                    }
                    true
                }
                None => keep(trail, member),
            };
            trail.pop();
            stays
        });
    }
    trail.truncate(depth);
}

//! Gives each proposed field its permanent id.

use std::collections::HashSet;

use serde_json::Value;
use sha2::{Digest, Sha256};

use super::field::FORMER_TARGET;
use super::{ContentType, Field, FieldId};
use crate::Code;
use crate::fault::{Fault, child_path, clip, suggest};

/// The versions from which a proposed type inherits ids.
#[derive(Default)]
pub struct Lineage<'a> {
    /// New ids derive from the set, so a field removed and added again within one set keeps its
    /// values.
    pub change_set: &'a str,
    pub base: Option<&'a ContentType>,
    /// The set's earlier proposal, when this one amends it.
    pub amended: Option<&'a ContentType>,
    /// The caller edited the earlier proposal, so `renamed_from` means that one's names first.
    pub edits_amended: bool,
}

#[derive(Clone, Copy)]
struct Earlier<'a> {
    base: &'a [Field],
    amended: &'a [Field],
    edits_amended: bool,
}

pub(super) fn assign(proposed: &mut ContentType, lineage: &Lineage, faults: &mut Vec<Fault>) {
    let seed = format!("{}/{}", lineage.change_set, proposed.slug);
    proposed.id = match lineage.base {
        Some(base) => base.id.clone(),
        None => hash(&seed, 16),
    };
    let earlier = Earlier {
        base: lineage.base.map_or(&[], |base| &base.fields),
        amended: lineage.amended.map_or(&[], |amended| &amended.fields),
        edits_amended: lineage.edits_amended,
    };
    assign_level(&mut proposed.fields, earlier, &seed, "fields", faults);
}

fn assign_level(
    fields: &mut [Field],
    earlier: Earlier,
    seed: &str,
    path: &str,
    faults: &mut Vec<Fault>,
) {
    let mut taken = HashSet::new();
    let inherited = inherited_ids(fields, earlier, &mut taken, path, faults);
    for (field, inherited) in fields.iter_mut().zip(inherited) {
        field.id = inherited.unwrap_or_else(|| fresh_id(seed, &field.name, &mut taken));
        field.renamed_from = None;
        let base = with_id(earlier.base, &field.id);
        let amended = with_id(earlier.amended, &field.id);
        let inner = Earlier {
            base: base.map_or(&[], Field::children),
            amended: amended.map_or(&[], Field::children),
            ..earlier
        };
        let seed = format!("{seed}/{}", field.id);
        let path = child_path(path, &field.name);
        assign_level(field.children_mut(), inner, &seed, &path, faults);
        if let Some(earlier) = base.or(amended) {
            keep_former_target(field.innermost_mut(), earlier.innermost());
        }
        field.backfill = match base {
            Some(base) => base.backfill.clone(),
            None => stored_default(field),
        };
    }
}

/// The keys that were stored under one `target` go on naming entries of that type.
fn keep_former_target(field: &mut Field, earlier: &Field) {
    let has_several = field.reference().is_none() && !field.targets().is_empty();
    let only_target = earlier
        .reference()
        .map(|reference| reference.target.as_str());
    if has_several && let Some(target) = only_target.or(earlier.former_target()) {
        field
            .settings
            .insert(FORMER_TARGET.to_owned(), target.into());
    }
}

/// For each field, the id of the earlier one that it continues, if any.
fn inherited_ids(
    fields: &[Field],
    earlier: Earlier,
    taken: &mut HashSet<FieldId>,
    path: &str,
    faults: &mut Vec<Fault>,
) -> Vec<Option<FieldId>> {
    let mut ids = vec![None; fields.len()];
    // Renames claim their ids first, so that a new field can take the name that one left.
    for (field, id) in fields.iter().zip(&mut ids) {
        match renamed_id(field, earlier, taken, path) {
            Ok(renamed) => *id = renamed,
            Err(fault) => faults.push(fault),
        }
    }
    for (field, id) in fields.iter().zip(&mut ids) {
        if id.is_none() {
            *id = namesake_id(field, earlier, taken);
        }
    }
    ids
}

fn namesake_id(field: &Field, earlier: Earlier, taken: &mut HashSet<FieldId>) -> Option<FieldId> {
    for old in earlier.amended.iter().chain(earlier.base) {
        if old.name == field.name && taken.insert(old.id.clone()) {
            return Some(old.id.clone());
        }
    }
    None
}

fn fresh_id(seed: &str, name: &str, taken: &mut HashSet<FieldId>) -> FieldId {
    let mut attempt = 0;
    loop {
        let id = FieldId::from(hash(&format!("{seed}/{name}/{attempt}"), 6));
        if taken.insert(id.clone()) {
            return id;
        }
        attempt += 1;
    }
}

fn stored_default(field: &Field) -> Option<Value> {
    field.store(field.default.as_ref()?, "", &mut Vec::new())
}

fn renamed_id(
    field: &Field,
    earlier: Earlier,
    taken: &mut HashSet<FieldId>,
    path: &str,
) -> Result<Option<FieldId>, Fault> {
    let Some(old_name) = &field.renamed_from else {
        return Ok(None);
    };
    let (revised, other) = if earlier.edits_amended {
        (earlier.amended, earlier.base)
    } else {
        (earlier.base, earlier.amended)
    };
    let path = format!("{path}.{}.renamed_from", field.name);
    if let Some(old) = with_name(revised, old_name).or(with_name(other, old_name)) {
        if taken.insert(old.id.clone()) {
            return Ok(Some(old.id.clone()));
        }
        let message = format!(
            "Two fields are renamed from `{old_name}`. Keep `renamed_from` on one of them."
        );
        return Err(Fault::of(Code::DefinitionMalformed, message).at(path));
    }
    // A repeat of the write that made the rename.
    if with_name(earlier.amended, &field.name).is_some() {
        return Ok(None);
    }
    let message = format!(
        "`renamed_from` must name a field of the version being revised, and `{}` is not one. {}",
        clip(old_name, 80),
        suggest(old_name, revised.iter().map(|old| old.name.as_str()))
    );
    Err(Fault::of(Code::DefinitionMalformed, message).at(path))
}

fn with_name<'a>(fields: &'a [Field], name: &str) -> Option<&'a Field> {
    fields.iter().find(|field| field.name == name)
}

fn with_id<'a>(fields: &'a [Field], id: &FieldId) -> Option<&'a Field> {
    fields.iter().find(|field| field.id == *id)
}

fn hash(seed: &str, bytes: usize) -> String {
    hex::encode(&Sha256::digest(seed)[..bytes])
}

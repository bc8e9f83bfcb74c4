//! Gives each proposed field its permanent id.

use std::collections::HashSet;

use sha2::{Digest, Sha256};

use super::{ContentType, Field, FieldId};
use crate::Code;
use crate::fault::{Fault, child_path, clip, suggest};

/// The versions from which a proposed type inherits ids.
#[derive(Default)]
pub struct Lineage<'a> {
    /// New ids derive from the set, so a field removed and added again within one set keeps its values.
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
    proposed.id = lineage
        .base
        .map_or_else(|| hash(&seed, 16), |base| base.id.clone());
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
    // Renames claim their ids first, so that a new field can take the name that one left.
    let renamed: Vec<Option<FieldId>> = fields
        .iter()
        .map(|field| {
            renamed_id(field, earlier, &mut taken, path)
                .map_err(|fault| faults.push(fault))
                .ok()
                .flatten()
        })
        .collect();
    let inherited: Vec<Option<FieldId>> = fields
        .iter()
        .zip(renamed)
        .map(|(field, renamed)| {
            let namesakes = earlier
                .amended
                .iter()
                .chain(earlier.base)
                .filter(|each| each.name == field.name);
            renamed.or_else(|| {
                namesakes
                    .map(|each| each.id.clone())
                    .find(|id| taken.insert(id.clone()))
            })
        })
        .collect();
    for (field, inherited) in fields.iter_mut().zip(inherited) {
        let fresh = (0..)
            .map(|attempt| FieldId::from(hash(&format!("{seed}/{}/{attempt}", field.name), 6)));
        field.id = inherited
            .or_else(|| fresh.into_iter().find(|id| taken.insert(id.clone())))
            .unwrap_or_default();
        field.renamed_from = None;
        let (base, amended) = (
            with_id(earlier.base, &field.id),
            with_id(earlier.amended, &field.id),
        );
        let inner = Earlier {
            base: base.map_or(&[], Field::children),
            amended: amended.map_or(&[], Field::children),
            ..earlier
        };
        let (seed, path) = (
            format!("{seed}/{}", field.id),
            child_path(path, &field.name),
        );
        assign_level(field.children_mut(), inner, &seed, &path, faults);
        field.backfill = match base {
            Some(base) => base.backfill.clone(),
            None => field
                .default
                .as_ref()
                .and_then(|default| field.store(default, "", &mut Vec::new())),
        };
    }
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
    let (first, second) = if earlier.edits_amended {
        (earlier.amended, earlier.base)
    } else {
        (earlier.base, earlier.amended)
    };
    let message = match first
        .iter()
        .chain(second)
        .find(|each| each.name == *old_name)
    {
        Some(old) if taken.insert(old.id.clone()) => return Ok(Some(old.id.clone())),
        Some(_) => {
            format!("Two fields are renamed from `{old_name}`. Keep `renamed_from` on one of them.")
        }
        // A repeat of the write that made the rename.
        None if earlier.amended.iter().any(|each| each.name == field.name) => return Ok(None),
        None => format!(
            "`renamed_from` must name a field of the version being revised, and `{}` is not one. {}",
            clip(old_name, 80),
            suggest(old_name, first.iter().map(|each| each.name.as_str()))
        ),
    };
    Err(Fault::of(Code::DefinitionMalformed, message)
        .at(format!("{path}.{}.renamed_from", field.name)))
}

fn with_id<'a>(fields: &'a [Field], id: &FieldId) -> Option<&'a Field> {
    fields.iter().find(|field| field.id == *id)
}

fn hash(seed: &str, bytes: usize) -> String {
    hex::encode(&Sha256::digest(seed)[..bytes])
}

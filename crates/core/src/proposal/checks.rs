//! The checks that every set must pass, whatever the rule book says.

use std::collections::BTreeSet;

use super::{Effect, Proposal};
use crate::Code;
use crate::entry::{Entry, EntryDoc};
use crate::fault::{Fault, child_path, quote};
use crate::finding::Finding;
use crate::item::{EntryId, ItemId};
use crate::links::{Link, Resolver, Via, setting_faults};
use crate::schema::{ContentType, FieldId, same_slug};

impl Proposal {
    pub fn findings(&self) -> Vec<Finding> {
        let mut findings = self.conflicts.clone();
        for effect in &self.effects {
            let faults = match &effect.item {
                ItemId::Schema(slug) => self.type_faults(slug),
                ItemId::Entry(id) => self.write_faults(id, effect),
                ItemId::Rule(_) => Vec::new(),
            };
            findings.extend(
                faults
                    .into_iter()
                    .map(|fault| Finding::blocking(&effect.item, fault)),
            );
        }
        for entry in self
            .rewritten()
            .iter()
            .filter_map(|id| self.after.entry(id))
        {
            let faults = entry.faults().into_iter().chain(self.duplicates(entry));
            findings.extend(
                faults.map(|fault| Finding::blocking(&ItemId::Entry(entry.id.clone()), fault)),
            );
        }
        for entry in self.reach().iter().filter_map(|id| self.after.entry(id)) {
            findings.extend(
                self.link_faults(entry)
                    .into_iter()
                    .map(|fault| Finding::blocking(&ItemId::Entry(entry.id.clone()), fault)),
            );
        }
        if self
            .effects
            .iter()
            .any(|effect| matches!(effect.item, ItemId::Schema(_)))
        {
            for content_type in self
                .after
                .collections()
                .map(|collection| &collection.content_type)
            {
                let item = ItemId::Schema(content_type.slug.clone());
                findings.extend(
                    setting_faults(content_type, &self.after)
                        .into_iter()
                        .map(|fault| Finding::blocking(&item, fault)),
                );
            }
        }
        findings.extend(crate::rules::outdated(self));
        findings
    }

    fn link_faults(&self, entry: &Entry) -> Vec<Fault> {
        let broken: Vec<Fault> = entry
            .links
            .iter()
            .filter_map(|link| Some(self.naming_a_rename(link, link.fault(&self.after)?)))
            .collect();
        if !broken.is_empty() || entry.links.iter().all(|link| link.field.is_none()) {
            return broken;
        }
        // Only resolving shows a circle of quotes, or text that grows without bound.
        let mut resolver = Resolver::new(&self.after);
        let mut quoting = entry
            .content_type
            .fields
            .iter()
            .filter(|field| entry.links.iter().any(|link| link.holder == field.id));
        quoting
            .find_map(|field| Some(resolver.field(entry, field, 0).err()?.at(&field.name)))
            .into_iter()
            .collect()
    }

    fn naming_a_rename(&self, link: &Link, fault: Fault) -> Fault {
        let renamed = || {
            let (Link { target, path, .. }, old) = (link, link.field.as_ref()?);
            let id = &self
                .before
                .content_type(&target.content_type)?
                .field(old)?
                .id;
            let new = self
                .after
                .content_type(&target.content_type)?
                .field_by_id(id)?;
            (link.via == Via::Token && new.name != *old && !new.private).then(|| {
                let [old, new] = [old, &new.name].map(|name| format!("{{{{{target}#{name}}}}}"));
                format!("`{path}` quotes {old}, and this set renames that field. Write {new} instead, in this set.")
            })
        };
        Fault {
            message: renamed().unwrap_or(fault.message),
            ..fault
        }
    }

    /// A deleted type must take every entry with it, so that a revert brings them all back.
    fn entries_left(&self, slug: &str) -> Vec<Fault> {
        let deleted: BTreeSet<_> = self
            .effects
            .iter()
            .filter(|each| each.result.is_none())
            .filter_map(|each| each.item.entry())
            .collect();
        let left = self
            .before
            .collection(slug)
            .into_iter()
            .flat_map(|each| each.entries())
            .filter(|entry| !deleted.contains(&entry.id));
        left.map(|entry| {
            let message = format!(
                "The type would go while `{}` stays. Delete that entry too.",
                entry.id
            );
            Fault::of(Code::ContentTypeInUse, message)
        })
        .collect()
    }

    /// The entries that the set writes, and those that it reads under a new schema.
    pub(crate) fn rewritten(&self) -> BTreeSet<EntryId> {
        let mut ids = BTreeSet::new();
        for effect in &self.effects {
            match &effect.item {
                ItemId::Entry(id) => drop(ids.insert(id.clone())),
                ItemId::Rule(_) => {}
                ItemId::Schema(slug) => {
                    let collection = self.after.collection(slug).or(self.before.collection(slug));
                    ids.extend(
                        collection
                            .iter()
                            .flat_map(|each| each.entries())
                            .map(|entry| entry.id.clone()),
                    );
                }
            }
        }
        ids
    }

    fn type_faults(&self, slug: &str) -> Vec<Fault> {
        let Some(content_type) = self.after.content_type(slug) else {
            return self.entries_left(slug);
        };
        let slugs = self
            .after
            .collections()
            .map(|collection| &*collection.content_type.slug);
        let twins = slugs
            .filter(|other| *other != slug && same_slug(other, slug))
            .map(|other| {
                let message = format!(
                    "The type `{other}` differs from this one only in hyphens. Choose another slug."
                );
                Fault::of(Code::SlugTaken, message).at("slug")
            });
        content_type.faults.iter().cloned().chain(twins).collect()
    }

    fn write_faults(&self, id: &EntryId, effect: &Effect) -> Vec<Fault> {
        let Some(result) = effect.result.as_ref().and_then(|result| result.entry()) else {
            return Vec::new();
        };
        let Some(content_type) = self.after.content_type(&id.content_type) else {
            let message = format!(
                "There would be no type `{}`. Add it to this set, or remove this operation.",
                id.content_type
            );
            return vec![Fault::of(Code::ContentTypeNotFound, message)];
        };
        // A revert also restores the values of fields removed since, which return if those do.
        if self.is_revert {
            return Vec::new();
        }
        let empty = EntryDoc::default();
        let published = effect
            .current
            .as_ref()
            .and_then(|current| current.version.entry());
        let trails = result.unread_changes(content_type, published.map_or(&empty, |doc| doc));
        trails
            .iter()
            .map(|trail| self.unread_fault(content_type, trail))
            .collect()
    }

    fn unread_fault(&self, content_type: &ContentType, trail: &[FieldId]) -> Fault {
        let slug = &content_type.slug;
        let (known_part, is_known) = path_in(content_type, trail);
        let published = self
            .before
            .content_type(slug)
            .map(|published| path_in(published, trail));
        let (path, what) = if is_known {
            let what = format!("a fact about `{known_part}`, which only an entity has");
            (known_part, what)
        } else if let Some((path, true)) = published {
            let what = format!("`{path}`, a field that `{slug}` would not have");
            (path, what)
        } else if known_part.is_empty() {
            (known_part, format!("a field that `{slug}` would not have"))
        } else {
            let what = format!("a field inside `{known_part}` that `{slug}` would not have");
            (known_part, what)
        };
        let message = format!(
            "This writes {what}. Write the entry again, which drops that value, or restore the \
             field."
        );
        Fault::of(Code::FieldUnknown, message).at(path)
    }

    fn duplicates(&self, entry: &Entry) -> Vec<Fault> {
        let Some(collection) = self.after.collection(&entry.id.content_type) else {
            return Vec::new();
        };
        entry
            .unique_values()
            .filter_map(|(field, value)| {
                let other = collection
                    .holders(&field.id, value)
                    .find(|key| **key != entry.id.key)?;
                let value = quote(entry.values.get(&field.name)?);
                let message = format!(
                    "`{}` must be unique, and `{other}` also has {value}. Change one.",
                    field.name
                );
                Some(Fault::of(Code::ValueNotUnique, message).at(&field.name))
            })
            .collect()
    }
}

/// The names along a trail of ids, as far as the type has them, and whether that is all the way.
fn path_in(content_type: &ContentType, trail: &[FieldId]) -> (String, bool) {
    let mut path = String::new();
    let mut fields = content_type.fields.as_slice();
    for id in trail {
        let Some(field) = fields.iter().find(|field| field.id == *id) else {
            return (path, false);
        };
        path = child_path(&path, &field.name);
        fields = field.children();
    }
    (path, true)
}

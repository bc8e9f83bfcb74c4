//! The checks that every set must pass, whatever the rule book says.

use std::collections::BTreeSet;

use super::addresses::warning;
use super::{Effect, Proposal};
use crate::Code;
use crate::entry::{Entry, EntryDoc};
use crate::fault::{Fault, child_path};
use crate::finding::Finding;
use crate::interrupt::checkpoint;
use crate::item::{EntryId, ItemId, Version};
use crate::links::{Link, setting_faults};
use crate::locale::{self, Slot};
use crate::media;
use crate::schema::{ContentType, FieldId, same_slug};

impl Proposal {
    pub fn findings(&self) -> Vec<Finding> {
        let mut findings = self.conflicts.clone();
        self.check_effects(&mut findings);
        self.check_values(&mut findings);
        self.check_links(&mut findings);
        self.check_replacements(&mut findings);
        self.check_redirects(&mut findings);
        self.warn_of_lost_paths(&mut findings);
        self.check_singletons(&mut findings);
        // A change to one type can break what any other, or the settings, say of it.
        if self.effects.iter().any(|effect| effect.item.is_structure()) {
            self.check_field_settings(&mut findings);
            self.check_site_settings(&mut findings);
            self.check_components(&mut findings);
        }
        findings.extend(crate::rules::outdated(self));
        findings
    }

    fn check_effects(&self, findings: &mut Vec<Finding>) {
        for effect in &self.effects {
            let faults = match &effect.item {
                ItemId::Schema(slug) => self.type_faults(slug),
                ItemId::Entry(id) if !id.class().is_structure() => self.write_faults(id, effect),
                ItemId::Entry(_) | ItemId::Rule(_) => Vec::new(),
            };
            block(&effect.item, faults, findings);
        }
    }

    fn check_values(&self, findings: &mut Vec<Finding>) {
        for id in self.rewritten() {
            checkpoint();
            if let Some(entry) = self.after.entry(&id) {
                let item = ItemId::Entry(id);
                block(&item, entry.faults(), findings);
                block(&item, self.duplicates(entry), findings);
                block(&item, self.path_faults(entry), findings);
            }
        }
    }

    fn check_links(&self, findings: &mut Vec<Finding>) {
        for id in self.reach() {
            checkpoint();
            if let Some(entry) = self.after.entry(id) {
                let item = ItemId::Entry(id.clone());
                block(&item, self.link_faults(entry), findings);
                self.warn_of_missing_files(&item, entry, findings);
                self.warn_of_reused_names(&item, entry, findings);
            }
        }
    }

    /// `/media/KEY` need not be one of the site's files, unless it is so now. And Markdown that was
    /// published before links were checked stays valid.
    fn may_dangle(&self, holder: &Entry, link: &Link) -> bool {
        if !link.is_in_prose() || self.before.entry(&link.target).is_some() {
            return false;
        }
        let target = self.after.entry(&link.target);
        if target.is_some_and(|file| media::is_private(file)) {
            return false;
        }
        let published = self.before.entry(&holder.id);
        let is_old = |old: &Link| old.is_in_prose() && old.target == link.target;
        link.is_plain_address()
            || (target.is_none()
                && published.is_some_and(|published| published.links.iter().any(is_old)))
    }

    fn warn_of_missing_files(&self, item: &ItemId, entry: &Entry, findings: &mut Vec<Finding>) {
        for link in &entry.links {
            if self.may_dangle(entry, link)
                && self.effect_on(item).is_some()
                && let Some(fault) = link.fault(&self.after)
            {
                findings.push(warning(item, fault));
            }
        }
    }

    fn check_field_settings(&self, findings: &mut Vec<Finding>) {
        for collection in self.after.collections() {
            let content_type = &collection.content_type;
            let item = ItemId::Schema(content_type.slug.clone());
            block(&item, setting_faults(content_type, &self.after), findings);
        }
    }

    fn link_faults(&self, entry: &Entry) -> Vec<Fault> {
        let mut broken = Vec::new();
        for (link, mut fault) in entry.broken_links(&self.after) {
            if self.may_dangle(entry, link) {
                continue;
            }
            if let Some(message) = self.rename_message(link) {
                fault.message = message;
            }
            broken.push(fault);
        }
        if broken.is_empty() {
            broken.extend(entry.endless_quote(&self.after));
        }
        broken
    }

    /// A deleted type must take every entry with it, so that a revert brings them all back.
    fn entries_left(&self, slug: &str) -> Vec<Fault> {
        let Some(collection) = self.before.collection(slug) else {
            return Vec::new();
        };
        let deleted: BTreeSet<_> = self
            .effects
            .iter()
            .filter(|effect| effect.result.is_none())
            .filter_map(|effect| effect.item.entry())
            .collect();
        let mut faults = Vec::new();
        for entry in collection.entries() {
            let id = &entry.id;
            if !deleted.contains(id) {
                let message =
                    format!("The type would go while `{id}` stays. Delete that entry too.");
                faults.push(Fault::of(Code::ContentTypeInUse, message));
            }
        }
        faults
    }

    /// The entries that the set writes, and those that it reads under a new schema or new settings.
    pub(crate) fn rewritten(&self) -> BTreeSet<EntryId> {
        let written = self
            .effects
            .iter()
            .filter_map(|effect| effect.item.plain_entry());
        let mut ids: BTreeSet<EntryId> = written.cloned().collect();
        for slug in self.revised_types() {
            let collection = self
                .after
                .collection(&slug)
                .or(self.before.collection(&slug));
            if let Some(collection) = collection {
                ids.extend(collection.entries().map(|entry| entry.id.clone()));
            }
        }
        ids
    }

    fn type_faults(&self, slug: &str) -> Vec<Fault> {
        let Some(content_type) = self.after.content_type(slug) else {
            return self.entries_left(slug);
        };
        let mut faults = content_type.faults.clone();
        for collection in self.after.collections() {
            let other = &*collection.content_type.slug;
            if other != slug && same_slug(other, slug) {
                let message = format!(
                    "The type `{other}` differs from this one only in hyphens. Choose another slug."
                );
                faults.push(Fault::of(Code::SlugTaken, message).at("slug"));
            }
        }
        faults
    }

    fn write_faults(&self, id: &EntryId, effect: &Effect) -> Vec<Fault> {
        let Some(result) = effect.result.as_ref().and_then(Version::entry) else {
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
        let current = effect.current.as_ref().map(|current| &current.version);
        let published = self.carried_over(id).or(current).and_then(Version::entry);
        let trails = result.unread_changes(
            content_type,
            self.after.locales(),
            published.map_or(&empty, |doc| doc),
        );
        trails
            .iter()
            .map(|trail| self.unread_fault(content_type, trail))
            .collect()
    }

    fn unread_fault(&self, content_type: &ContentType, trail: &[FieldId]) -> Fault {
        let slug = &content_type.slug;
        if let [key] = trail
            && let slot = Slot::parse(key)
            && let Some(code) = slot.tag
            && let Some(field) = content_type.field_by_id(slot.field)
        {
            let message = format!(
                "This translates `{}` into {code}, but the field would not be localised, or the \
                 site would not have that locale. Write the entry again, which drops that value.",
                field.name
            );
            return Fault::of(Code::FieldNotLocalized, message)
                .at(locale::path_in(&field.name, slot.tag));
        }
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
}

/// The names along a trail of ids, as far as the type has them, and whether that is all the way.
fn path_in(content_type: &ContentType, trail: &[FieldId]) -> (String, bool) {
    let mut path = String::new();
    let mut fields = content_type.fields.as_slice();
    for id in trail {
        let Some(field) = fields
            .iter()
            .find(|field| *field.id == *Slot::parse(id).field)
        else {
            return (path, false);
        };
        path = child_path(&path, &field.name);
        fields = field.children();
    }
    (path, true)
}

pub(super) fn block(item: &ItemId, faults: Vec<Fault>, findings: &mut Vec<Finding>) {
    for fault in faults {
        findings.push(Finding::blocking(item, fault));
    }
}

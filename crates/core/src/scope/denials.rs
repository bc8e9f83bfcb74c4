//! How a denial follows its field through renames, removals and new fields of the same name.

use super::{DeniedField, Scope};
use crate::schema::Field;
use crate::snapshot::Snapshot;

impl DeniedField {
    fn of(slug: &str, field: &Field) -> Self {
        Self {
            slug: slug.to_owned(),
            id: field.id.clone(),
            name: field.name.clone(),
        }
    }

    pub(super) fn covers(&self, slug: &str, field: &Field) -> bool {
        self.slug == slug && (self.id == field.id || self.name.eq_ignore_ascii_case(&field.name))
    }

    /// The fields that it hides in `site`, under their names there.
    fn fields_in(&self, site: &Snapshot) -> Vec<Self> {
        let Some(content_type) = site.content_type(&self.slug) else {
            return Vec::new();
        };
        let covered = content_type
            .fields
            .iter()
            .filter(|field| self.covers(&self.slug, field));
        covered.map(|field| Self::of(&self.slug, field)).collect()
    }

    pub(super) fn has_same_name(&self, other: &Self) -> bool {
        self.slug == other.slug && self.name == other.name
    }

    pub(super) fn is_same_field(&self, other: &Self) -> bool {
        self.slug == other.slug && self.id == other.id
    }
}

impl Scope {
    /// The scope as people and agents are shown it: each hidden field once, by its present name.
    pub fn as_named_in(&self, site: &Snapshot) -> Self {
        let mut deny_fields: Vec<DeniedField> = Vec::new();
        for denial in &self.deny_fields {
            let mut fields = denial.fields_in(site);
            if fields.is_empty() {
                fields.push(denial.clone());
            }
            for field in fields {
                if !deny_fields.iter().any(|known| known.has_same_name(&field)) {
                    deny_fields.push(field);
                }
            }
        }
        Self {
            deny_fields,
            ..self.clone()
        }
    }

    /// Notes what a publish would otherwise uncover later: the id of a field that is hidden only by
    /// its name, and the last name of a hidden field that goes. Says whether there was any.
    pub fn follow(&mut self, before: &Snapshot, after: &Snapshot) -> bool {
        let count = self.deny_fields.len();
        for denial in self.deny_fields.clone() {
            let mut fields = denial.fields_in(before);
            fields.extend(denial.fields_in(after));
            for field in fields {
                let knows_id = self
                    .deny_fields
                    .iter()
                    .any(|known| known.is_same_field(&field));
                let stays = after
                    .content_type(&field.slug)
                    .is_some_and(|content_type| content_type.field_by_id(&field.id).is_some());
                if !knows_id || (!stays && !self.deny_fields.contains(&field)) {
                    self.deny_fields.push(field);
                }
            }
        }
        self.deny_fields.len() > count
    }

    /// An administrator edits a list of present names. This keeps the former names of the fields
    /// that stay on it, unless one would hide a field that was taken off.
    pub fn keep_former_names(&mut self, earlier: &Self, site: &Snapshot) {
        let listed = self.deny_fields.clone();
        let is_listed = |field: &DeniedField| listed.iter().any(|known| known.is_same_field(field));
        for denial in &earlier.deny_fields {
            if is_listed(denial)
                && denial.fields_in(site).iter().all(is_listed)
                && !self.deny_fields.contains(denial)
            {
                self.deny_fields.push(denial.clone());
            }
        }
    }
}

//! The links that still have the old name of a field that the set renames.

use super::addresses::warning;
use super::{Effect, Proposal};
use crate::entry::Entry;
use crate::finding::Finding;
use crate::item::ItemId;
use crate::links::{Link, Via};
use crate::locale::Slot;
use crate::schema::Field;
use crate::snapshot::Snapshot;
use crate::{Code, Fault};

impl Proposal {
    /// The field that the link names on the published site, if the set calls it something else.
    fn renamed_field(&self, link: &Link) -> Option<&Field> {
        let slug = &link.target.content_type;
        let old_name = link.field.as_ref()?;
        let old = self.before.content_type(slug)?.field(old_name)?;
        let field = self.after.content_type(slug)?.field_by_id(&old.id)?;
        (field.name != *old_name).then_some(field)
    }

    /// What to write instead, if the link is a token whose field this set renames.
    pub(super) fn rename_message(&self, link: &Link) -> Option<String> {
        let field = self.renamed_field(link)?;
        if link.via != Via::Token || field.private {
            return None;
        }
        let token = |name: &str| format!("{{{{{}#{name}}}}}", link.target);
        Some(format!(
            "`{}` quotes {}, and this set renames that field. Write {} instead, in this set.",
            link.path,
            token(link.field.as_ref()?),
            token(&field.name)
        ))
    }

    /// Where another field takes the old name, a link that was not carried along is not broken, but
    /// shows another value. It only warns, since that may be what the writer wants.
    pub(super) fn warn_of_reused_names(
        &self,
        item: &ItemId,
        entry: &Entry,
        findings: &mut Vec<Finding>,
    ) {
        for link in &entry.links {
            if let Some(field) = self.renamed_field(link)
                && !self.writes(item, entry, link)
                && link.fault(&self.after).is_none()
            {
                let message = format!(
                    "`{}` would show another field of `{}`: this set renames the one that it shows \
                     now to `{}`, and gives its name to another.",
                    link.path, link.target, field.name
                );
                let fault = Fault::of(Code::ReferenceBroken, message).at(&link.path);
                findings.push(warning(item, fault));
            }
        }
    }

    /// Whether the set writes the place that names the field: a text, or a reference's settings.
    fn writes(&self, item: &ItemId, entry: &Entry, link: &Link) -> bool {
        if link.via == Via::Token {
            let effect = self.effect_on(item);
            let changed = effect.map(Effect::changed_fields).unwrap_or_default();
            let Some(field) = entry.content_type.field_by_id(&link.holder) else {
                return false;
            };
            let mut holding = entry.locales_of(link);
            return holding.all(|locale| changed.contains(&Slot::key(field, locale)))
                && (!entry.locales().is_empty() || changed.contains(&link.holder));
        }
        let settings = |site: &Snapshot| {
            let field = site
                .content_type(&entry.id.content_type)?
                .field_by_id(&link.holder)?;
            Some(field.to_json(true)["settings"].take())
        };
        settings(&self.before) != settings(&self.after)
    }
}

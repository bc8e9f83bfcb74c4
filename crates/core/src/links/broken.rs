//! Follows an entry's links in each locale that would deliver them.

use std::collections::HashSet;

use super::{Link, Resolver};
use crate::Fault;
use crate::entry::Entry;
use crate::locale::Locale;
use crate::snapshot::Snapshot;

impl Entry {
    /// Each link that leads nowhere, once for every value that holds it.
    pub fn broken_links(&self, site: &Snapshot) -> Vec<(&Link, Fault)> {
        let mut broken = Vec::new();
        let mut told = HashSet::new();
        for locale in self.locales().each() {
            let reader = site.delivered_in(locale);
            for (index, link) in self.links.iter().enumerate() {
                if let Some(holder) = self.holder_of(link, locale)
                    && let Some(fault) = link.fault(reader)
                    && told.insert((index, holder))
                {
                    broken.push((link, fault.in_locale(locale.and_then(Locale::tag))));
                }
            }
        }
        broken
    }

    /// The place of the locale whose value brings the link to this one, if any does. Where the
    /// entry is not whole yet, only that locale's own words count.
    fn holder_of(&self, link: &Link, locale: Option<&Locale>) -> Option<usize> {
        let Some(locale) = locale else {
            return Some(0);
        };
        let field = self.content_type.field_by_id(&link.holder)?;
        let origin = self
            .origin(field, locale)
            .filter(|origin| link.locales.has(origin))?;
        let is_own = field.is_localized() && origin.index() == locale.index();
        (is_own || self.exists_in(locale)).then_some(origin.index())
    }

    /// Only resolving shows a circle of quotes, or text that grows without bound.
    pub(crate) fn endless_quote(&self, site: &Snapshot) -> Option<Fault> {
        if self.links.iter().all(|link| link.field.is_none()) {
            return None;
        }
        for locale in self.locales().each() {
            let mut resolver = Resolver::new(site.delivered_in(locale));
            for field in &self.content_type.fields {
                let has_links = self.links.iter().any(|link| link.holder == field.id);
                if has_links && let Err(fault) = resolver.field(self, field, 0) {
                    return Some(
                        fault
                            .at(&field.name)
                            .in_locale(locale.and_then(Locale::tag)),
                    );
                }
            }
        }
        None
    }
}

//! Holds what is staged to the writer's area and locales. Every write comes this way, so no
//! convenience can reach further.

use fluentcms_core::Fault;
use fluentcms_core::entry::EntryDoc;
use fluentcms_core::item::{Doc, ItemId, Version};
use fluentcms_core::scope::{LocaleLimit, Locator, Plots};

use super::{Draft, Pending, Wanted};

impl Draft {
    pub(super) fn within_bounds(
        &self,
        item: &ItemId,
        pending: Option<&Pending>,
        wanted: &Wanted,
    ) -> Result<(), Fault> {
        let area = &self.area;
        let codes = self.actor.agent().and_then(|agent| agent.locales());
        if area.is_everywhere() && codes.is_none() {
            return Ok(());
        }
        let plots = self.plots_touched(item, pending, wanted);
        if let Some(codes) = codes {
            LocaleLimit::new(codes, self.settings.locales()).allows(item, &plots)?;
        }
        area.allows(item, &plots)
    }

    fn plots_touched(&self, item: &ItemId, pending: Option<&Pending>, wanted: &Wanted) -> Plots {
        let content_type = item
            .entry()
            .and_then(|id| self.site.content_type(&id.content_type));
        let locales = self.settings.locales();
        let locator = Locator::new(item, content_type.map(AsRef::as_ref), locales);
        let earlier = pending.map(|pending| &pending.operation);
        let settled = earlier.and_then(|operation| doc_of(&operation.proposed));
        let after = match &wanted.doc {
            Some(Doc::Entry(doc)) => Some(&**doc),
            _ => None,
        };
        let mut plots = Plots::new();
        if wanted.base.is_some() || wanted.doc.is_some() {
            let base = doc_of(&wanted.base);
            // The base may have moved on, and only what the set itself had changed is settled.
            let rebased = match (settled, earlier.and_then(|it| doc_of(&it.base)), base) {
                (Some(settled), Some(old), Some(new)) => Some(settled.merged(old, new).0),
                _ => None,
            };
            plots = locator.plots([base, after], rebased.as_ref().or(settled));
        }
        // Anything may be taken out of one's own set. In another's, that too is a change.
        if let Some(earlier) = earlier
            && self.set.initiator.id != self.actor.id()
        {
            plots.extend(locator.plots([doc_of(&earlier.base), settled], after));
        }
        plots
    }
}

fn doc_of(version: &Option<Version>) -> Option<&EntryDoc> {
    version.as_ref()?.entry().map(AsRef::as_ref)
}

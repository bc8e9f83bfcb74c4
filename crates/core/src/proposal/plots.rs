//! The types and locales that a set changes, by which its approvals are counted.

use super::{Operation, Proposal};
use crate::item::{ItemId, doc_of};
use crate::scope::{Locator, Plot, Plots};

impl Proposal {
    /// Of all that it would do.
    pub fn plots(&self) -> &Plots {
        self.plots.get_or_init(|| {
            let items = self.effects.iter().map(|effect| &effect.item);
            items.flat_map(|item| self.plots_of(item)).collect()
        })
    }

    /// Of what it would do to one item. There is at least one, unless it has no such item.
    pub fn plots_of(&self, item: &ItemId) -> Plots {
        let Some(position) = self.position_of(item) else {
            return Plots::new();
        };
        let effect = &self.effects[position];
        let current = effect.current.as_ref().map(|current| &current.version);
        let sides = [current, effect.result.as_ref()].map(doc_of);
        let mut plots = self.locator(item).plots(sides, None);
        // Another set has made the same change meanwhile.
        if plots.is_empty() {
            plots = self.plots_written(&self.operations[position]);
        }
        if plots.is_empty() {
            plots.insert(Plot::home_of(item, self.after.locales()));
        }
        plots
    }

    /// Of an operation as it was written, whatever has been published since.
    pub(crate) fn plots_written(&self, operation: &Operation) -> Plots {
        let sides = [operation.base.as_ref(), operation.proposed.as_ref()].map(doc_of);
        self.locator(&operation.item).plots(sides, None)
    }

    fn locator<'a>(&'a self, item: &'a ItemId) -> Locator<'a> {
        let content_type = item.entry().and_then(|id| {
            let after = self.after.content_type(&id.content_type);
            after.or_else(|| self.before.content_type(&id.content_type))
        });
        Locator::new(item, content_type.map(AsRef::as_ref), self.after.locales())
    }
}

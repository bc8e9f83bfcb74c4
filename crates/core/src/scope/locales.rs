//! Holds an agent to some locales. Shared values belong to the base, and the agent reads them all.

use super::{Plot, Plots, denied};
use crate::Fault;
use crate::finding::Finding;
use crate::item::ItemId;
use crate::locale::Locales;
use crate::proposal::Proposal;

/// The codes of the locales that may be written.
#[derive(Clone, Copy)]
pub struct LocaleLimit<'a> {
    codes: &'a [String],
    locales: &'a Locales,
}

impl<'a> LocaleLimit<'a> {
    pub fn new(codes: &'a [String], locales: &'a Locales) -> Self {
        Self { codes, locales }
    }

    /// For a change to `item` that lies in these plots.
    pub fn allows(&self, item: &ItemId, plots: &Plots) -> Result<(), Fault> {
        let is_outside = |plot: &&Plot| !plot.is_in_locales(self.codes);
        let home = Plot::home_of(item, self.locales);
        let mut in_order = plots.get(&home).into_iter().chain(plots);
        let Some(outside) = in_order.find(is_outside) else {
            return Ok(());
        };
        let own = self.codes.join(", ");
        Err(denied(match outside {
            Plot::Structure => format!("change `{item}`, since it writes only in {own}"),
            Plot::Values {
                locale: Some(code), ..
            } if *outside != home => format!("write in {code}, only in {own}"),
            Plot::Values { .. } => {
                format!("change the base locale or shared values, only write in {own}")
            }
        }))
    }

    /// A finding for each operation that the agent could not write now.
    pub fn findings(&self, proposal: &Proposal) -> Vec<Finding> {
        let mut findings = Vec::new();
        for operation in proposal.operations().iter().filter(|it| it.ai_involved) {
            let item = &operation.item;
            if let Err(mut fault) = self.allows(item, &proposal.plots_written(operation)) {
                fault.message = format!(
                    "The key's scopes have changed since this was written. {}",
                    fault.message
                );
                findings.push(Finding::blocking(item, fault));
            }
        }
        findings
    }
}

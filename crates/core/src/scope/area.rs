//! The types and locales in which a person may write and approve. They read everything.

#[cfg(test)]
mod tests;

use std::fmt;

use serde::{Deserialize, Serialize};

use super::{Plot, Plots, in_both};
use crate::finding::Finding;
use crate::item::ItemId;
use crate::proposal::{Operation, Proposal};
use crate::{Code, Fault};

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Area {
    /// Absent for every type.
    pub types: Option<Vec<String>>,
    /// Absent for every locale.
    pub locales: Option<Vec<String>>,
}

impl Area {
    pub const EVERYWHERE: &Self = &Self {
        types: None,
        locales: None,
    };

    pub fn new(types: Option<Vec<String>>, locales: Option<Vec<String>>) -> Self {
        Self { types, locales }
    }

    pub fn is_everywhere(&self) -> bool {
        self == Self::EVERYWHERE
    }

    pub fn holds(&self, plot: &Plot) -> bool {
        let Plot::Values { slug, .. } = plot else {
            return self.is_everywhere();
        };
        let types = self.types.as_deref();
        let locales = self.locales.as_deref();
        types.is_none_or(|types| types.contains(slug))
            && locales.is_none_or(|codes| plot.is_in_locales(codes))
    }

    pub fn holds_all(&self, plots: &Plots) -> bool {
        plots.iter().all(|plot| self.holds(plot))
    }

    /// An empty set is anybody's.
    pub fn holds_any(&self, plots: &Plots) -> bool {
        plots.is_empty() || plots.iter().any(|plot| self.holds(plot))
    }

    /// Those of the plots that it does not hold.
    pub fn lacks<'a>(&self, plots: &'a Plots) -> Vec<&'a Plot> {
        plots.iter().filter(|plot| !self.holds(plot)).collect()
    }

    /// What both hold.
    pub fn shared_with(&self, other: &Self) -> Self {
        Self {
            types: in_both(self.types.as_deref(), other.types.as_deref()),
            locales: in_both(self.locales.as_deref(), other.locales.as_deref()),
        }
    }

    /// For a change to `item` that lies in these plots. An assistant reads the same words as the
    /// person for whom it acts.
    pub fn allows(&self, item: &ItemId, plots: &Plots) -> Result<(), Fault> {
        let outside = self.lacks(plots);
        if outside.is_empty() {
            return Ok(());
        }
        let message = format!(
            "Changing `{item}` reaches {}, outside the area that you work in ({self}). Leave that \
             to someone whose area holds it, or ask an admin to widen the area.",
            Plot::list(outside)
        );
        Err(Fault::of(Code::OutsideArea, message))
    }

    /// A finding for each of these operations that could not be written in it now.
    pub fn findings(
        &self,
        proposal: &Proposal,
        is_held: impl Fn(&Operation) -> bool,
    ) -> Vec<Finding> {
        let mut findings = Vec::new();
        if self.is_everywhere() {
            return findings;
        }
        for operation in proposal.operations().iter().filter(|it| is_held(it)) {
            let plots = proposal.plots_written(operation);
            let outside = self.lacks(&plots);
            if !outside.is_empty() {
                let message = format!(
                    "This changes {}, which is no longer in its writer's area ({self}). Leave it \
                     out, or ask an admin to widen the area.",
                    Plot::list(outside)
                );
                let fault = Fault::of(Code::OutsideArea, message);
                findings.push(Finding::blocking(&operation.item, fault));
            }
        }
        findings
    }
}

impl Plot {
    pub(super) fn is_in_locales(&self, codes: &[String]) -> bool {
        matches!(self, Self::Values { locale: Some(code), .. } if codes.contains(code))
    }
}

impl fmt::Display for Area {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match (self.types.as_deref(), self.locales.as_deref()) {
            (None, None) => f.write_str("everywhere"),
            (Some([]), _) | (_, Some([])) => f.write_str("nothing"),
            (Some(types), None) => f.write_str(&types.join(", ")),
            (None, Some(codes)) => write!(f, "every type in {}", codes.join(", ")),
            (Some(types), Some(codes)) => write!(f, "{} in {}", types.join(", "), codes.join(", ")),
        }
    }
}

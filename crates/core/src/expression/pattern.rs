//! A user's regular expression, with a measure of what it may cost to run.

use regex::Regex;
use regex_syntax::hir::{Hir, HirKind};

use super::re2;
use crate::field_types::{build_pattern, compile_pattern, limit_pattern};

pub(crate) struct Pattern {
    pub regex: Regex,
    weight: usize,
}

impl Pattern {
    /// An `Err` completes the sentence "It must be …".
    pub fn compile(source: &str) -> Result<Self, String> {
        compile_pattern(source).map(Self::weighed)
    }

    /// The same, for the dialect that CEL specifies.
    pub fn compile_re2(source: &str) -> Result<Self, String> {
        limit_pattern(source)?;
        build_pattern(&re2::translate(source)?).map(Self::weighed)
    }

    fn weighed(regex: Regex) -> Self {
        let parsed = regex_syntax::parse(regex.as_str());
        Self {
            weight: parsed.map_or(usize::MAX, |parsed| weight(&parsed)),
            regex,
        }
    }

    /// At worst, a search visits every part of the pattern at every byte of the text.
    pub fn cost(&self, text: &str) -> usize {
        self.weight.saturating_mul(text.len()).max(1)
    }
}

/// How many parts a pattern has once its counted repetitions are written out.
fn weight(pattern: &Hir) -> usize {
    match pattern.kind() {
        HirKind::Empty | HirKind::Look(_) | HirKind::Class(_) => 1,
        HirKind::Literal(literal) => literal.0.len(),
        HirKind::Capture(group) => weight(&group.sub),
        HirKind::Concat(parts) | HirKind::Alternation(parts) => {
            parts.iter().map(weight).fold(0, usize::saturating_add)
        }
        HirKind::Repetition(repeat) => {
            let copies = repeat.max.unwrap_or(repeat.min).max(1);
            weight(&repeat.sub).saturating_mul(copies as usize)
        }
    }
}

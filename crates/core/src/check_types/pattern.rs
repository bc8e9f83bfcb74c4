//! Text that must, or must not, match a regular expression.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::Deserialize;

use super::built_in::{
    Built, check_type, distinct, quoted, spelling, violation, violation_as_read,
};
use super::{Check, CheckType, Subject, Text, Violation};
use crate::expression::Pattern;
use crate::links::Prose;

/// The worst-case cost allowed for one value. Each search for a further match may cost as much as
/// the first.
const COST: usize = 200_000_000;
/// A longer value is named by its path alone.
const QUOTED_BYTES: usize = 500;

pub(super) fn pattern() -> Arc<dyn CheckType> {
    check_type(
        "pattern",
        "Finds text that lacks, or that has, a match for a regular expression.",
        build,
    )
}

#[derive(Deserialize, JsonSchema)]
struct Settings {
    /// A regular expression, without look-around or backreferences.
    pattern: String,
    /// True by default; false forbids the pattern.
    must_match: Option<bool>,
}

struct PatternCheck {
    pattern: Pattern,
    must_match: bool,
}

fn build(settings: Settings) -> Built {
    let pattern = Pattern::compile(&settings.pattern).map_err(|wanted| ("pattern", wanted))?;
    Ok(Arc::new(PatternCheck {
        pattern,
        must_match: settings.must_match.unwrap_or(true),
    }))
}

impl Check for PatternCheck {
    fn run(&self, subject: &Subject) -> Vec<Violation> {
        let mut violations: Vec<Violation> = subject
            .texts()
            .iter()
            .flat_map(|text| self.inspect(text))
            .collect();
        if !subject.is_narrowed {
            return violations;
        }
        // A rule that names an enum, a date or a number means its spelling.
        for (path, field, value) in subject.values() {
            if field.leaf().is_some_and(|leaf| leaf.prose().is_none()) {
                let spelled = spelling(value);
                violations.extend(self.inspect(&Text {
                    path,
                    prose: Prose::Plain,
                    written: &spelled,
                    read: spelled.clone(),
                }));
            }
        }
        violations
    }

    fn reads_only_values(&self) -> bool {
        true
    }
}

impl PatternCheck {
    fn inspect(&self, text: &Text) -> Vec<Violation> {
        let searches = COST / self.pattern.cost(&text.read);
        if searches == 0 {
            let path = &text.path;
            let message = format!(
                "`{path}` is too long to search for so large a pattern. Shorten it, or simplify \
                 the pattern."
            );
            return vec![violation(path, None, message)];
        }
        if self.must_match {
            self.require(text)
        } else {
            self.forbid(text, searches)
        }
    }

    fn require(&self, text: &Text) -> Vec<Violation> {
        let regex = &self.pattern.regex;
        if regex.is_match(&text.read) {
            return Vec::new();
        }
        let path = &text.path;
        let quotable = (text.written.len() <= QUOTED_BYTES).then_some(text.written);
        let message = format!("Rewrite `{path}` so that it matches the pattern `{regex}`.");
        vec![violation(path, quotable, message)]
    }

    fn forbid(&self, text: &Text, searches: usize) -> Vec<Violation> {
        let regex = &self.pattern.regex;
        let finds = regex.find_iter(&text.read).take(searches);
        let mut violations = Vec::new();
        for (found, ()) in distinct(finds.map(|found| (found.as_str(), ()))) {
            let message = format!(
                "{} matches the forbidden pattern `{regex}`. Remove or reword it.",
                quoted(found)
            );
            violations.push(violation_as_read(text, found, message));
        }
        violations
    }
}
